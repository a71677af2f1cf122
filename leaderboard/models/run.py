"""A run is one attempt at a benchmark, with its description, origin, evidence and visibility."""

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
    PRIVATE = "private"  # Only its team sees it.
    PUBLIC = "public"
    HELD = "held"
    WITHDRAWN = "withdrawn"
    REMOVED = "removed"


class Provenance(models.TextChoices):
    """Says whether a run comes from the team that was granted its memory system's name."""

    MAKERS = "makers"
    OTHERS = "others"


# The runs that a lineage lists or counts in public.
SHOWN_IN_LINEAGE = Q(was_public=True, visibility__in=(Visibility.PUBLIC, Visibility.WITHDRAWN))


@dataclass(frozen=True)
class Description:
    """A description is what a run's author says about the run."""

    memory: str
    run_name: str = ""
    harness_version: str = ""
    method: str = ""
    link: str = ""
    declared: dict[str, str] = field(default_factory=dict)  # maps cohort fields to values


class Run(models.Model):
    """A run is created when its upload starts. The public sees it only once it has a result."""

    id = models.CharField(primary_key=True, max_length=12, default=new_id, editable=False)
    release = models.ForeignKey(Release, models.PROTECT, related_name="runs")
    origin = models.CharField(max_length=10, choices=Origin)

    # The team owns the run. Without a team, an upload belongs to whoever holds its receipt.
    team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="runs")
    # This joins the runs of one upload, or those of a team that has ended.
    author_without_team = models.CharField(max_length=40, blank=True)
    # It was uploaded for its team alone, and never published. It may have been withdrawn since.
    kept_private = models.BooleanField(default=False)
    # The other full runs that its team had scored on the release when it published this one.
    earlier_tries = models.PositiveIntegerField(null=True, blank=True)

    # These fields hold the run's `Description`.
    memory = models.CharField(max_length=120)
    memory_key = models.TextField(db_index=True, editable=False)  # the same for every spelling
    run_name = models.CharField(max_length=120, blank=True)
    harness_version = models.CharField(max_length=60, blank=True)
    method = models.TextField(blank=True)
    link = models.URLField(max_length=500, blank=True)
    declared = models.JSONField(default=dict)

    # These say how the author asked for the file to be read.
    field_map = models.JSONField(default=dict, blank=True)  # maps a role to a row's field
    is_unfinished = models.BooleanField(default=False)

    # These identify an upload's evidence, once it has been accepted.
    archive_sha256 = models.CharField(max_length=64, blank=True)
    key_in_archive = models.CharField(max_length=200, blank=True)  # if the file has several runs
    evidence_public = models.BooleanField(default=False)
    is_sample = models.BooleanField(default=False)  # It is a demo file, which anyone may upload.
    # The validator's report gives these. Runs from format version 1 lack them until revalidated.
    content_sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    answers_sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    # This is an earlier run that has the same answers, but other verdicts.
    same_answers_as = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # A run that was submitted before gets no result. These point to the original and its result.
    copy_of = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")
    duplicate_of = models.ForeignKey(
        "leaderboard.Result", models.PROTECT, null=True, blank=True, related_name="+"
    )

    # These say where a published run comes from.
    source = models.TextField(blank=True)
    import_key = models.CharField(max_length=64, blank=True)
    evidence_source = models.TextField(blank=True)  # where an attached file was published

    # Visibility and review change only as `leaderboard.runs.transitions` allows.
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

    # These record what the public has seen of the run. `leaderboard.runs.saving` updates them.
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
        for name, value in vars(description).items():
            setattr(self, name, value)

    @property
    def is_uploaded(self) -> bool:
        return self.origin == Origin.UPLOADED

    @property
    def author(self) -> str:
        """Return the key that one author's runs share, such as "team 7", or an empty string."""
        return f"team {self.team_id}" if self.team_id else self.author_without_team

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
        """Return the harness's version, which a submitter may have typed as part of its name."""
        if self.harness_version or not self.is_uploaded:
            return self.harness_version
        _, version = split_version(self.declared_harness)
        return version[:60]

    @cached_property
    def all_results(self) -> list["Result"]:
        """Return the results, read only once so that changes last until `save_run` saves them."""
        return [] if self._state.adding else list(self.results.all())

    @property
    def own_result(self) -> "Result | None":
        """Return the result by the run's own verdicts, on the release that it was made on."""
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
        """Return whether the run has a result, or waits for the site judge to give it one."""
        return bool(self.archive_sha256 or self.all_results)

    def result_on(self, release: Release, judge: str = "") -> "Result | None":
        return self._find(release.pk, judge)

    def _find(self, release_id: int, judge: str) -> "Result | None":
        for result in self.all_results:
            if result.release_id == release_id and result.judge == judge:
                return result
        return None


class PublicName(models.Model):
    """Records a name and conditions under which the public has seen a run, for its page."""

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
