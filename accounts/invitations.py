import secrets

from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from accounts.models import Invitation, Team, hash_secret
from accounts.teams import locked

SESSION_KEY = "invitation"


def invite(team: Team, label: str, sender: User) -> str:
    """Create an invitation, and return its link's secret, which is not stored."""
    secret = secrets.token_urlsafe(24)
    team.invitations.create(label=label, secret_hash=hash_secret(secret), created_by=sender)
    return secret


@transaction.atomic
def accept(invitation: Invitation, user: User) -> bool:
    """Add the user to the team, or return False if the invitation is no longer open."""
    locked(Team.objects.filter(pk=invitation.team_id))
    if not Invitation.objects.open().filter(pk=invitation.pk).update(closed_at=timezone.now()):
        return False
    _replace_awaited_user(invitation, user)
    user.memberships.get_or_create(team_id=invitation.team_id)
    return True


@transaction.atomic
def await_confirmation(invitation: Invitation, user: User) -> bool:
    """Note who signed up with the invitation, or return False if it is no longer open.

    The invitation stays open, in case they mistyped their address.
    """
    locked(Team.objects.filter(pk=invitation.team_id))
    if not Invitation.objects.open().filter(pk=invitation.pk).exists():
        return False
    _replace_awaited_user(invitation, user)
    Invitation.objects.filter(pk=invitation.pk).update(awaited_user=user)
    return True


def _replace_awaited_user(invitation: Invitation, successor: User) -> None:
    """An invitation makes one account, so an earlier one that was never confirmed is deleted."""
    awaited = Invitation.objects.filter(pk=invitation.pk).values("awaited_user")
    unused = User.objects.filter(pk__in=awaited, last_login=None, is_staff=False, memberships=None)
    unused.exclude(pk=successor.pk).delete()


def keep_for_sign_up(request: HttpRequest, invitation: Invitation) -> None:
    request.session[SESSION_KEY] = invitation.pk


def kept_for_sign_up(request: HttpRequest) -> Invitation | None:
    """Return the invitation that this visitor chose to sign up with, if it is still open."""
    if SESSION_KEY not in request.session:
        return None
    return Invitation.objects.open().filter(pk=request.session[SESSION_KEY]).first()
