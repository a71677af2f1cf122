"""A result is one scoring of a run, on one release and by one judge."""

from typing import Any, Self, TypedDict

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.judge import Judge
from leaderboard.models.release import Release
from leaderboard.models.run import Run, Visibility, new_id
from memboard_compat.fields import OldFieldsQuerySet, keep_old_fields
from validation.statistics import Difference, unpaired_difference, wilson


class Trust(models.TextChoices):
    """These levels say what a score rests on, from the most trusted to the least."""

    OFFICIAL = "official"
    VERIFIED = "verified"
    REJUDGED = "rejudged"
    VALIDATED = "validated"
    REPORTED = "reported"


TRUST_MEANINGS: dict[str, str] = {
    Trust.OFFICIAL: "The benchmark's maintainers published this figure.",
    Trust.VERIFIED: "This site scored the run's file again, and a maintainer has reviewed it.",
    Trust.REJUDGED: "The site judge marked its answers. Nobody has checked that they are genuine.",
    Trust.VALIDATED: (
        "This site scored the run's file again, and found it well formed. "
        "Nobody has checked that it is genuine."
    ),
    Trust.REPORTED: (
        "Someone other than the benchmark's maintainers published this figure. "
        "Its file is not here to check, so it has no rank."
    ),
}


class Screening(models.TextChoices):
    """This is what the validator's screen, or a spot check, found of a run's own verdicts."""

    PASSED = "passed"
    SUSPECT = "suspect"
    SKIPPED = "skipped"  # The run has no answers to check its verdicts against.
    SET_ASIDE = "set_aside"  # The verdicts are suspect, but this is the site judge's result.


class Repeats(models.TextChoices):
    """A result loses its rank if it repeats the answers of an earlier run of these kinds."""

    RANKED = "ranked"  # The earlier run ranks under the same site judge.
    REMOVED = "removed"


IS_SUSPECT = Q(screen=Screening.SUSPECT, is_cleared=False)
AWAITS_CLEARING = Q(screen__in=(Screening.SUSPECT, Screening.SKIPPED), is_cleared=False)
# A maintainer of this site or of the benchmark has vouched for the result.
IS_VOUCHED_FOR = Q(trust__in=(Trust.OFFICIAL, Trust.VERIFIED)) | Q(
    scored_run__harness_confirmed=True
)


class SpotCheck(TypedDict):
    """Records how far the site judge agreed with a sample of a run's recorded judge answers."""

    judge: str  # the site judge's id
    asked: int
    agreed: int
    interval: list[float]  # of the agreement, in percent
    is_suspect: bool
    doubtful: list[str]  # the ids of the items on which it disagreed


class Validation(TypedDict):
    """This is one entry of a result's `validations`."""

    at: str
    validator: str
    status: str
    score: float | None


class ResultQuerySet(OldFieldsQuerySet["Result"]):
    def public(self) -> Self:
        return self.filter(scored_run__visibility=Visibility.PUBLIC)

    def current(self) -> Self:
        """Leave out the results of retired judges, which a reader must ask for."""
        return self.filter(cohort__is_retired=False)

    def on_board(self, board_id: int) -> Self:
        """Keep the results on this release and on its equivalents."""
        return self.filter(Q(release=board_id) | Q(release__same_as=board_id))

    def for_display(self) -> Self:
        """Load all that a row shows in one query, without the columns that can be large."""
        related = self.select_related("scored_run", "cohort", "release")
        return related.defer("summary", "notes", "validations", "spot_check")


@keep_old_fields
class Result(models.Model):
    id = models.CharField(primary_key=True, max_length=12, default=new_id, editable=False)
    # Not `run`, which released programs know as the run's key within its archive.
    scored_run = models.ForeignKey(Run, models.PROTECT, related_name="results")
    release = models.ForeignKey(Release, models.PROTECT, related_name="results")
    judge = models.CharField(
        max_length=64, blank=True, help_text="Empty where the run's own verdicts count."
    )
    trust = models.CharField(max_length=10, choices=Trust)
    created_at = models.DateTimeField(default=timezone.now)

    # These figures come from the evidence, or from the source that published them.
    observed = models.JSONField(default=dict)  # maps each cohort field to the file's values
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
    validations = models.JSONField(default=list)  # oldest first
    is_flagged = models.BooleanField(
        default=False, help_text="A later validation rejected its archive."
    )

    screen = models.CharField(max_length=10, choices=Screening, blank=True)
    is_cleared = models.BooleanField(
        default=False, help_text="A maintainer accepts its verdicts, whatever the screen says."
    )
    spot_check = models.JSONField(null=True, blank=True)
    # This second score leaves out the questions whose gold is known to be wrong.
    score_without_errors = models.FloatField(null=True, blank=True)
    items_without_errors = models.PositiveIntegerField(default=0)

    # These are copied from the summary and the notes, so that a board loads neither.
    metrics = models.JSONField(default=dict, editable=False)
    median_input_tokens = models.FloatField(null=True, editable=False)
    median_answer_words = models.FloatField(null=True, editable=False)
    effective_items = models.PositiveIntegerField(null=True, editable=False)
    note_count = models.PositiveIntegerField(default=0, editable=False)
    questions = models.PositiveIntegerField(default=0)  # in the whole release; 0 if unknown

    # `leaderboard.runs.saving` and `leaderboard.runs.listing` derive the columns below.
    cohort = models.ForeignKey("leaderboard.Cohort", models.PROTECT, related_name="results")
    is_listed = models.BooleanField(default=False)
    is_ranked = models.BooleanField(default=False)
    repeats = models.CharField(max_length=10, choices=Repeats, blank=True)
    # This is the run's `earlier_tries` without the runs of the other systems in its study.
    tries_in_study = models.PositiveIntegerField(null=True, editable=False)

    objects = ResultQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=("scored_run", "release", "judge"), name="one_result_per_release_and_judge"
            ),
            models.CheckConstraint(
                condition=Q(is_ranked=False) | Q(is_listed=True, repeats=""),
                name="ranked_result_is_listed_and_no_repeat",
            ),
        ]
        indexes = [
            # Every column that ranking reads, `is_listed` too. With one missing, SQLite takes
            # the cohort's own index instead, and reads each whole row.
            models.Index(
                fields=(
                    "cohort",
                    "is_ranked",
                    "score",
                    "items",
                    "effective_items",
                    "cost",
                    "median_latency",
                    "trust",
                    "id",
                    "scored_run",
                    "created_at",
                    "is_listed",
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
        return str(self.scored_run)

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.metrics = self.summary.get("metrics", {})
        self.median_input_tokens = self.summary.get("median_input_tokens")
        self.median_answer_words = self.summary.get("median_answer_words")
        self.effective_items = self.summary.get("effective_items")
        self.note_count = len(self.notes)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("own_result" if self.scored_run.kept_private else "result", args=[self.pk])

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(*self._total)

    def difference_of_totals(self, other: "Result") -> Difference:
        """Return this score less the other, for two results that cannot be paired by question."""
        return unpaired_difference(*self._total, *other._total)

    @property
    def _total(self) -> tuple[float, int]:
        """Return the score, and the count of items that its interval rests on."""
        return self.score, self.effective_items or self.items

    @property
    def is_partial(self) -> bool:
        return self.items < self.questions

    @property
    def trust_meaning(self) -> str:
        return TRUST_MEANINGS[self.trust]

    @property
    def is_suspect(self) -> bool:
        return self.screen == Screening.SUSPECT and not self.is_cleared

    @property
    def awaits_clearing(self) -> bool:
        """Return whether the result can rank only once a maintainer accepts it."""
        in_doubt = self.screen in (Screening.SUSPECT, Screening.SKIPPED)
        return (in_doubt and not self.is_cleared) or self.repeats == Repeats.REMOVED

    @property
    def earlier_tries(self) -> int | None:
        """Return how many other full runs its team had scored, or None if no team published it.

        The other systems in a study are what the run is compared with, so they are not tries.
        """
        if self.tries_in_study is not None and self.cohort.is_study:
            return self.tries_in_study
        return self.scored_run.earlier_tries

    @property
    def is_rescored(self) -> bool:
        return self.release_id != self.scored_run.release_id

    @property
    def is_retired(self) -> bool:
        """Return whether a judge that the site no longer uses gave this score."""
        return bool(self.judge) and self.cohort.is_retired

    @property
    def precedence(self) -> tuple[bool, bool, bool, float]:
        """Of one run's results, the one with the lowest value stands for the run.

        Its own release comes before a corrected one. On a release, its own verdicts come first,
        then the current judge's, and then the retired judges' from the newest.
        """
        return self.is_rescored, bool(self.judge), self.is_retired, -self.created_at.timestamp()

    @property
    def has_retired_spot_check(self) -> bool:
        judge_id = self.spot_check["judge"] if self.spot_check else None
        return bool(judge_id) and Judge.objects.filter(pk=judge_id, is_current=False).exists()

    @property
    def shows_evidence(self) -> bool:
        return self.scored_run.evidence_public and not self.release.guards_gold

    @property
    def is_provisional(self) -> bool:
        if self.cohort.author:  # A study's harness is its author's own, with nothing to confirm.
            return False
        rests_on_harness = self.is_ranked and bool(self.cohort.harness)
        return rests_on_harness and not self.scored_run.harness_confirmed
