"""Decides who may act for a team."""

from dataclasses import dataclass

from django.contrib.auth.models import User

from accounts.models import Team, Token
from accounts.teams import locked
from leaderboard.refusals import Refusal
from submissions.models import Submission


@dataclass(frozen=True)
class Owner:
    """A team, and the member or the token that acts for it."""

    team: Team
    member: User | None = None
    token: Token | None = None

    def hold(self) -> None:
        """Keep the team from ending until this transaction does. Call it before any other lock.

        The team may have ended since the request began, or the member or token may have left it.
        """
        still_exists = locked(Team.objects.filter(pk=self.team.pk))
        caller = self.member or self.token
        if not still_exists or (caller and not _acts_for(self.team.pk, self.member, self.token)):
            message = "That team has ended, or you no longer act for it. Nothing was changed."
            raise Refusal(403, "not_a_member", message)

    def take(self, submission: Submission) -> None:
        """Give the submission to the team, without saving it."""
        submission.submitted_run.team = self.team
        submission.member = self.member
        submission.team_token = self.token


def receipt_counts(submission: Submission) -> bool:
    """Return whether the receipt works. A team run's receipt ends when its holder leaves."""
    team_id = submission.submitted_run.team_id
    return team_id is None or _acts_for(team_id, submission.member, submission.team_token)


def _acts_for(team_id: int, member: User | None, token: Token | None) -> bool:
    if member:
        return Team.objects.of(member).filter(pk=team_id).exists()
    return token is not None and Token.objects.working().filter(pk=token.pk).exists()
