"""These tables hold what has happened to a submission, and the mails that tell of it."""

from django.db import models
from django.utils import timezone

from submissions.models.submission import Submission


class Event(models.Model):
    """A line of a submission's timeline: who did what, and why."""

    SYSTEM = "the portal"  # No account can have this name, since it has a space.

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="events")
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=150, blank=True)  # It is empty for the submitter.
    text = models.TextField()
    reason = models.TextField(blank=True)
    tells_of_change = models.BooleanField(default=False)  # A re-run changed the verdict.

    class Meta:
        ordering = ("at", "pk")
        default_permissions = ()

    def __str__(self) -> str:
        return self.text


class Mail(models.Model):
    """A mail is stored with the change that it tells of, so no outage can lose it."""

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
