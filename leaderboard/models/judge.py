from typing import TypedDict

from django.db import models
from django.utils import timezone


class Trial(TypedDict):
    """A trial counts how often the judge accepted one kind of made-up answer."""

    label: str  # as in "The gold answer"
    should_accept: bool
    accepted: int
    asked: int  # counts only the calls that gave a verdict


class Judge(models.Model):
    """A site judge is one model, prompt and set of parameters on one benchmark. It is public."""

    id = models.CharField(primary_key=True, max_length=16)  # a hash of those four
    benchmark = models.CharField(max_length=40)
    model = models.TextField()
    # There is a prompt for each kind of question, or none if the run's own prompts are reused.
    prompts = models.JSONField(default=dict)
    parameters = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
    is_current = models.BooleanField(default=False)  # the settings name it
    trials = models.JSONField(default=list)  # from the last `memboard judge test`
    tested_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ("benchmark", "-is_current", "-created_at")
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.model} ({self.pk[:6]})"
