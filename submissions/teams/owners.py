"""Who acts for a team."""

from dataclasses import dataclass

from django.contrib.auth.models import User

from accounts.models import Team, Token
from submissions.models import Submission


@dataclass(frozen=True)
class Owner:
    """A team, and the member or the token that acts for it."""

    team: Team
    member: User | None = None
    token: Token | None = None

    def take(self, submission: Submission) -> None:
        """The caller saves it."""
        submission.submitted_run.team = self.team
        submission.member = self.member
        submission.team_token = self.token


def receipt_counts(submission: Submission) -> bool:
    """Somebody who leaves a team may remember its receipts, so those end with their membership."""
    team_id = submission.submitted_run.team_id
    if team_id is None:
        return True
    if submission.member:
        return Team.objects.of(submission.member).filter(pk=team_id).exists()
    token = submission.team_token
    return token is not None and Token.objects.working().filter(pk=token.pk).exists()
