"""Whether a run is worse than another by more than noise, question by question."""

from dataclasses import dataclass

from django.db.models import Case, Q, QuerySet, When

from accounts.models import Team
from leaderboard.models import Result, Visibility
from leaderboard.refusals import Refusal
from leaderboard.runs.comparison import Comparison, compare
from leaderboard.runs.transitions import OWNERS
from submissions.models import Submission
from submissions.receipts.status import public_result_of
from validation.text import show

LAST = "last"


@dataclass(frozen=True)
class Gate:
    result: Result
    comparison: Comparison | None  # None for a first run

    @property
    def is_worse(self) -> bool:
        difference = self.comparison.difference if self.comparison else None
        return difference is not None and difference.points < 0 and difference.is_significant

    @property
    def sentence(self) -> str:
        if self.comparison is None:
            return (
                f"This is the team's first run on {self.result.release} under "
                f"{self.result.cohort.label}, so there is nothing to compare it with."
            )
        difference = self.comparison.difference
        gap = (
            f"{abs(difference.points):.2f} points {'lower' if difference.points < 0 else 'higher'}"
        )
        if not difference.points:
            return "It has the same score."
        noise = "more than noise" if difference.is_significant else "within noise"
        return f"It scores {gap}, which is {noise}."


def gate(submission: Submission, wanted: str, team: Team | None) -> Gate:
    """`team` is the one that asks, if any. `wanted` is `LAST`, or a submission's or result's id."""
    result = submission.result or public_result_of(submission)
    if result is None:
        raise _no_comparison("It has no score of its own to compare.")
    baseline = _last(submission, result, team) if wanted == LAST else _named(wanted, result, team)
    if baseline is None:
        return Gate(result, None)
    comparison = compare(result, baseline)
    if not comparison.splits:
        raise _no_comparison(f"{baseline} has no outcome for any of its questions.")
    return Gate(result, comparison)


def _visible(team: Team | None) -> QuerySet[Result]:
    is_visible = Q(scored_run__visibility=Visibility.PUBLIC)
    if team:
        is_visible |= Q(scored_run__team=team, scored_run__visibility__in=OWNERS)
    return Result.objects.filter(is_visible).for_display()


def _last(submission: Submission, result: Result, team: Team | None) -> Result | None:
    """In its cohort. A team may run several systems, so one of the same name comes first.

    The very same run comes last, or repeating a job that failed the gate would pass it.
    """
    if team is None:
        raise _no_comparison("Only a team's token can ask for the team's last run.")
    earlier = _visible(team).filter(
        scored_run__team=team,
        scored_run__submission__created_at__lt=submission.created_at,
        cohort=result.cohort_id,
        is_flagged=False,
    )
    name = submission.submitted_run.memory_key
    content = result.scored_run.content_sha256
    named_first = Case(When(scored_run__memory_key=name, then=0), default=1)
    same_last = Case(When(scored_run__content_sha256=content, then=1), default=0)
    return earlier.order_by(named_first, same_last, "-scored_run__submission__created_at").first()


def _named(key: str, result: Result, team: Team | None) -> Result:
    """That very result or, of a submission's, the one on the same board and by the same judge."""
    is_named = Q(pk=key)
    if team:  # only a team knows its submissions' ids
        is_named |= Q(scored_run__team=team, scored_run__submission=key)
    named = list(_visible(team).filter(is_named)) if key.isalnum() else []
    if not named:
        raise Refusal(404, "baseline_unknown", f"{show(key)} is no public result or run of yours.")
    board_id = result.release.board_id
    named.sort(key=lambda each: each.precedence)
    return min(
        named, key=lambda each: (each.release.board_id != board_id, each.judge != result.judge)
    )


def _no_comparison(message: str) -> Refusal:
    return Refusal(409, "not_comparable", message)
