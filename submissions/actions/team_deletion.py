"""Deals with a team's runs and claimed names when the team ends."""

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
    """On the signal `team_ending`, withdraw the team's private runs and disown all its runs."""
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
            receipt_links.issue_token(fresh)  # An ended receipt must not work again.
            fresh.contact = ""
        if fresh.submitted_run.is_private:  # Its unfinished upload has been cancelled.
            make_change(Change.WITHDRAW, fresh.submitted_run)
        fresh.submitted_run.author_without_team = fresh.submitted_run.author  # Its studies stay.
        fresh.submitted_run.team = None
        SYSTEM.did(fresh, "Its team has ended.")
