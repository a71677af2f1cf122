"""A submission's upload, attempts and visibility each change by themselves. Its status is derived from the three."""

import hashlib
import secrets
from functools import cached_property

from django.db import models
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone

from leaderboard.models import Release, Result, Visibility


def new_submission_id() -> str:
    return secrets.token_hex(8)


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Upload(models.TextChoices):
    UPLOADING = "uploading"
    STORED = "stored"
    EXPIRED = "expired"


class State(models.TextChoices):
    QUEUED = "queued"
    VALIDATING = "validating"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    FAILED = "failed"


OPEN_STATES = (State.QUEUED, State.VALIDATING)


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def with_latest(self) -> "SubmissionQuerySet":
        """Adds `latest_state` and `latest_validator`, from the newest attempt."""
        latest = Attempt.objects.filter(submission=OuterRef("pk")).order_by("-pk")[:1]
        return self.annotate(
            latest_state=Subquery(latest.values("state")),
            latest_validator=Subquery(latest.values("validator")),
        )

    def with_archive(self) -> "SubmissionQuerySet":
        return self.filter(upload=Upload.STORED, purged_at=None)


class Submission(models.Model):
    id = models.CharField(
        primary_key=True, max_length=16, default=new_submission_id, editable=False
    )
    token_hash = models.CharField(max_length=64)  # the receipt's secret itself is never stored
    release = models.ForeignKey(Release, models.PROTECT, related_name="submissions")
    run = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    address = models.CharField(
        max_length=60, blank=True, db_index=True
    )  # for the quota; erased after a day

    memory = models.CharField(max_length=120)
    run_name = models.CharField(max_length=120, blank=True)
    harness_version = models.CharField(max_length=60, blank=True)
    method = models.TextField(blank=True)
    link = models.URLField(max_length=500, blank=True)
    contact = models.EmailField(blank=True)
    declared = models.JSONField(default=dict)  # cohort field to value
    replaces = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")

    upload = models.CharField(max_length=10, choices=Upload, default=Upload.UPLOADING)
    file_name = models.CharField(max_length=200)
    size = models.PositiveBigIntegerField()
    part_size = models.PositiveBigIntegerField()
    upload_handle = models.TextField(blank=True)  # the store's name for the unfinished upload
    active_at = models.DateTimeField(default=timezone.now)  # when the upload or its fate last moved
    sha256 = models.CharField("SHA-256", max_length=64, blank=True)
    purged_at = models.DateTimeField(
        null=True, blank=True
    )  # set before the bytes go, so that nothing starts on them
    is_freed = models.BooleanField(default=False)  # the store has confirmed that they are gone

    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.PUBLIC)
    removal_reason = models.TextField(blank=True)
    was_reviewed = models.BooleanField(default=False)
    result = models.OneToOneField(Result, models.PROTECT, null=True, blank=True, related_name="+")
    duplicate_of = models.ForeignKey(
        Result, models.PROTECT, null=True, blank=True, related_name="+"
    )

    objects = SubmissionQuerySet.as_manager()

    class Meta:
        ordering = ("-created_at",)
        default_permissions = ("view",)
        permissions = [
            ("rerun_submission", "Can re-run validation"),
            ("confirm_submission", "Can confirm or correct a harness"),
            ("verify_submission", "Can mark a result verified"),
            ("publish_submission", "Can publish a held run"),
            ("remove_submission", "Can remove and restore a run"),
            ("reissue_submission", "Can replace a lost receipt"),
            ("download_submission", "Can download a private archive"),
        ]

    def __str__(self) -> str:
        return f"{self.memory} ({self.pk})"

    @property
    def harness(self) -> str:
        return self.declared.get("harness", "")

    @property
    def part_count(self) -> int:
        return -(-self.size // self.part_size)

    def part_length(self, number: int) -> int:
        return min(self.part_size, self.size - (number - 1) * self.part_size)

    @property
    def archive_key(self) -> str:
        return f"archives/{self.pk}"

    @property
    def has_archive(self) -> bool:
        return self.upload == Upload.STORED and self.purged_at is None

    @cached_property
    def history(self) -> list["Attempt"]:
        """Its attempts, oldest first."""
        return list(self.attempts.all())

    @property
    def status(self) -> str:
        if self.visibility in (Visibility.WITHDRAWN, Visibility.REMOVED):
            return self.visibility
        return self.history[-1].state if self.history else self.upload


class Part(models.Model):
    """The hash that a client gave for a part before sending it. It never changes, so no other file is spliced in."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="parts")
    number = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=("submission", "number"), name="part_number")]

    def __str__(self) -> str:
        return f"Part {self.number} of {self.submission_id}"


class Attempt(models.Model):
    """One try at validating a submission. Its id is also its lease: a retry is always a new attempt."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="attempts")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    retry = models.PositiveSmallIntegerField(default=0)  # failures in a row before it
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
    cause = models.TextField(blank=True)  # of a failure, as the submitter reads it
    detail = models.TextField(blank=True)  # of a failure, for maintainers only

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
    def seconds(self) -> float | None:
        return (
            (self.finished_at - self.started_at).total_seconds()
            if self.finished_at and self.started_at
            else None
        )


class Event(models.Model):
    """A line of a submission's timeline: who did what, and why."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="events")
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(
        max_length=150, blank=True
    )  # a maintainer's name; empty for the submitter
    text = models.TextField()
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ("at", "pk")
        default_permissions = ()

    def __str__(self) -> str:
        return self.text


class Mail(models.Model):
    """Written with the change that it tells of, and sent by the sweep, so that a mail server's outage loses none."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="mails")
    occasion = models.CharField(max_length=60)
    recipients = models.JSONField()
    subject = models.TextField()
    body = models.TextField()
    due_at = models.DateTimeField(default=timezone.now)
    tries = models.PositiveSmallIntegerField(default=0)
    sent_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=("submission", "occasion"), name="one_mail_per_occasion")
        ]

    def __str__(self) -> str:
        return self.subject


class Heartbeat(models.Model):
    worker = models.CharField(primary_key=True, max_length=200)
    at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.worker
