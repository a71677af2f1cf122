"""What has happened to a submission, and who was told."""

from django.db import models
from django.utils import timezone

from submissions.models.submission import Submission


class Event(models.Model):
    """A line of a submission's timeline: who did what, and why."""

    SYSTEM = "the portal"  # which no account can be called, since it has a space

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="events")
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=150, blank=True)  # empty for the submitter
    text = models.TextField()
    reason = models.TextField(blank=True)
    tells_of_change = models.BooleanField(default=False)  # that a re-run made to the verdict

    class Meta:
        ordering = ("at", "pk")
        default_permissions = ()

    def __str__(self) -> str:
        return self.text


class Mail(models.Model):
    """Written with the change that it tells of and sent by the sweep, so no outage loses it."""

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
