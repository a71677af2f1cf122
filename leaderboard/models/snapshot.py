"""A snapshot is a board as it stood at one moment, kept under a permanent name."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.release import Release

LONGEST_NAME = 60


class Snapshot(models.Model):
    release = models.ForeignKey(Release, models.PROTECT, related_name="snapshots")
    benchmark = models.CharField(max_length=40)  # This repeats the release's, for the constraint.
    name = models.CharField(max_length=LONGEST_NAME)
    slug = models.SlugField(max_length=LONGEST_NAME, db_index=False)
    taken_at = models.DateTimeField(default=timezone.now)
    # This holds the tables as JSON. It is text, since PostgreSQL's JSON type reorders keys.
    tables = models.TextField(editable=False)
    # These are the ids of withdrawn runs whose rows a maintainer has removed from this snapshot.
    removed_runs = models.JSONField(default=list, editable=False)

    class Meta:
        ordering = ("-taken_at",)
        constraints = [models.UniqueConstraint(fields=("benchmark", "slug"), name="snapshot_name")]
        default_permissions = ("view",)
        permissions = [("redact_snapshot", "Can remove a withdrawn run's row from a snapshot")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("snapshot", args=[self.benchmark, self.slug])
