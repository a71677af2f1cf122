"""Tells a maintainer of an action's effects on the board that they might not expect."""

from leaderboard.models import Visibility
from leaderboard.runs import lineages
from submissions.models import Submission


def if_published(submission: Submission) -> str:
    """Say which run a held or removed run would replace or be replaced by, if any."""
    run = submission.submitted_run
    if run.visibility not in (Visibility.HELD, Visibility.REMOVED):
        return ""
    if newer := lineages.public_after(run):
        return f"Once public it has no row, since “{newer}” replaces it."
    if earlier := lineages.public_before(run):
        return f"Once public it replaces “{earlier}”, {earlier.score:.1f}%, on the board."
    return ""


def where_it_stands(submission: Submission) -> str:
    """Return why the run has no row on the board, or an empty string if it has one."""
    run = submission.submitted_run
    if not run.is_accepted:
        return "It has not been accepted, so it has no row."
    if run.visibility == Visibility.HELD:
        return (
            "Nobody has reviewed the run in its present form, so it is held. Publish it to give "
            "it a row."
        )
    newer = lineages.public_after(run)
    return f"It has no row, since “{newer}” replaces it." if newer else ""
