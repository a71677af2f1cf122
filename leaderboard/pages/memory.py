"""One memory system's results on every benchmark. No score is blended or ordered across cohorts."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.cohorts.ranking import rows_for
from leaderboard.cohorts.spelling import spelling_key
from leaderboard.models import Result
from leaderboard.pages.caching import cached_by_revision
from validation.registry import BENCHMARKS

MOST_RESULTS = 300


@cached_by_revision
def memory(request: HttpRequest, name: str) -> HttpResponse:
    named = Result.objects.filter(
        is_listed=True, scored_run__memory_key=spelling_key(name), release__is_synthetic=False
    )
    order = (
        "-release__is_current",
        "release__name",
        "cohort__is_subset",
        "cohort__kind",
        "cohort__label",
        "-score",
    )
    results = list(named.for_display().order_by(*order)[:MOST_RESULTS])
    if not results:
        raise Http404("No memory system of that name has a public result on a real release.")
    tables = []
    for key, benchmark in BENCHMARKS.items():
        if own := [result for result in results if result.release.benchmark == key]:
            tables.append((benchmark, rows_for(benchmark, own)))
    oldest = min(results, key=lambda result: result.created_at)
    context = {"name": oldest.scored_run.memory, "tables": tables}
    return render(request, "leaderboard/memory.html", context)
