"""Hide from the public whatever would give away a release's private gold.

A submitter knows their own answers. Whoever also learns which of them were right has learnt the
gold, so everyone else gets a result's total and its groups, and nothing about a single question.
"""

from collections.abc import Mapping
from typing import Any

from leaderboard.models import Release, Result
from validation.report import ProblemJson

WHY_HIDDEN = (
    "This release's gold is private, and outcomes for single questions would give it away, "
    "so only maintainers see them."
)
_SCREEN_NOTE = "verdicts_suspect"
_SCREEN_MESSAGE = (
    "The screen found this run's answers or verdicts doubtful, which a fault in a harness can "
    "cause. Only maintainers see which questions it means, since the gold is private. "
    "The score has no rank until a maintainer has read those answers."
)


def hides_outcomes(release: Release, judge_id: str = "") -> bool:
    """Return whether the outcomes are hidden, because they were scored against a private gold.

    The verdicts or scores that a run recorded itself tell nobody anything about the gold.
    """
    is_recorded = release.spec.site_judging == "answers" or release.spec.has_recorded_scores
    are_the_runs_own = is_recorded and not judge_id
    return release.guards_gold and not are_the_runs_own


def hides_outcomes_of(result: Result) -> bool:
    return hides_outcomes(result.release, result.judge)


def disclosed_summary(summary: Mapping[str, Any], release: Release) -> dict[str, Any]:
    """Leave out the screen's questions, and the scores of several passes.

    A run whose passes each answer one question would read that question's outcome from them.
    """
    disclosed = dict(summary)
    if not release.guards_gold:
        return disclosed
    if "screen" in summary:
        disclosed["screen"] = {"status": summary["screen"]["status"]}
    if len(summary.get("pass_scores", ())) > 1:
        disclosed["pass_scores"] = []
    return disclosed


def disclosed_notes(notes: list[ProblemJson], release: Release) -> list[ProblemJson]:
    """Replace the screen's note, which names questions whose answers match the gold or not."""
    if not release.guards_gold:
        return notes
    return [
        {**note, "message": _SCREEN_MESSAGE} if note["code"] == _SCREEN_NOTE else note
        for note in notes
    ]


def disclosed_spot_check(result: Result) -> dict[str, Any] | None:
    if result.spot_check and result.release.guards_gold:
        return {**result.spot_check, "doubtful": []}
    return result.spot_check


def disclosed_reading(evidence: dict[str, str], release: Release) -> dict[str, str]:
    """Leave the sample row out of how a file was read, since it shows one question's score."""
    if not hides_outcomes(release):
        return evidence
    return {heading: text for heading, text in evidence.items() if heading != "Sample row"}
