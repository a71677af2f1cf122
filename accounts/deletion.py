"""Cleans up after an account, whether its owner deletes it or a maintainer does."""

from axes.models import AccessLog
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User

from accounts.models import Team
from accounts.teams import leave, locked


def may_delete_own_account(user: User) -> bool:
    """Refuse maintainers, since Django would delete their entries in the admin's log too."""
    return not user.is_staff and not LogEntry.objects.filter(user=user).exists()


def before_user_is_deleted(instance: User, **kwargs: object) -> None:
    """On the signal `pre_delete`, take the user out of their teams and the sign-in log."""
    for team in locked(Team.objects.filter(memberships__user=instance)):
        leave(team, instance)
    AccessLog.objects.filter(username=instance.username).delete()
