"""What somebody did, once: its description, origin, evidence and visibility."""

import secrets
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Team
from leaderboard.models.release import Release
from leaderboard.spelling import spelling_key, split_version

if TYPE_CHECKING:
    from leaderboard.models.result import Result


def new_id() -> str:
    return secrets.token_hex(6)


class Origin(models.TextChoices):
    UPLOADED = "uploaded"
    PUBLISHED = "published", "Published elsewhere"


class Visibility(models.TextChoices):
    PRIVATE = "private"  # to its team
    PUBLIC = "public"
    HELD = "held"
    WITHDRAWN = "withdrawn"
    REMOVED = "removed"


class Provenance(models.TextChoices):
    """Whose run it is, where a team has been granted its memory system's name."""

    MAKERS = "makers"
    OTHERS = "others"


# The runs that a lineage lists or counts in public.
SHOWN_IN_LINEAGE = Q(was_public=True, visibility__in=(Visibility.PUBLIC, Visibility.WITHDRAWN))


@dataclass(frozen=True)
class Description:
    """What a run's author says of it."""

    memory: str
    run_name: str = ""
    harness_version: str = ""
    method: str = ""
    link: str = ""
    declared: dict[str, str] = field(default_factory=dict)  # cohort field to value


class Run(models.Model):
    """An upload has one from its start. The public sees none until it has a result."""

    id = models.CharField(primary_key=True, max_length=12, default=new_id, editable=False)
    release = models.ForeignKey(Release, models.PROTECT, related_name="runs")
    origin = models.CharField(max_length=10, choices=Origin)

    # Its owner. Without one, an upload belongs to whoever holds its receipt.
    team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="runs")
    # It was uploaded for its team alone, and never published. It may have been withdrawn since.
    kept_private = models.BooleanField(default=False)
    # The other full runs that its team had scored on the release when it published this one.
    earlier_tries = models.PositiveIntegerField(null=True, blank=True)

    # Its description.
    memory = models.CharField(max_length=120)
    memory_key = models.TextField(db_index=True, editable=False)  # the same for every spelling
    run_name = models.CharField(max_length=120, blank=True)
    harness_version = models.CharField(max_length=60, blank=True)
    method = models.TextField(blank=True)
    link = models.URLField(max_length=500, blank=True)
    declared = models.JSONField(default=dict)

    # How its author asked for the file to be read.
    field_map = models.JSONField(default=dict, blank=True)  # such as verdict, to a row's field
    is_unfinished = models.BooleanField(default=False)

    # An upload's evidence, once it has a result.
    archive_sha256 = models.CharField(max_length=64, blank=True)
    key_in_archive = models.CharField(max_length=200, blank=True)  # if that holds several runs
    evidence_public = models.BooleanField(default=False)
    is_sample = models.BooleanField(default=False)  # of the demo, which anyone may upload
    # As in a report. Runs of format version 1 have neither until they are validated again.
    content_sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    answers_sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    # An earlier run with the same answers, and other verdicts.
    same_answers_as = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # The same run, submitted before, and the result that it had by then. This one gets none.
    copy_of = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")
    duplicate_of = models.ForeignKey(
        "leaderboard.Result", models.PROTECT, null=True, blank=True, related_name="+"
    )

    # A published run's source.
    source = models.TextField(blank=True)
    import_key = models.CharField(max_length=64, blank=True)
    evidence_source = models.TextField(blank=True)  # of its outcomes, if a maintainer attached any

    # Visibility and review, which change as `leaderboard.runs.transitions` allows.
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.PUBLIC)
    removal_reason = models.TextField(blank=True)
    was_reviewed = models.BooleanField(default=False)
    # A maintainer lets it rank, although a removed run has the same answers.
    answers_cleared = models.BooleanField(default=False)
    harness_confirmed = models.BooleanField(default=False)
    corrected_harness = models.CharField(
        max_length=120, blank=True, help_text="Counts in place of the declared one."
    )
    ended_at = models.DateTimeField(null=True, blank=True)  # when it was withdrawn or removed

    # What the public has seen of it. `leaderboard.runs.saving` keeps these.
    was_public = models.BooleanField(default=False)
    provenance = models.CharField(max_length=10, choices=Provenance, blank=True)
    is_disputed = models.BooleanField(default=False)
    former_name = models.CharField(max_length=120, blank=True)

    # Runs that replace each other share a lineage, in which a later one has a higher generation.
    lineage = models.CharField(max_length=12, default=new_id, db_index=True)
    generation = models.PositiveIntegerField(default=0)
    linked_by_maintainer = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=("release", "archive_sha256", "key_in_archive"),
                condition=~Q(archive_sha256="")
                & ~Q(visibility="withdrawn")
                & Q(is_sample=False, kept_private=False),
                name="one_live_run_per_archive",
            ),
            models.UniqueConstraint(
                fields=("import_key",), condition=Q(origin="published"), name="run_imported_once"
            ),
            models.CheckConstraint(
                condition=Q(kept_private=False) & ~Q(visibility="private")
                | Q(kept_private=True, was_public=False, visibility__in=("private", "withdrawn")),
                name="run_is_private_or_not",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.memory} ({self.run_name})" if self.run_name else self.memory

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.memory_key = spelling_key(self.memory)
        if self.duplicate_of and not self.copy_of_id:  # as a released program sets it
            self.copy_of_id = self.duplicate_of.scored_run_id
        super().save(*args, **kwargs)

    @property
    def description(self) -> Description:
        return Description(
            self.memory, self.run_name, self.harness_version, self.method, self.link, self.declared
        )

    def describe(self, description: Description) -> None:
        self.memory = description.memory
        self.run_name = description.run_name
        self.harness_version = description.harness_version
        self.method = description.method
        self.link = description.link
        self.declared = description.declared

    @property
    def is_uploaded(self) -> bool:
        return self.origin == Origin.UPLOADED

    @property
    def is_public(self) -> bool:
        return self.visibility == Visibility.PUBLIC

    @property
    def is_private(self) -> bool:
        return self.visibility == Visibility.PRIVATE

    @property
    def declared_harness(self) -> str:
        return self.declared.get("harness", "")

    @property
    def shown_harness_version(self) -> str:
        """A submitter may have typed it as part of the harness's name."""
        if self.harness_version or not self.is_uploaded:
            return self.harness_version
        _, version = split_version(self.declared_harness)
        return version[:60]

    @cached_property
    def all_results(self) -> list["Result"]:
        """Read once, so that changes to them last until `save_run` saves them with the run."""
        return [] if self._state.adding else list(self.results.all())

    @property
    def own_result(self) -> "Result | None":
        """Its result on the release that it was made on, by its own verdicts."""
        return self._find(self.release_id, "")

    @property
    def main_result(self) -> "Result | None":
        """Return the result that stands for the run on the release that it was made on."""
        return self.main_result_on(self.release_id)

    def main_result_on(self, release_id: int) -> "Result | None":
        on_release = [each for each in self.all_results if each.release_id == release_id]
        return min(on_release, key=lambda each: each.precedence, default=None)

    @property
    def is_accepted(self) -> bool:
        """It has a result, or waits for the site judge to give it one."""
        return bool(self.archive_sha256 or self.all_results)

    def result_on(self, release: Release, judge: str = "") -> "Result | None":
        return self._find(release.pk, judge)

    def _find(self, release_id: int, judge: str) -> "Result | None":
        for result in self.all_results:
            if result.release_id == release_id and result.judge == judge:
                return result
        return None


class PublicName(models.Model):
    """A name and conditions under which the public has seen a run. Its page lists them."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="public_names")
    since = models.DateTimeField(default=timezone.now)
    memory = models.CharField(max_length=120)
    run_name = models.CharField(max_length=120, blank=True)
    declared = models.JSONField(default=dict)

    class Meta:
        ordering = ("pk",)
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.memory} ({self.run_name})" if self.run_name else self.memory
