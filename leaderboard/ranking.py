"""Ranks within a cohort. They come from all of its ranked results, so no filter, sort or page changes one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from django.db.models import Count, Min, Q, QuerySet

from leaderboard.models import Result, Trust
from leaderboard.names import spelling_key
from leaderboard.statistics import pareto_front, wilson
from validation.benchmark import Benchmark


class _Counts:
    """How many results have a value above a given one."""

    def __init__(self, values: Iterable[tuple[float, int]]) -> None:
        ordered = sorted(values)
        self._values = [value for value, _ in ordered]
        self._below = [0, *accumulate(count for _, count in ordered)]

    def above(self, value: float) -> int:
        return self._below[-1] - self._below[bisect_right(self._values, value)]

    def at_least(self, value: float) -> int:
        return self._below[-1] - self._below[bisect_left(self._values, value)]


class Standings:
    """One cohort's scores, each with its items, its count, and its lowest cost and latency."""

    def __init__(self, scores: list[tuple[float, int, int, float | None, float | None]]) -> None:
        self.size = sum(count for _, _, count, _, _ in scores)
        intervals = [(wilson(score, items), count) for score, items, count, _, _ in scores]
        self._scores = _Counts((score, count) for score, _, count, _, _ in scores)
        self._lows = _Counts((low, count) for (low, _), count in intervals)
        self._highs = _Counts((high, count) for (_, high), count in intervals)
        self.cost_front = pareto_front((cost, score) for score, _, _, cost, _ in scores if cost)
        self.latency_front = pareto_front(
            (latency, score) for score, _, _, _, latency in scores if latency
        )

    def rank(self, result: Result) -> int:
        return 1 + self._scores.above(result.score)

    def rank_range(self, result: Result) -> tuple[int, int]:
        """From just below those whose intervals lie wholly above its own, to just above those wholly below."""
        low, high = result.interval
        return 1 + self._lows.above(high), max(self.rank(result), self._highs.at_least(low))


@dataclass
class Row:
    result: Result
    standings: Standings
    rank: int | None
    rank_range: tuple[int, int] | None
    lift: float | None  # points over the cohort's baseline
    is_baseline: bool
    earlier_runs: int


def rows_for(benchmark: Benchmark, results: list[Result]) -> list[Row]:
    """Three queries, however many results there are."""
    ranked = Result.objects.filter(
        is_listed=True, is_ranked=True, cohort__in={result.cohort_id for result in results}
    )
    scores = defaultdict(list)
    by_score = ranked.values_list("cohort", "score", "items").annotate(
        count=Count("pk"),
        cheapest=Min("cost", filter=Q(cost__gt=0)),
        quickest=Min("median_latency", filter=Q(median_latency__gt=0)),
    )
    for cohort, *score in by_score:
        scores[cohort].append(tuple(score))
    standings = {
        cohort: Standings(scores[cohort]) for cohort in {result.cohort_id for result in results}
    }
    baselines = _baselines(ranked.filter(memory_key=spelling_key(benchmark.baseline)))
    lineages = Result.objects.filter(lineage__in=[result.lineage for result in results])
    runs = dict(
        lineages.filter(visibility__in=("public", "withdrawn"))
        .values_list("lineage")
        .annotate(Count("pk"))
    )
    rows = []
    for result in results:
        own, (baseline_id, baseline) = (
            standings[result.cohort_id],
            baselines.get(result.cohort_id, ("", 0.0)),
        )
        rows.append(
            Row(
                result,
                own,
                rank=own.rank(result) if result.is_ranked else None,
                rank_range=own.rank_range(result) if result.is_ranked else None,
                lift=result.score - baseline
                if result.is_ranked and baseline_id not in ("", result.pk)
                else None,
                is_baseline=baseline_id == result.pk,
                earlier_runs=runs.get(result.lineage, 1) - 1,
            )
        )
    return rows


def _baselines(candidates: QuerySet[Result]) -> dict[str, tuple[str, float]]:
    """Each cohort's most trusted and then oldest, so that an upload called by that name moves nobody's lift."""
    found = candidates.order_by("-created_at").values_list("trust", "cohort", "pk", "score")
    order = {trust: position for position, trust in enumerate(Trust)}
    return {
        cohort: (pk, score)
        for _, cohort, pk, score in sorted(found, key=lambda row: -order[Trust(row[0])])
    }
