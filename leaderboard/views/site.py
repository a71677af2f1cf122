"""Pages that span the benchmarks. None of them blends or orders scores across cohorts."""

from collections import Counter

from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.caching import cached_by_revision
from leaderboard.models import TRUST_MEANINGS, Cohort, Release, Result
from leaderboard.names import spelling_key
from leaderboard.ranking import rows_for
from validation.registry import BENCHMARKS

LEADERS = 3
MOST_RESULTS = 300


@cached_by_revision
def home(request: HttpRequest) -> HttpResponse:
    boards = {
        release.benchmark: release.board_id for release in Release.objects.filter(is_current=True)
    }
    listed = Result.objects.filter(is_listed=True, cohort__release__in=boards.values())
    counts = dict(listed.values_list("cohort").annotate(Count("pk")))
    ranked = Counter(
        dict(listed.filter(is_ranked=True).values_list("cohort").annotate(Count("pk")))
    )
    cohorts = sorted(
        Cohort.objects.filter(pk__in=counts),
        key=lambda cohort: (cohort.standing, -ranked[cohort.pk]),
    )
    cards = []
    for key, benchmark in BENCHMARKS.items():
        own = [cohort for cohort in cohorts if cohort.release_id == boards.get(key)]
        lead = next((cohort for cohort in own if cohort.is_ranked), None)
        rivals = listed.filter(
            cohort=lead, is_ceiling=False, is_ranked=bool(lead and ranked[lead.pk])
        )
        best = list(rivals.select_related("cohort").order_by("-score", "pk")[:LEADERS])
        results = sum(counts[cohort.pk] for cohort in own)
        cards.append(
            {
                "benchmark": benchmark,
                "cohort": lead,
                "rows": rows_for(benchmark, best),
                "results": results,
            }
        )
    return render(request, "leaderboard/home.html", {"cards": cards})


@cached_by_revision
def memory(request: HttpRequest, name: str) -> HttpResponse:
    results = Result.objects.filter(
        is_listed=True, memory_key=spelling_key(name), release__is_synthetic=False
    )
    order = ("-release__is_current", "release__name", "cohort__standing", "cohort__label", "-score")
    found = list(
        results.select_related("release", "cohort__release").order_by(*order)[:MOST_RESULTS]
    )
    if not found:
        raise Http404("No memory system of that name has a public result on a real release.")
    tables = [
        (benchmark, rows_for(benchmark, own))
        for key, benchmark in BENCHMARKS.items()
        if (own := [result for result in found if result.release.benchmark == key])
    ]
    first = min(found, key=lambda result: result.created_at)
    return render(request, "leaderboard/memory.html", {"name": first.memory, "tables": tables})


@cached_by_revision
def method(request: HttpRequest) -> HttpResponse:
    return render(request, "leaderboard/method.html", {"trusts": TRUST_MEANINGS})
