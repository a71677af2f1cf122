"""These tables hold the validation queue and its workers' heartbeats."""

from datetime import timedelta
from typing import NotRequired

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from leaderboard.models import Release
from validation.report import Verdict


class StoredReport(Verdict):
    """The part of the validator's report that an attempt keeps."""

    evidence: dict[str, str]
    # On a corrected release, this is the hash of the release that the run was made on.
    followed_from: NotRequired[str]


class State(models.TextChoices):
    QUEUED = "queued"
    VALIDATING = "validating"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    FAILED = "failed"


class Blame(models.TextChoices):
    """The kind of cause that a failed attempt has."""

    PORTAL = "portal"
    LIMIT = "limit"  # The validator ran out of memory or time.
    TRANSFER = "transfer"  # Parts of the upload were damaged or lost.


OPEN_STATES = (State.QUEUED, State.VALIDATING)


class Attempt(models.Model):
    """One try at validating a submission. A retry is always a new attempt, with a new lease."""

    submission = models.ForeignKey(
        "submissions.Submission", models.CASCADE, related_name="attempts"
    )
    # This is set when a stored run is scored on another release, which changes no status.
    corrected_release = models.ForeignKey(
        Release, models.CASCADE, null=True, blank=True, related_name="rescorings"
    )
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    retry = models.PositiveSmallIntegerField(default=0)  # This many failures came just before it.
    due_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    worker = models.CharField(max_length=200, blank=True)
    lease_until = models.DateTimeField(null=True, blank=True)
    progress = models.FloatField(default=0)
    validator = models.CharField(max_length=40, blank=True)
    release_sha256 = models.CharField(max_length=64, blank=True)
    peak_memory = models.PositiveBigIntegerField(null=True, blank=True)
    report = models.JSONField(null=True, blank=True)
    blame = models.CharField(max_length=10, choices=Blame, blank=True)
    cause = models.TextField(blank=True)  # The submitter reads this after a failure.
    detail = models.TextField(blank=True)  # Only maintainers read this.

    class Meta:
        ordering = ("pk",)
        default_permissions = ()
        indexes = [models.Index(fields=("state", "due_at"), name="queue")]
        constraints = [
            models.UniqueConstraint(
                fields=("submission",), condition=Q(state__in=OPEN_STATES), name="one_open_attempt"
            )
        ]

    def __str__(self) -> str:
        return f"Attempt {self.pk}"

    @property
    def release(self) -> Release:
        return self.corrected_release or self.submission.release

    @property
    def seconds(self) -> float | None:
        if not self.started_at or not self.finished_at:
            return None
        return (self.finished_at - self.started_at).total_seconds()


class BaseHeartbeat(models.Model):
    """Each worker renews its row at every sweep's interval, to show that it is alive."""

    worker = models.CharField(primary_key=True, max_length=200)
    at = models.DateTimeField()

    class Meta:
        abstract = True
        default_permissions = ()

    def __str__(self) -> str:
        return self.worker

    @classmethod
    def count_alive(cls) -> int:
        lately = timezone.now() - timedelta(seconds=settings.LEASE_SECONDS)
        return cls._default_manager.filter(at__gt=lately).count()


class Heartbeat(BaseHeartbeat):
    """The heartbeat of a worker that validates."""
