"""A maintainer settles two kinds of request: a claim to a name, and a report on a run."""

from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Team
from leaderboard.models.run import Run
from leaderboard.spelling import spelling_key


class NameClaim(models.Model):
    """A team claims that it makes a memory system, which counts once a maintainer grants it."""

    class State(models.TextChoices):
        OPEN = "open"
        GRANTED = "granted"
        REFUSED = "refused"

    team = models.ForeignKey(Team, models.CASCADE, related_name="claims")
    memory = models.CharField("memory system", max_length=120)
    memory_key = models.TextField(editable=False)
    evidence = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    decision = models.TextField(blank=True)  # the maintainer's reason, which the team reads
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("-created_at",)
        default_permissions = ("view",)
        permissions = [("decide_nameclaim", "Can grant and refuse a name")]
        constraints = [
            models.UniqueConstraint(fields=("team", "memory_key"), name="one_claim_per_team"),
            models.UniqueConstraint(
                fields=("memory_key",), condition=Q(state="granted"), name="one_maker_per_name"
            ),
        ]

    def __str__(self) -> str:
        return f"“{self.memory}” for the team {self.team} ({self.team_id})"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.memory_key = spelling_key(self.memory)
        super().save(*args, **kwargs)


class Dispute(models.Model):
    """A dispute is a report on a run, with its owner's answer. Only an upheld one is public."""

    class State(models.TextChoices):
        OPEN = "open"
        UPHELD = "upheld"
        DISMISSED = "dismissed"

    run = models.ForeignKey(Run, models.CASCADE, related_name="disputes")
    # Only maintainers see who the reporter is.
    reporter = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    reason = models.TextField()
    answer = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    created_at = models.DateTimeField(default=timezone.now)
    # The report that this is a copy of, if its run took the place of the reported one.
    carried_from = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="copies"
    )
    awaits_review = models.BooleanField(
        default=False, help_text="It was carried over, and nobody has decided it for this run."
    )

    class Meta:
        verbose_name = "report"
        ordering = ("-created_at",)
        default_permissions = ("view",)
        permissions = [("decide_dispute", "Can uphold and dismiss a report")]

    def __str__(self) -> str:
        return f"Report {self.pk} on {self.run}"
