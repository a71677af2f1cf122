"""What the board is made of."""

import secrets
from typing import Any, Self

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from leaderboard.statistics import wilson
from validation.benchmark import Benchmark
from validation.registry import BENCHMARKS


def new_id() -> str:
    return secrets.token_hex(6)


class Revision(models.Model):
    """One row, renewed with every change to the board. Pages are cached under it."""

    token = models.CharField(max_length=32)

    def __str__(self) -> str:
        return self.token


class Release(models.Model):
    benchmark = models.CharField(max_length=40)
    name = models.CharField(max_length=60)
    sha256 = models.CharField(
        "SHA-256", max_length=64, blank=True, help_text="Empty if its publishers gave none."
    )
    installed_at = models.DateTimeField(null=True, blank=True)
    is_current = models.BooleanField(default=False, help_text="The benchmark's board opens on it.")
    is_synthetic = models.BooleanField(default=False)
    is_demo = models.BooleanField(default=False)
    same_as = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="equivalents"
    )

    class Meta:
        ordering = ("benchmark", "-is_current", "is_synthetic", "name")
        constraints = [
            models.UniqueConstraint(fields=("benchmark", "name"), name="release_name"),
            models.UniqueConstraint(
                fields=("benchmark", "sha256"), condition=~Q(sha256=""), name="release_hash"
            ),
            models.UniqueConstraint(
                fields=("benchmark",), condition=Q(is_current=True), name="release_current"
            ),
        ]
        default_permissions = ("view",)
        permissions = [
            ("promote_release", "Can make a release the current one"),
            ("equate_release", "Can declare releases equivalent"),
        ]

    def __str__(self) -> str:
        return f"{self.spec.name} {self.name}"

    def get_absolute_url(self) -> str:
        board = reverse("board", args=[self.benchmark])
        return board if self.is_current else f"{board}?{urlencode({'release': self.name})}"

    @property
    def spec(self) -> Benchmark:
        return BENCHMARKS[self.benchmark]

    @property
    def board_id(self) -> int:
        """The release whose cohorts this one's results join."""
        return self.same_as_id or self.pk


class ReleaseIndex(models.Model):
    """Apart from the release, so that no page loads it."""

    release = models.OneToOneField(Release, models.CASCADE, primary_key=True, related_name="index")
    compressed_json = models.BinaryField()

    def __str__(self) -> str:
        return f"Index of {self.release}"


class Vocabulary(models.TextChoices):
    HARNESS = "harness"
    MODEL = "model"


class Term(models.Model):
    """A known harness or model."""

    vocabulary = models.CharField(max_length=10, choices=Vocabulary)
    name = models.CharField(max_length=120, help_text="As the API gives it, such as gpt-5.6-luna.")
    label = models.CharField(
        max_length=120, blank=True, help_text="As pages show it, if that differs."
    )

    class Meta:
        verbose_name = "known harness or model"
        verbose_name_plural = "known harnesses and models"
        ordering = ("vocabulary", "name")
        constraints = [models.UniqueConstraint(fields=("vocabulary", "name"), name="term_name")]
        permissions = [("merge_term", "Can merge harnesses and models")]

    def __str__(self) -> str:
        return self.label or self.name


class Alias(models.Model):
    term = models.ForeignKey(Term, models.CASCADE, related_name="aliases")
    spelling = models.CharField(max_length=120)

    class Meta:
        verbose_name_plural = "aliases"

    def __str__(self) -> str:
        return self.spelling


class CohortQuerySet(models.QuerySet["Cohort"]):
    def with_rows(self) -> Self:
        """Those that the public may know of."""
        return self.filter(
            models.Exists(Result.objects.filter(cohort=models.OuterRef("pk"), is_listed=True))
        )


class Cohort(models.Model):
    """Results that share a release and every condition that the benchmark names."""

    class Standing(models.IntegerChoices):
        REFERENCE = 0
        RANKED = 1
        APART = 2

    id = models.CharField(
        primary_key=True, max_length=16
    )  # a hash of the release and the conditions
    release = models.ForeignKey(Release, models.CASCADE, related_name="cohorts")
    conditions = models.JSONField()  # field to the value shown
    label = models.TextField()
    harness = models.TextField()
    model = models.TextField()
    model_label = models.TextField()
    standing = models.SmallIntegerField(choices=Standing)
    why_apart = models.TextField(blank=True)

    objects = CohortQuerySet.as_manager()

    class Meta:
        ordering = ("standing", "label", "id")

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        query = {"release": self.release.name, "cohort": self.pk}
        return f"{reverse('board', args=[self.release.benchmark])}?{urlencode(query)}"

    @property
    def is_ranked(self) -> bool:
        return self.standing != self.Standing.APART


class Trust(models.TextChoices):
    OFFICIAL = "official"
    VERIFIED = "verified"
    VALIDATED = "validated"
    REPORTED = "reported"


TRUST_MEANINGS: dict[str, str] = {
    Trust.OFFICIAL: "The benchmark's maintainers published this figure.",
    Trust.VERIFIED: "The evidence was re-scored here, and reviewed by a maintainer.",
    Trust.VALIDATED: "The evidence was re-scored here. It is complete and consistent, but may not be authentic.",
    Trust.REPORTED: "Its author published this figure. No evidence is here, so it has no rank.",
}


class Visibility(models.TextChoices):
    PUBLIC = "public"
    HELD = "held"
    WITHDRAWN = "withdrawn"
    REMOVED = "removed"


class Result(models.Model):
    id = models.CharField(primary_key=True, max_length=12, default=new_id, editable=False)
    release = models.ForeignKey(Release, models.PROTECT, related_name="results")
    trust = models.CharField(max_length=10, choices=Trust)
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.PUBLIC)
    created_at = models.DateTimeField(default=timezone.now)

    # As its author describes it.
    memory = models.CharField(max_length=120)
    run_name = models.CharField(max_length=120, blank=True)
    harness_version = models.CharField(max_length=60, blank=True)
    method = models.TextField(blank=True)
    link = models.URLField(max_length=500, blank=True)
    declared = models.JSONField(default=dict)  # cohort field to value

    # As the evidence, or the source, has it.
    observed = models.JSONField(default=dict)  # cohort field to values
    score = models.FloatField()
    items = models.PositiveIntegerField()
    cost = models.FloatField(null=True, blank=True)
    median_latency = models.FloatField(null=True, blank=True)
    p95_latency = models.FloatField(null=True, blank=True)
    summary = models.JSONField(default=dict)
    notes = models.JSONField(default=list)
    is_ceiling = models.BooleanField(
        default=False, help_text="Given the right evidence: a bound, not a competitor."
    )

    # Provenance.
    source = models.TextField(blank=True)
    import_key = models.CharField(max_length=64, blank=True)
    archive_sha256 = models.CharField(max_length=64, blank=True)
    run = models.CharField(max_length=200, blank=True)
    validations = models.JSONField(default=list)  # oldest first: at, validator, status, score
    is_flagged = models.BooleanField(
        default=False, help_text="A later validation rejected its archive."
    )
    evidence_public = models.BooleanField(default=False)

    # A maintainer's word, or the source's.
    placed_harness = models.CharField(
        max_length=120, blank=True, help_text="Counts in place of the declared one."
    )
    harness_confirmed = models.BooleanField(default=False)
    lineage = models.CharField(
        max_length=12, default=new_id, db_index=True
    )  # shared by runs that replace each other

    # Derived from the above by `leaderboard.placement`.
    cohort = models.ForeignKey(Cohort, models.PROTECT, related_name="results")
    memory_key = models.TextField(db_index=True)
    is_listed = models.BooleanField(default=False)
    is_ranked = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=("release", "archive_sha256", "run"),
                condition=~Q(archive_sha256="") & ~Q(visibility="withdrawn"),
                name="one_live_result_per_archive",
            ),
            models.UniqueConstraint(
                fields=("import_key",), condition=~Q(import_key=""), name="imported_once"
            ),
        ]
        indexes = [
            models.Index(
                fields=(
                    "cohort",
                    "is_ranked",
                    "score",
                    "items",
                    "cost",
                    "median_latency",
                    "trust",
                    "id",
                ),
                condition=Q(is_listed=True),
                name="board",
            ),
            models.Index(fields=("-created_at",), name="newest"),
        ]
        default_permissions = ("view",)
        permissions = [
            ("import_result", "Can import published figures"),
            ("link_result", "Can declare that one run replaces another"),
        ]

    def __str__(self) -> str:
        return f"{self.memory} ({self.run_name})" if self.run_name else self.memory

    def get_absolute_url(self) -> str:
        return reverse("result", args=[self.pk])

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.score, self.items)

    @property
    def metrics(self) -> dict[str, Any]:
        return self.summary.get("metrics", {})

    @property
    def trust_meaning(self) -> str:
        return TRUST_MEANINGS[self.trust]

    @property
    def is_provisional(self) -> bool:
        return self.is_ranked and not self.harness_confirmed


class Outcomes(models.Model):
    """A result's items, apart from it so that the board does not load them."""

    result = models.OneToOneField(Result, models.CASCADE, primary_key=True, related_name="outcomes")
    items = models.JSONField()  # id, group, score and failure of each
    lines = (
        models.JSONField()
    )  # item id to its evidence; private unless the result's evidence is public

    class Meta:
        verbose_name_plural = "outcomes"

    def __str__(self) -> str:
        return f"Outcomes of {self.result_id}"
