"""These tags give a receipt what it shows of a file that holds several systems."""

from django import template

from submissions.models import Submission
from submissions.queue.all_runs import runs_to_split
from submissions.status import Status, status_of

register = template.Library()
register.simple_tag(runs_to_split)


@register.simple_tag
def rows_of_upload(submission: Submission, path: str) -> list[tuple[Submission, str, Status]]:
    """Return each submission of the upload with its receipt's path, or none for a lone one."""
    sharing = list(submission.of_same_upload())
    if len(sharing) == 1:
        return []
    return [(each, path.replace(submission.pk, each.pk, 1), status_of(each)) for each in sharing]
