"""Show memory systems across the benchmarks. No score is blended or ordered across cohorts."""

from collections import defaultdict

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.head_to_head import rivals_of, system_name
from leaderboard.board.matrix import MEMORY, one_for_each_cohort
from leaderboard.cohorts.ranking import Row, rows_across_benchmarks, rows_for
from leaderboard.models import Release, Result
from leaderboard.pages.caching import cached_by_revision
from leaderboard.site import known_benchmarks, offered_benchmarks
from leaderboard.spelling import spelling_key
from validation.benchmark import Benchmark

MOST_RESULTS = 300
SYSTEMS_PER_PAGE = 40
COHORTS_PER_CELL = 3
_MOST_RIVALS = 60


@cached_by_revision
def memories(request: HttpRequest) -> HttpResponse:
    """Show every memory system's results on every benchmark's current release."""
    benchmarks = offered_benchmarks()
    current = Release.objects.filter(is_current=True, benchmark__in=benchmarks)
    boards = [release.board_id for release in current]
    listed = Result.objects.current().filter(is_listed=True, cohort__release__in=boards)
    counted = listed.values(MEMORY).annotate(boards=Count("cohort__release", distinct=True))
    keys = counted.order_by("-boards", MEMORY).values_list(MEMORY, flat=True)
    page = Paginator(keys, SYSTEMS_PER_PAGE).get_page(request.GET.get("page"))
    results = one_for_each_cohort(listed, list(page))
    results.sort(key=_order_in_a_cell)
    cells: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows_across_benchmarks(results):
        cells[row.run.memory_key][row.result.release.benchmark].append(row)
    newest_first = sorted(results, key=lambda result: result.created_at, reverse=True)
    names = {result.scored_run.memory_key: result.scored_run.memory for result in newest_first}
    context = {
        "benchmarks": list(benchmarks.values()),
        "lines": [
            (key, names[key], [cells[key][benchmark] for benchmark in benchmarks])
            for key in page
            if key in names
        ],
        "most": COHORTS_PER_CELL,
        "page": page,
    }
    return render(request, "leaderboard/memories.html", context)


def _order_in_a_cell(result: Result) -> tuple[bool, bool, int, str]:
    cohort = result.cohort
    return not result.is_ranked, cohort.is_subset, cohort.kind, cohort.label


@cached_by_revision
def memory(request: HttpRequest, name: str) -> HttpResponse:
    named = Result.objects.filter(
        is_listed=True, scored_run__memory_key=spelling_key(name), release__is_synthetic=False
    )
    order = (
        "cohort__is_retired",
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
    context = {
        "name": system_name(name),
        "rivals": rivals_of(name, _MOST_RIVALS),
        "tables": _by_benchmark([result for result in results if not result.is_retired]),
        "retired_tables": _by_benchmark([result for result in results if result.is_retired]),
    }
    return render(request, "leaderboard/memory.html", context)


def _by_benchmark(results: list[Result]) -> list[tuple[Benchmark, list[Row]]]:
    tables = []
    for key, benchmark in known_benchmarks().items():
        if own := [result for result in results if result.release.benchmark == key]:
            tables.append((benchmark, rows_for(benchmark, own)))
    return tables
