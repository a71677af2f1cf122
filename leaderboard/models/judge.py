"""The site judge's identity, which is public."""

from typing import TypedDict

from django.db import models
from django.utils import timezone


class Trial(TypedDict):
    """How the judge took one kind of made-up answer."""

    label: str  # as in "The gold answer"
    should_accept: bool
    accepted: int
    asked: int  # and answered with a verdict


class Judge(models.Model):
    """One model, prompt and set of parameters, on one benchmark."""

    id = models.CharField(primary_key=True, max_length=16)  # a hash of those four
    benchmark = models.CharField(max_length=40)
    model = models.TextField()
    # By the kind of question. Empty where the run's own judge questions are asked again.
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
