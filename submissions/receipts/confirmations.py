"""A receipt confirms what its holder has just done."""

from leaderboard.models import Visibility
from submissions.models import Submission

_SAVED = "Your changes are saved."


def confirmation(submission: Submission, action: str) -> str:
    """Return the message for an action, or an empty string if the action no longer holds.

    The action comes from the page's address, which may be opened again after another change.
    """
    run = submission.submitted_run
    if run.ended_at:  # The status says that the run is withdrawn or removed.
        return ""
    match action:
        case "correct" | "correct_one":
            return _SAVED
        case "correct_all":
            return f"{_SAVED} The new conditions hold for every system in this upload."
        case "publish" if run.is_public:
            return "The run is published. Everyone can now see its score and description."
        case "publish" if run.visibility == Visibility.HELD:
            return "The run will be published once a maintainer has reviewed it."
        case "move" if run.team:
            what = "Every run in this upload" if submission.all_runs else "The run"
            return f"{what} now belongs to the team “{run.team}”."
        case "share" if run.evidence_public:
            return _shared(submission)
        case "unshare" if not run.evidence_public:
            return "The evidence is private again."
        case "baseline" if submission.made_baseline_at:
            return "The gate now compares your team’s later runs with this one."
        case "unlink":
            return "The run is no longer linked to another run."
        case "answer":
            return "Your answer is saved."
    return ""


def _shared(submission: Submission) -> str:
    if not submission.submitted_run.is_public:
        return "The evidence will be public once the run is on the board."
    runs = [each.submitted_run for each in submission.of_same_upload()]
    if all(run.is_public and run.evidence_public for run in runs if run.is_accepted):
        return "The evidence is public. Anyone can now download the file and read its answers."
    return (
        "This run’s answers are public. The file also holds other systems, "
        "so it can be downloaded only once you share their evidence too."
    )
