"""Decides whether a run is worse than another by more than noise, question by question."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from accounts.models import Team
from leaderboard.models import Result, Visibility
from leaderboard.refusals import Refusal
from leaderboard.runs.comparison import Comparison, compare
from leaderboard.runs.transitions import OWNERS
from submissions.gate import baselines
from submissions.models.submission import GateState, Submission
from submissions.status import public_result_of
from validation.comparison.pairing import Pairing
from validation.text import show

LAST = "last"
_HOW_TO_ACCEPT = (
    "To start afresh from this run, accept it as the baseline, on its page or with "
    "`memboard baseline`."
)


@dataclass(frozen=True)
class Gate:
    result: Result
    comparison: Comparison | None  # A first run has no comparison.

    @property
    def pairing(self) -> Pairing | None:
        return self.comparison.pairing if self.comparison else None

    @property
    def is_worse(self) -> bool:
        return self.pairing is not None and self.pairing.is_worse

    @property
    def sentence(self) -> str:
        if self.pairing is None:
            return "This is the team's first run here, so there is nothing to compare it with."
        return self.pairing.sentence


def gate(submission: Submission, wanted: str, team: Team | None) -> Gate:
    """Compare the run with a baseline, and remember the answer for the team's later runs.

    `team` is the one that asks, if any. `wanted` is `LAST`, or a submission's or result's id.
    """
    is_teams = team is not None and team.pk == submission.submitted_run.team_id
    if is_teams and wanted == LAST:
        baselines.announce_gate(submission, is_trial=False)
    found = _compared(submission, wanted, team)
    # An old run that loses to a newer one is no regression, so that answer is not kept.
    looks_back = found.comparison and found.comparison.second.created_at > submission.created_at
    if is_teams and not found.is_worse:
        baselines.record_state(submission, GateState.PASSED)
    elif is_teams and (wanted == LAST or not looks_back):
        baselines.record_state(submission, GateState.FAILED)
    return found


def _compared(submission: Submission, wanted: str, team: Team | None) -> Gate:
    result = submission.result or public_result_of(submission)
    if result is None:
        raise _no_comparison("It has no score of its own to compare.")
    if result.is_flagged:
        raise _no_comparison("Its latest validation rejected it, so its score cannot be trusted.")
    earlier = _last(submission, result, team) if wanted == LAST else [_named(wanted, result, team)]
    if not earlier:
        return Gate(result, None)
    comparisons = [compare(result, each) for each in earlier]
    worse = (each for each in comparisons if Gate(result, each).is_worse)
    comparison = next(worse, comparisons[0])
    baseline = comparison.second
    if not comparison.shared and comparison.hides_outcomes:
        raise _no_comparison(
            f"{baseline} has no outcomes for the very same questions by the same judge, "
            "which a comparison needs while the release's gold is private."
        )
    if comparison.pairing is None:
        raise _no_comparison(f"{baseline} has no outcome for any of its questions.")
    if reason := comparison.pairing.why_undecided:
        raise _no_comparison(f"Its baseline is {baseline}. {reason}")
    return Gate(result, comparison)


def _visible(team: Team | None) -> QuerySet[Result]:
    is_visible = Q(scored_run__visibility=Visibility.PUBLIC)
    if team:
        is_visible |= Q(scored_run__team=team, scored_run__visibility__in=OWNERS)
    return Result.objects.filter(is_visible).for_display()


def _last(submission: Submission, result: Result, team: Team | None) -> list[Result]:
    """Return no result only for a true first run. Any other lack of a baseline is refused."""
    if team is None:
        raise _no_comparison("Only a team's token can ask for the team's last run.")
    found = baselines.last_baselines(submission, result, team)
    if found or baselines.is_first_run(submission, result, team):
        return found
    raise _no_comparison(
        "The team has earlier runs on this benchmark, but none can be the baseline. Each is on "
        "another release, shares no question with this one, has not passed the gate, has no "
        f"score or was withdrawn. {_HOW_TO_ACCEPT}"
    )


def _named(key: str, result: Result, team: Team | None) -> Result:
    """Find the named result. For a submission's id, prefer the same board and the same judge."""
    is_named = Q(pk=key)
    if team:  # Only a team knows its submissions' ids.
        is_named |= Q(scored_run__team=team, scored_run__submission=key)
    named = list(_visible(team).filter(is_named)) if key.isalnum() else []
    if not named:
        raise Refusal(404, "baseline_unknown", f"{show(key)} is no public result or run of yours.")
    board_id = result.release.board_id
    named.sort(key=lambda each: (each.judge != result.judge, each.precedence))
    return min(named, key=lambda each: each.release.board_id != board_id)


def _no_comparison(message: str) -> Refusal:
    return Refusal(409, "not_comparable", message)
