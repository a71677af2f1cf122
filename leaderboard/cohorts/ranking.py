"""Rank results within a cohort. Ranks come from the whole cohort, so no filter changes one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import Coalesce

from leaderboard.cohorts.namesakes import details_that_tell_apart
from leaderboard.cohorts.standing import Standing, standing_of, why_it_cannot_rank
from leaderboard.models import Result, Run, Trust
from leaderboard.models.run import SHOWN_IN_LINEAGE
from leaderboard.spelling import spelling_key
from leaderboard.statistics import pareto_front
from memboard_compat.fields import keep_old_fields
from validation.benchmark import Benchmark
from validation.statistics import wilson

# In a study that lacks the benchmark's own baseline, the first of these names stands in for it.
_USUAL_BASELINES = ("Baseline", "No memory", "Full context", "RAG", "BM25")


class Tie(NamedTuple):
    """A tie is the ranked results of a cohort that have the same score."""

    score: float
    items: int  # The interval rests on this count, which partial credit can raise.
    size: int
    lowest_cost: float | None
    lowest_latency: float | None


class _Counts:
    """Counts how many results have a value above a given one."""

    def __init__(self, values: Iterable[tuple[float, int]]) -> None:
        ordered = sorted(values)
        self._values = [value for value, _ in ordered]
        self._below = [0, *accumulate(count for _, count in ordered)]

    def above(self, value: float) -> int:
        return self._below[-1] - self._below[bisect_right(self._values, value)]

    def at_least(self, value: float) -> int:
        return self._below[-1] - self._below[bisect_left(self._values, value)]


class Ranking:
    """Holds what ranks and Pareto fronts need to know of one cohort's ranked results."""

    def __init__(self, scores: list[Tie], unranked: int = 0) -> None:
        self.unranked = unranked  # the cohort's other listed results
        ties = list(map(Tie._make, scores))
        intervals = [(wilson(tie.score, tie.items), tie.size) for tie in ties]
        self.size = sum(tie.size for tie in ties)
        self._scores = _Counts((tie.score, tie.size) for tie in ties)
        self._lows = _Counts((low, size) for (low, _), size in intervals)
        self._highs = _Counts((high, size) for (_, high), size in intervals)
        self.cost_front = pareto_front(
            (tie.lowest_cost, tie.score) for tie in ties if tie.lowest_cost
        )
        self.latency_front = pareto_front(
            (tie.lowest_latency, tie.score) for tie in ties if tie.lowest_latency
        )

    def rank(self, result: Result) -> int:
        return 1 + self._scores.above(result.score)

    def count_tied(self, result: Result) -> int:
        """Count the other results that share this ranked result's rank."""
        return self._scores.at_least(result.score) - self.rank(result)

    def rank_range(self, result: Result) -> tuple[int, int]:
        """Return the best and the worst rank that the 95% intervals leave possible."""
        low, high = result.interval
        best = 1 + self._lows.above(high)
        worst = max(self.rank(result), self._highs.at_least(low))
        return best, worst


class Counterpart(NamedTuple):
    """The same run's other score on a release: the current judge's, or its own verdicts'."""

    id: str
    score: float


@keep_old_fields
@dataclass
class Row:
    """A row is a result together with the rank and other details that a board shows."""

    result: Result
    ranking: Ranking
    rank: int | None = None
    rank_range: tuple[int, int] | None = None
    lift: float | None = None  # points over the cohort's baseline
    is_baseline: bool = False
    earlier_runs: int = 0
    details: str = ""  # what tells it from other runs of its memory system
    counterpart: Counterpart | None = None
    baseline: str = ""  # the name of the cohort's baseline

    @property
    def name(self) -> str:
        return f"{self.run.memory} ({self.details})" if self.details else self.run.memory

    @property
    def rank_if_listed(self) -> int | None:
        """Return the rank that a private result would have if it were published."""
        return None if why_it_cannot_rank(self.result) else self.ranking.rank(self.result)

    @cached_property
    def standing(self) -> Standing:
        return standing_of(self.result, self.rank, self.ranking.size, self.ranking.unranked)

    @property
    def run(self) -> Run:
        return self.result.scored_run


def rows_for(benchmark: Benchmark, results: list[Result]) -> list[Row]:
    """Turn results into rows, in five queries however many results there are."""
    cohort_ids = {result.cohort_id for result in results}
    listed = Result.objects.filter(is_listed=True, cohort__in=cohort_ids)
    ranked = listed.filter(is_ranked=True)
    unranked = dict(listed.filter(is_ranked=False).values_list("cohort").annotate(Count("pk")))
    ties = _ties(ranked)
    rankings = {key: Ranking(ties[key], unranked.get(key, 0)) for key in cohort_ids}
    baselines = _baselines(ranked, benchmark)
    generations = _shown_generations(results)
    details = details_that_tell_apart(results)
    scores = _scores_by_side(results)
    rows = []
    for result in results:
        row = Row(result, rankings[result.cohort_id], details=details[result.pk])
        row.counterpart = scores.get((result.scored_run_id, result.release_id, not result.judge))
        earlier = [other for other in generations[row.run.lineage] if other < row.run.generation]
        row.earlier_runs = len(earlier)
        if result.is_ranked:
            _rank(row, baselines.get(result.cohort_id))
        rows.append(row)
    return rows


def rows_across_benchmarks(results: list[Result]) -> list[Row]:
    by_benchmark = defaultdict(list)
    for result in results:
        by_benchmark[result.release.benchmark].append(result)
    rows: dict[str, Row] = {}
    for own in by_benchmark.values():
        rows |= {row.result.pk: row for row in rows_for(own[0].release.spec, own)}
    return [rows[result.pk] for result in results]


def row_for(result: Result) -> Row:
    return rows_for(result.release.spec, [result])[0]


def _rank(row: Row, baseline: Result | None) -> None:
    row.rank = row.ranking.rank(row.result)
    row.rank_range = row.ranking.rank_range(row.result)
    row.baseline = baseline.scored_run.memory if baseline else ""
    if baseline and baseline.pk == row.result.pk:
        row.is_baseline = True
    elif baseline:
        row.lift = row.result.score - baseline.score


def _ties(ranked: QuerySet[Result]) -> dict[str, list[Tie]]:
    """Return each cohort's ties, by the cohort's id."""
    items = Coalesce("effective_items", "items")
    found = ranked.values_list("cohort", "score", items).annotate(
        size=Count("pk"),
        lowest_cost=Min("cost", filter=Q(cost__gt=0)),
        lowest_latency=Min("median_latency", filter=Q(median_latency__gt=0)),
    )
    ties = defaultdict(list)
    for cohort_id, *tie in found:
        ties[cohort_id].append(Tie._make(tie))
    return ties


def _baselines(ranked: QuerySet[Result], benchmark: Benchmark) -> dict[str, Result]:
    """Pick the result that each cohort's lift is measured from.

    The benchmark's own baseline comes first, and the other usual names count only in a study. Of
    results with one name, the most trusted wins and then the oldest, so no upload displaces it.
    """
    keys = [spelling_key(name) for name in (benchmark.baseline, *_USUAL_BASELINES)]

    def preference(result: Result) -> tuple[int, int]:
        return keys.index(result.scored_run.memory_key), Trust.values.index(result.trust)

    named = ranked.filter(scored_run__in=Run.objects.filter(memory_key__in=keys))
    named = named.filter(Q(scored_run__memory_key=keys[0]) | Q(cohort__study_by__gt=""))
    needed = ("cohort", "trust", "score", "scored_run__memory", "scored_run__memory_key")
    oldest_first = named.select_related("scored_run").only(*needed).order_by("created_at")
    baselines: dict[str, Result] = {}
    for result in sorted(oldest_first, key=preference):
        baselines.setdefault(result.cohort_id, result)
    return baselines


def _scores_by_side(results: list[Result]) -> dict[tuple[str, int, bool], Counterpart]:
    """Find the scores by run, release and whether the current site judge gave them."""
    related = Result.objects.filter(scored_run__in={result.scored_run_id for result in results})
    found = related.current().values_list("scored_run", "release", "judge", "pk", "score")
    return {
        (run, release, bool(judge)): Counterpart(key, score)
        for run, release, judge, key, score in found
    }


def _shown_generations(results: list[Result]) -> dict[str, list[int]]:
    """Map each of the results' lineages to the generations that the public sees."""
    lineages = [result.scored_run.lineage for result in results]
    generations = defaultdict(list)
    shown = Run.objects.filter(SHOWN_IN_LINEAGE, lineage__in=lineages)
    for lineage, generation in shown.values_list("lineage", "generation"):
        generations[lineage].append(generation)
    return generations
