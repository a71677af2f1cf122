"""Compare two memory systems in every cohort in which both have a rank.

Each cohort is an experiment of its own, so nothing here adds up or averages their scores.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Min

from leaderboard.board.matrix import MEMORY, one_for_each_cohort
from leaderboard.models import Cohort, Outcomes, Provenance, Result, Run
from leaderboard.models.outcomes import FIRST_MARK, NOT_ASKED
from leaderboard.models.result import ResultQuerySet
from leaderboard.refusals import Refusal
from leaderboard.runs.comparison import compare
from leaderboard.site import offered_benchmarks
from leaderboard.spelling import spelling_key
from validation.statistics import Difference, paired_difference
from validation.text import show

_AHEAD = "ahead"
_BEHIND = "behind"
_TOO_CLOSE = "too close to call"
# Two systems may meet hundreds of times, and loading whole rows would take most of the time.
_COLUMNS_READ = (
    *("score", "items", "effective_items", "trust"),
    *(f"release__{name}" for name in ("benchmark", "name", "is_current", "declaration")),
    *(f"cohort__{name}" for name in ("label", "conditions", "kind", "is_subset", "study_by")),
    *(f"scored_run__{name}" for name in ("memory", "memory_key", "origin", "source", "provenance")),
)


@dataclass(frozen=True)
class Meeting:
    """A meeting is two systems' results in one cohort. Its difference is first less second."""

    first: Result
    second: Result
    difference: Difference

    @property
    def cohort(self) -> Cohort:
        return self.first.cohort

    @property
    def outcome(self) -> str:
        if not self.difference.is_significant:
            return _TOO_CLOSE
        return _AHEAD if self.difference.points > 0 else _BEHIND

    @property
    def run_by(self) -> str:
        if self.cohort.is_study:
            return f"This is a study by {self.cohort.study_by}."
        runs = (self.first.scored_run, self.second.scored_run)
        origins = [_origin(run) for run in runs]
        if origins[0] == origins[1]:
            return f"Each run was {origins[0]}."
        return f"{runs[0].memory} was {origins[0]}. {runs[1].memory} was {origins[1]}."


@dataclass(frozen=True)
class HeadToHead:
    first: str
    second: str
    meetings: list[Meeting]

    @cached_property
    def sentence(self) -> str:
        if not self.meetings:
            return "Today's boards never rank these two in one cohort, so nothing compares them."
        counts = Counter(meeting.outcome for meeting in self.meetings)
        parts = [f"{outcome} in {counts[outcome]:,}" for outcome in (_AHEAD, _BEHIND, _TOO_CLOSE)]
        return f"{', '.join(parts).capitalize()}."

    @cached_property
    def rescorings(self) -> int:
        """Count the meetings that score the same two runs again, by another judge or release."""
        pairs = {(each.first.scored_run_id, each.second.scored_run_id) for each in self.meetings}
        return len(self.meetings) - len(pairs)


class Rival(NamedTuple):
    name: str
    cohorts: int


def head_to_head(first: str, second: str) -> HeadToHead:
    """Compare the two systems with these names, in any spelling."""
    keys = [spelling_key(first), spelling_key(second)]
    if keys[0] == keys[1]:
        raise Refusal(400, "same_system", "Name two different memory systems.")
    names = (system_name(first), system_name(second))
    in_both = _ranked().filter(cohort__in=_cohorts_of(keys[0]))
    in_both = in_both.filter(cohort__in=_cohorts_of(keys[1]))
    results = one_for_each_cohort(in_both.only(*_COLUMNS_READ), keys)
    stored = Outcomes.objects.filter(result__in=in_both.filter(scored_run__memory_key__in=keys))
    outcomes = {each.pk: each for each in stored}
    seconds = {each.cohort_id: each for each in results if each.scored_run.memory_key == keys[1]}
    meetings = []
    for result in results:
        if result.scored_run.memory_key == keys[0]:
            rival = seconds[result.cohort_id]
            meetings.append(Meeting(result, rival, _difference(result, rival, outcomes)))
    benchmarks = list(offered_benchmarks())
    meetings.sort(key=lambda meeting: _place(meeting, benchmarks))
    return HeadToHead(*names, meetings)


def system_name(name: str) -> str:
    """Return a system's name as its oldest public result spells it."""
    named = Result.objects.filter(
        is_listed=True, scored_run__memory_key=spelling_key(name), release__is_synthetic=False
    )
    oldest = named.order_by("created_at").values_list("scored_run__memory", flat=True).first()
    if oldest is None:
        message = f"No memory system named {show(name)} has a public result on a real release."
        raise Refusal(404, "system_unknown", message)
    return oldest


def rivals_of(name: str, most: int) -> list[Rival]:
    """List the systems that have a rank in a cohort with this one, the most often met first."""
    key = spelling_key(name)
    others = _ranked().filter(cohort__in=_cohorts_of(key)).exclude(scored_run__memory_key=key)
    met = others.values_list(MEMORY).annotate(
        name=Min("scored_run__memory"), cohorts=Count("cohort", distinct=True)
    )
    return [Rival(name, cohorts) for _, name, cohorts in met.order_by("-cohorts", MEMORY)[:most]]


def _ranked() -> ResultQuerySet:
    real = Result.objects.current().filter(
        release__is_synthetic=False, release__benchmark__in=offered_benchmarks()
    )
    return real.filter(is_listed=True, is_ranked=True)


def _cohorts_of(memory_key: str) -> ResultQuerySet:
    ranked = Result.objects.filter(is_ranked=True, scored_run__memory_key=memory_key)
    return ranked.values("cohort")  # type: ignore[return-value]


def _origin(run: Run) -> str:
    if not run.is_uploaded:
        return f"published by {run.source.rstrip('.')}"
    if run.provenance == Provenance.MAKERS:
        return "submitted by its makers"
    return "submitted by a third party" if run.provenance else "uploaded by an unnamed submitter"


def _place(meeting: Meeting, benchmarks: list[str]) -> tuple[int, bool, bool, int, str, str]:
    release = meeting.first.release
    cohort = meeting.cohort
    on_benchmark = (not release.is_current, cohort.is_subset, cohort.kind, cohort.label, cohort.pk)
    return benchmarks.index(release.benchmark), *on_benchmark


def _difference(first: Result, second: Result, outcomes: dict[str, Outcomes]) -> Difference:
    """Return the difference that `compare` gives.

    On one release the stored marks line up, so they are counted without listing any question.
    """
    ours = outcomes.get(first.pk)
    theirs = outcomes.get(second.pk)
    if ours is None or theirs is None:
        return first.difference_of_totals(second)
    if first.release_id != second.release_id:
        return compare(first, second).difference
    pairs: Counter[tuple[float, float]] = Counter()
    for marks, count in Counter(zip(ours.marks, theirs.marks, strict=False)).items():
        if NOT_ASKED not in marks:
            our_score, _ = ours.kinds[ord(marks[0]) - FIRST_MARK]
            their_score, _ = theirs.kinds[ord(marks[1]) - FIRST_MARK]
            pairs[our_score, their_score] += count
    return paired_difference(pairs)
