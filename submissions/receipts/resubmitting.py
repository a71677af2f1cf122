"""A rejected upload's receipt hands its description back to the form, for the next try."""

from typing import TypedDict

from submissions.form.fields import DescriptionForm
from submissions.models import Submission


class _NextTry(TypedDict):
    """`static/submissions/rejected.js` reads this."""

    id: str
    file: str
    fields: dict[str, str]  # by the names of the form's controls
    replaced: bool  # The link to the replaced run is a secret that the site does not keep.


def next_try(submission: Submission) -> _NextTry:
    run = submission.submitted_run
    audience = "anyone"
    if run.team_id:
        audience = f"{'private' if run.kept_private else 'public'} {run.team_id}"
    fields = {
        **DescriptionForm(submission.release, editing=submission).initial,
        "benchmark": submission.release.benchmark,
        "release": submission.release.name,
        "audience": audience,
    }
    return _NextTry(
        id=submission.pk,
        file=submission.file_name,
        fields=fields,
        replaced=bool(submission.replaces_id),
    )
