"""What a result's public page says of the site judge's work on its run."""

from django import template

from leaderboard.models import Result
from submissions.models import Judging, JudgingState

register = template.Library()


@register.simple_tag
def why_judging_failed(result: Result) -> str:
    """Return why the current judge could not judge the result's run, or an empty string."""
    failed = Judging.objects.filter(
        submission__submitted_run=result.scored_run_id,
        release=result.release_id,
        judge__is_current=True,
        state=JudgingState.FAILED,
    )
    return failed.values_list("cause", flat=True).first() or ""
