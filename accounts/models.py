"""These tables hold teams, their members, and the secrets that let somebody in."""

import hashlib
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.utils import timezone

INVITATION_DAYS = 7


def hash_secret(secret: str) -> str:
    """The secrets are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class TeamQuerySet(models.QuerySet["Team"]):
    def of(self, user: AbstractBaseUser | AnonymousUser) -> "TeamQuerySet":
        if not user.is_active:  # An anonymous user is never active.
            return self.none()
        return self.filter(memberships__user=user.pk)


class Team(models.Model):
    """A team's name is only a label, so two teams may have the same one."""

    name = models.CharField(max_length=80)
    uploads_per_day = models.PositiveIntegerField(
        null=True, blank=True, help_text="Leave it empty for the site's default."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = TeamQuerySet.as_manager()

    class Meta:
        ordering = ("name", "pk")

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    """All members of a team have the same rights."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    joined_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ("joined_at", "pk")
        constraints = [models.UniqueConstraint(fields=("team", "user"), name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.team}"


class TokenQuerySet(models.QuerySet["Token"]):
    def working(self) -> "TokenQuerySet":
        return self.filter(revoked_at=None).exclude(created_by__is_active=False)

    def revoke(self) -> int:
        return self.filter(revoked_at=None).update(revoked_at=timezone.now())


class Token(models.Model):
    """A token lets a program act for a team. Only its maker has been shown its secret."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=80)
    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    start = models.CharField("starts with", max_length=16, editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    last_used_at = models.DateTimeField(null=True, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    objects = TokenQuerySet.as_manager()

    class Meta:
        ordering = ("created_at", "pk")

    def __str__(self) -> str:
        return self.label


def invitation_expiry() -> datetime:
    return timezone.now() + timedelta(days=INVITATION_DAYS)


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def open(self) -> "InvitationQuerySet":
        unused = self.filter(closed_at=None, expires_at__gt=timezone.now())
        return unused.exclude(created_by__is_active=False)


class Invitation(models.Model):
    """A secret link that lets one person join a team. Using or revoking it closes it."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    label = models.CharField("for", max_length=80)
    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    expires_at = models.DateTimeField(default=invitation_expiry, editable=False)
    closed_at = models.DateTimeField(null=True, editable=False)
    # This account signed up with the invitation, and joins once it confirms its address.
    awaited_user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )

    objects = InvitationQuerySet.as_manager()

    class Meta:
        ordering = ("expires_at", "pk")

    def __str__(self) -> str:
        return self.label


class RateCounter(models.Model):
    """The table of Django's database cache, in which allauth counts attempts to sign in.

    As a model it is made by `migrate`, so an operator need not run `createcachetable`.
    """

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.cache_key
