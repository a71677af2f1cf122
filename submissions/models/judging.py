"""These are the site judge's tables. Its public identity is `leaderboard.models.Judge`."""

from django.db import models
from django.utils import timezone

from submissions.models.attempt import BaseHeartbeat


class JudgingState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Wait(models.TextChoices):
    """The reason why a queued judging is not due yet."""

    BUDGET = "budget"
    OUTAGE = "outage"  # The provider is unavailable, or limits our rate.
    REFUSAL = "refusal"  # The provider refused the key or the model, or the quota is spent.
    RETRY = "retry"  # The last turn failed by our own fault.


class Judging(models.Model):
    """One judge's work on one run and release. Workers take turns at it, each under a lease."""

    submission = models.ForeignKey(
        "submissions.Submission", models.CASCADE, related_name="judgings"
    )
    release = models.ForeignKey("leaderboard.Release", models.CASCADE, related_name="judgings")
    judge = models.ForeignKey("leaderboard.Judge", models.PROTECT, related_name="judgings")
    # The judging follows this validation. A later one that accepts the run queues it again.
    attempt = models.ForeignKey("submissions.Attempt", models.CASCADE, related_name="judgings")
    # The judging spends this submitter's share of the budget. It is erased at the end.
    submitter = models.CharField(max_length=32, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=JudgingState, default=JudgingState.QUEUED)
    due_at = models.DateTimeField(default=timezone.now)
    waits_for = models.CharField(max_length=10, choices=Wait, blank=True)
    # This outage or refusal ended the last turn. It is erased once any run gets a verdict.
    trouble = models.CharField(max_length=10, choices=Wait, blank=True)
    turn = models.PositiveIntegerField(default=0)  # This tells a lease from the earlier ones.
    worker = models.CharField(max_length=200, blank=True)
    lease_until = models.DateTimeField(null=True, blank=True)
    # These count the turns since the last verdict that the provider ended, and that we failed.
    stalls = models.PositiveSmallIntegerField(default=0)
    failures = models.PositiveSmallIntegerField(default=0)
    cause = models.TextField(blank=True)  # The submitter reads this after a failure.
    detail = models.TextField(blank=True)  # Only maintainers read this.
    judged_at = models.DateTimeField(null=True, blank=True)  # It was last finished at this time.
    # It began with verdicts that may be misread, and keeps them until a maintainer queues it again.
    keeps_old_verdicts = models.BooleanField(default=False)

    digests = models.JSONField(null=True, blank=True)  # These identify its cases, once read.
    total = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    calls = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ("-pk",)
        default_permissions = ()
        indexes = [models.Index(fields=("state", "due_at"), name="judging_queue")]
        constraints = [
            models.UniqueConstraint(
                fields=("submission", "release", "judge"), name="one_judging_per_release_and_judge"
            )
        ]

    def __str__(self) -> str:
        return f"Judging {self.pk} of {self.submission_id}"


class JudgeVerdict(models.Model):
    """A judge's verdict on a case. Every run that has the same case gets the same verdict."""

    judge = models.ForeignKey("leaderboard.Judge", models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    accepted = models.BooleanField()
    # An older version stored this, and may have taken the first word of the reasons for a verdict.
    may_be_misread = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=("judge", "digest"), name="one_verdict")]

    def __str__(self) -> str:
        return f"Verdict {self.digest[:12]}"


class CaseReservation(models.Model):
    """A case that one turn is asking about, so that no other worker pays for it too."""

    judge = models.ForeignKey("leaderboard.Judge", models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    judging = models.ForeignKey(Judging, models.CASCADE, related_name="+")
    turn = models.PositiveIntegerField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=("judge", "digest"), name="one_reservation")]

    def __str__(self) -> str:
        return f"Reservation of {self.digest[:12]}"


class JudgeUsage(models.Model):
    """The cost of one submitter's runs on one day, in UTC."""

    day = models.DateField()
    submitter = models.CharField(max_length=32, blank=True)  # It is erased once the day is over.
    calls = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    # The budget counts these. They include an estimate for calls whose usage was not reported.
    tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=("day", "submitter"), name="judge_usage")]

    def __str__(self) -> str:
        return f"Usage on {self.day}"


class JudgeHeartbeat(BaseHeartbeat):
    """The heartbeat of a worker that judges."""
