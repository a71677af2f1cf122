"""What becomes of a team's runs and names when the team ends."""

from accounts.models import Team
from leaderboard.board_lock import board_locked
from leaderboard.models import NameClaim
from leaderboard.runs.provenance import mark_runs
from leaderboard.runs.transitions import Change, make_change
from submissions import receipt_links
from submissions.actions import by_submitter
from submissions.editing import SYSTEM, editing
from submissions.models import Submission
from submissions.owners import receipt_counts


def before_team_ends(team: Team, **kwargs: object) -> None:
    """For the signal `team_ending`. Private runs are withdrawn, and the others lose their owner."""
    with board_locked():
        for submission in Submission.objects.filter(submitted_run__team=team):
            if submission.submitted_run.is_private:
                by_submitter.withdraw(submission)
            _disown(submission)
        names = list(team.claims.filter(state=NameClaim.State.GRANTED))
        team.claims.all().delete()
        for claim in names:
            mark_runs(claim.memory_key)


def _disown(submission: Submission) -> None:
    with editing(submission) as fresh:
        if not receipt_counts(fresh):
            receipt_links.issue_token(fresh)  # so that an ended receipt does not come back to life
            fresh.contact = ""
        if fresh.submitted_run.is_private:  # its upload was unfinished, and has been cancelled
            make_change(Change.WITHDRAW, fresh.submitted_run)
        fresh.submitted_run.team = None
        SYSTEM.did(fresh, "Its team has ended.")
