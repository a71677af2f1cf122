"""The home page, with each benchmark's leaders, and the page on the method."""

from dataclasses import dataclass

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.sections import in_board_order
from leaderboard.cohorts.ranking import Row, rows_for
from leaderboard.models import TRUST_MEANINGS, Cohort, Release, Result
from leaderboard.pages.caching import cached_by_revision
from validation.benchmark import Benchmark
from validation.registry import BENCHMARKS

LEADERS = 3


@dataclass
class Card:
    benchmark: Benchmark
    cohort: Cohort | None  # the one that its board opens on
    rows: list[Row]
    results: int


@cached_by_revision
def home(request: HttpRequest) -> HttpResponse:
    current = Release.objects.filter(is_current=True)
    boards = {release.benchmark: release.board_id for release in current}
    listed = Result.objects.filter(is_listed=True, cohort__release__in=boards.values())
    counts = dict(listed.values_list("cohort").annotate(Count("pk")))
    ranked_counts = dict(listed.filter(is_ranked=True).values_list("cohort").annotate(Count("pk")))
    cohorts = in_board_order(list(Cohort.objects.filter(pk__in=counts)), ranked_counts)
    cards = []
    for key, benchmark in BENCHMARKS.items():
        own = [cohort for cohort in cohorts if cohort.release_id == boards.get(key)]
        full = [cohort for cohort in own if cohort.is_ranked and not cohort.is_subset]
        first = full[0] if full else None
        leaders = _leaders(first, has_ranks=first.pk in ranked_counts) if first else []
        total = sum(counts[cohort.pk] for cohort in own)
        cards.append(Card(benchmark, first, rows_for(benchmark, leaders), total))
    return render(request, "leaderboard/home.html", {"cards": cards})


def _leaders(cohort: Cohort, has_ranks: bool) -> list[Result]:
    """Where nothing has a rank, the best as reported."""
    rivals = Result.objects.filter(
        cohort=cohort, is_listed=True, is_ceiling=False, is_ranked=has_ranks
    )
    return list(rivals.for_display().order_by("-score", "pk")[:LEADERS])


@cached_by_revision
def method(request: HttpRequest) -> HttpResponse:
    return render(request, "leaderboard/method.html", {"trusts": TRUST_MEANINGS})
