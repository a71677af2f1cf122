from typing import Self

from django.db import models
from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.models.release import Release
from leaderboard.models.result import Result
from memboard_compat.fields import OldFieldsQuerySet, keep_old_fields

OWN_HARNESS = "It ran on a harness of its own."


class CohortQuerySet(OldFieldsQuerySet["Cohort"]):
    def with_rows(self) -> Self:
        """Keep the cohorts that have a listed result, which are those that a board shows."""
        listed = Result.objects.filter(cohort=models.OuterRef("pk"), is_listed=True)
        return self.filter(models.Exists(listed))


@keep_old_fields
class Cohort(models.Model):
    """A cohort is the results that share a release and every condition of the benchmark."""

    class Kind(models.IntegerChoices):
        """A board shows its cohorts in this order, first the full runs and then the subsets."""

        REFERENCE = 0
        RANKED = 1
        APART = 2

    id = models.CharField(primary_key=True, max_length=16)  # a hash of release and conditions
    release = models.ForeignKey(Release, models.CASCADE, related_name="cohorts")
    conditions = models.JSONField()  # maps each cohort field to the value shown
    label = models.TextField()
    harness = models.TextField()
    model = models.TextField()
    model_label = models.TextField()
    kind = models.SmallIntegerField(choices=Kind)
    is_subset = models.BooleanField(default=False)  # its runs leave questions out
    why_apart = models.TextField(blank=True)
    judge = models.CharField(max_length=64, blank=True)  # the site judge's id, if one scored it
    is_retired = models.BooleanField(default=False)  # its judge is no longer the site's
    # On a harness of their own, each author's runs have a cohort to themselves. See `Run.author`.
    author = models.CharField(max_length=40, blank=True, db_index=True)
    study_by = models.TextField(blank=True)  # the author in words, while the cohort is a study

    objects = CohortQuerySet.as_manager()

    class Meta:
        ordering = ("is_subset", "kind", "label", "id")

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        query = {"release": self.release.name, "cohort": self.pk}
        return f"{reverse('board', args=[self.release.benchmark])}?{urlencode(query)}"

    @property
    def is_ranked(self) -> bool:
        return self.kind != self.Kind.APART

    @property
    def is_reference(self) -> bool:
        return self.kind == self.Kind.REFERENCE

    @property
    def is_study(self) -> bool:
        return bool(self.study_by)

    @property
    def who_ran_it(self) -> str:
        """Return words that can follow "Run by"."""
        return self.study_by or "each result's own submitter or source"

    @property
    def conditions_label(self) -> str:
        """Return the label without the words that say whose study it is."""
        return self.label.removesuffix(f", in a study by {self.study_by}")

    @property
    def recall_label(self) -> str:
        """Return what a retrieval cohort's scores measure, since that depends on its unit."""
        unit = self.conditions.get("unit")
        if unit and self.release.spec.uses_questions_of:
            return f"{self.conditions['metric']} of {unit}s".capitalize()
        return ""

    def set_study(self, study_by: str) -> None:
        """Make an author's cohort a study or, if `study_by` is empty, show its runs apart."""
        label = self.conditions_label
        self.label = f"{label}, in a study by {study_by}" if study_by else label
        self.study_by = study_by
        self.kind = self.Kind.RANKED if study_by else self.Kind.APART
        self.why_apart = "" if study_by else OWN_HARNESS
