"""A submission is one file, sent for validation on one release."""

import re
import secrets
from functools import cached_property
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone

from accounts.models import Token, hash_secret
from leaderboard.models import Release, Result, Run, Visibility
from memboard_compat.fields import OldFieldsQuerySet, keep_old_fields
from submissions.models.attempt import Attempt, State


def new_submission_id() -> str:
    return secrets.token_hex(8)


def hash_token(token: str) -> str:
    return hash_secret(token)


class Upload(models.TextChoices):
    UPLOADING = "uploading"
    STORED = "stored"
    EXPIRED = "expired"


class GateState(models.TextChoices):
    """Where a team's run stands with the gate, which decides whether it can be a baseline."""

    NOT_ASKED = "not_asked"
    WAITING = "waiting"  # A CI job means to gate the run, and has had no answer yet.
    PASSED = "passed"
    FAILED = "failed"
    TRIAL = "trial"  # The run is no baseline even if it passes, as for a pull request.
    ACCEPTED = "accepted"  # The team has accepted the run as its baseline, or published it.


class SubmissionQuerySet(OldFieldsQuerySet["Submission"]):
    def with_latest(self) -> Self:
        """Add `latest_state`, `latest_blame` and `latest_validator` from the newest attempt."""
        latest = Attempt.objects.filter(submission=OuterRef("pk"), corrected_release=None)
        latest = latest.order_by("-pk")[:1]
        return self.annotate(
            latest_state=Subquery(latest.values("state")),
            latest_blame=Subquery(latest.values("blame")),
            latest_validator=Subquery(latest.values("validator")),
        )

    def for_maintainers(self) -> Self:
        """Return what maintainers may see, which includes a private run only while it is stuck."""
        is_stuck = Q(
            latest_state__in=(State.FAILED, State.QUEUED), submitted_run__archive_sha256=""
        )
        return self.with_latest().filter(Q(submitted_run__kept_private=False) | is_stuck)

    def with_archive(self) -> Self:
        return self.filter(upload=Upload.STORED, purged_at=None)


@keep_old_fields
class Submission(models.Model):
    id = models.CharField(
        primary_key=True, max_length=16, default=new_submission_id, editable=False
    )
    token_hash = models.CharField(max_length=64)  # The receipt's secret itself is never stored.
    release = models.ForeignKey(Release, models.PROTECT, related_name="submissions")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    # The quota counts uploads by this network address, which is erased after a day.
    address = models.CharField(max_length=60, blank=True, db_index=True)
    contact = models.EmailField(blank=True)

    # This member or token got the receipt, which works for as long as they belong to the team.
    member = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    team_token = models.ForeignKey(Token, models.SET_NULL, null=True, blank=True, related_name="+")

    # The run holds the description and the visibility.
    submitted_run = models.OneToOneField(Run, models.PROTECT, related_name="submission")
    # This is kept until the new run is accepted, when the two runs are linked.
    replaces = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")

    upload = models.CharField(max_length=10, choices=Upload, default=Upload.UPLOADING)
    file_name = models.CharField(max_length=200)
    run = models.CharField(max_length=200, blank=True)  # This picks one of a file's several runs.
    all_runs = models.BooleanField(default=False)  # Every system in the file is to be scored.
    # Each further run of such a file has a submission of its own, which uses the first's archive.
    file_of = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")
    size = models.PositiveBigIntegerField()
    part_size = models.PositiveBigIntegerField()
    upload_handle = models.TextField(blank=True)  # The store knows the unfinished upload by this.
    # These say how much storage an unfinished upload takes, and when the store was last asked.
    stored_bytes = models.PositiveBigIntegerField(default=0)
    measured_at = models.DateTimeField(null=True, blank=True)
    is_joined = models.BooleanField(default=False)  # The sweep has joined the parts.
    # Expiry counts from this time, when a part was last signed, a verdict given or the run
    # withdrawn.
    active_at = models.DateTimeField(default=timezone.now)
    sha256 = models.CharField("SHA-256", max_length=64, blank=True)
    # This is set before the archive is deleted, so that no work starts on it.
    purged_at = models.DateTimeField(null=True, blank=True)
    is_freed = models.BooleanField(default=False)  # The store has confirmed the deletion.

    gate_state = models.CharField(max_length=10, choices=GateState, default=GateState.NOT_ASKED)
    made_baseline_at = models.DateTimeField(null=True, blank=True)

    objects = SubmissionQuerySet.as_manager()

    class Meta:
        ordering = ("-created_at",)
        default_permissions = ("view",)
        permissions = [
            ("rerun_submission", "Can re-run validation"),
            ("confirm_submission", "Can confirm or correct a harness"),
            ("verify_submission", "Can mark a result verified"),
            ("clear_submission", "Can accept verdicts that are suspect or cannot be screened"),
            ("rejudge_submission", "Can have runs judged by the site judge, which costs money"),
            ("rescore_submission", "Can score stored runs on a corrected release"),
            ("publish_submission", "Can publish a held run"),
            ("remove_submission", "Can remove and restore a run"),
            ("reissue_submission", "Can replace a lost receipt"),
            ("download_submission", "Can download a private archive"),
        ]

    def __str__(self) -> str:
        return f"{self.submitted_run.memory} ({self.pk})"

    @property
    def result(self) -> Result | None:
        return self.submitted_run.main_result

    @property
    def duplicate_of(self) -> Result | None:
        return self.submitted_run.duplicate_of

    @property
    def original_result(self) -> Result | None:
        """Return the result of the run that this one duplicates, if that run has one yet."""
        original = self.submitted_run.copy_of
        if original is None:
            return None
        return original.main_result_on(self.release_id) or original.main_result

    @property
    def part_count(self) -> int:
        return -(-self.size // self.part_size)

    def part_length(self, number: int) -> int:
        return min(self.part_size, self.size - (number - 1) * self.part_size)

    @property
    def archive_key(self) -> str:
        return f"archives/{self.file_of_id or self.pk}"

    def of_same_upload(self) -> SubmissionQuerySet:
        """Return the submissions that share this one's stored file, including this one."""
        first = self.file_of_id or self.pk
        return Submission.objects.filter(Q(pk=first) | Q(file_of=first)).order_by("run")

    @property
    def download_name(self) -> str:
        """Return the name for a download. Public evidence does not reveal the file's own name."""
        if not self.submitted_run.evidence_public:
            return self.file_name
        kind = re.search(r"(\.(zip|jsonl?|[ct]sv|txt))?(\.gz)?$", self.file_name, re.IGNORECASE)
        return f"evidence-{self.submitted_run_id}{kind[0] if kind else ''}"

    @property
    def has_archive(self) -> bool:
        return self.upload == Upload.STORED and self.purged_at is None

    @cached_property
    def history(self) -> list[Attempt]:
        """Return the attempts on the submission's own release, oldest first."""
        return [attempt for attempt in self.attempts.all() if not attempt.corrected_release_id]

    @property
    def status(self) -> str:
        visibility = self.submitted_run.visibility
        if visibility in (Visibility.WITHDRAWN, Visibility.REMOVED):
            return visibility
        if self.upload == Upload.STORED and self.history:
            return self.history[-1].state
        return self.upload


class Part(models.Model):
    """The hash that a client gave for a part. It never changes, so no other file is spliced in."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="parts")
    number = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=("submission", "number"), name="part_number")]

    def __str__(self) -> str:
        return f"Part {self.number} of {self.submission_id}"
