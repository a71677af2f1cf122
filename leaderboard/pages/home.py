"""Serve the home page, which shows each benchmark's leaders."""

from dataclasses import dataclass

from django.db.models import Case, Count, Q, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.selection import in_board_order
from leaderboard.cohorts.ranking import Row, rows_for
from leaderboard.models import Cohort, Release, Result, Trust
from leaderboard.models.result import IS_VOUCHED_FOR, ResultQuerySet
from leaderboard.pages.board import board_page
from leaderboard.pages.caching import cached_by_revision
from leaderboard.site import offered_benchmarks
from validation.benchmark import Benchmark

LEADERS = 3


@dataclass
class Card:
    benchmark: Benchmark
    cohort: Cohort | None
    rows: list[Row]
    results: int

    @property
    def has_both_kinds(self) -> bool:
        return len({row.result.is_provisional for row in self.rows}) > 1


@cached_by_revision
def home(request: HttpRequest) -> HttpResponse:
    benchmarks = offered_benchmarks()
    if len(benchmarks) == 1:
        return board_page(request, next(iter(benchmarks)), is_home=True)
    current = Release.objects.filter(is_current=True)
    boards = {release.benchmark: release.board_id for release in current}
    listed = Result.objects.current().filter(is_listed=True, cohort__release__in=boards.values())
    runs = listed.values_list("cohort__release").annotate(Count("scored_run", distinct=True))
    totals = dict(runs)
    cohorts = _best_first(listed)
    cards = []
    for key, benchmark in benchmarks.items():
        board_id = boards.get(key)
        first = next((cohort for cohort in cohorts if cohort.release_id == board_id), None)
        rows = rows_for(benchmark, _leaders(first)) if first else []
        cards.append(Card(benchmark, first, rows, totals.get(board_id, 0)))
    return render(request, "leaderboard/home.html", {"cards": cards})


def _contenders(results: ResultQuerySet) -> ResultQuerySet:
    """Keep the results that have a rank or were published elsewhere, except for ceilings."""
    return results.filter(Q(is_ranked=True) | Q(trust=Trust.REPORTED), is_ceiling=False)


def _best_first(listed: ResultQuerySet) -> list[Cohort]:
    """Order the full runs' cohorts, less studies: first those vouched for, then the judge's."""
    ranked = listed.filter(is_ranked=True)
    sizes = dict(ranked.values_list("cohort").annotate(Count("pk")))
    vouched_for = set(ranked.filter(IS_VOUCHED_FOR).values_list("cohort", flat=True).distinct())
    full = Cohort.objects.filter(pk__in=_contenders(listed).values("cohort"), is_subset=False)
    cohorts = in_board_order(list(full.filter(author="").exclude(kind=Cohort.Kind.APART)), sizes)
    return sorted(cohorts, key=lambda cohort: (cohort.pk not in vouched_for, not cohort.judge))


def _leaders(cohort: Cohort) -> list[Result]:
    """Return the top results, with those vouched for first since anyone can upload a score."""
    rivals = _contenders(Result.objects.filter(cohort=cohort, is_listed=True))
    if rivals.filter(is_ranked=True).exists():
        rivals = rivals.filter(is_ranked=True)
    vouched_first = Case(When(IS_VOUCHED_FOR, then=0), default=1)
    return list(rivals.for_display().order_by(vouched_first, "-score", "pk")[:LEADERS])
