from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Membership, Team
from accounts.signals import team_ending


def locked(teams: QuerySet[Team]) -> list[Team]:
    """Lock the teams. Whatever changes their members or secrets checks again under this lock.

    The lock does not hold up a transaction that only adds a row which points to a team.
    """
    return list(teams.order_by("pk").select_for_update(of=("self",), no_key=True))


@transaction.atomic
def create_team(name: str, founder: User) -> Team:
    team = Team.objects.create(name=name)
    team.memberships.create(user=founder)
    return team


def has_other_members(team: Team, user: User) -> bool:
    return team.memberships.exclude(user=user).exists()


@transaction.atomic
def remove_member(team: Team, user: User) -> None:
    """Remove the user, and revoke the secrets that they made, which would let them back in."""
    locked(Team.objects.filter(pk=team.pk))
    team.tokens.filter(created_by=user).revoke()
    team.invitations.filter(created_by=user, closed_at=None).update(closed_at=timezone.now())
    Membership.objects.filter(team=team, user=user).delete()


@transaction.atomic
def leave(team: Team, user: User) -> None:
    """Take the user out of the team, or end the team if they are its last member."""
    locked(Team.objects.filter(pk=team.pk))
    if has_other_members(team, user):
        remove_member(team, user)
    else:
        team_ending.send(Team, team=team)
        team.delete()
