"""A benchmark's board, and its table of memory by agent."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.charts import charts_for
from leaderboard.board.filters import Filters
from leaderboard.board.matrix import build_matrix
from leaderboard.board.sections import build_board
from leaderboard.board.selection import Selection
from leaderboard.models import TRUST_MEANINGS
from leaderboard.pages.caching import cached_by_revision


def _heading_context(selection: Selection) -> dict[str, object]:
    return {
        "benchmark": selection.benchmark,
        "query": selection.query,
        "release": selection.release,
        "releases": selection.releases,
    }


@cached_by_revision
def board(request: HttpRequest, benchmark: str) -> HttpResponse:
    selection = Selection(benchmark, Filters.parse(request.GET))
    shown = build_board(selection, request.GET.get("page"))
    results = [row.result for section in shown.sections for row in section.rows]
    measured = {key for result in results for key in result.metrics}
    metrics = selection.benchmark.metrics
    context = {
        **_heading_context(selection),
        "board": shown,
        "charts": charts_for(shown.sections[0].rows) if shown.sections else [],
        "columns": [metric for metric in metrics if metric.column and metric.key in measured],
        "has_cost": any(result.cost is not None for result in results),
        "has_latency": any(result.median_latency is not None for result in results),
        "harness": selection.canonical("harness"),
        "model": selection.canonical("model"),
        "memories": sorted({result.scored_run.memory for result in results}),
        "trusts": TRUST_MEANINGS,
    }
    return render(request, "leaderboard/board.html", context)


@cached_by_revision
def matrix(request: HttpRequest, benchmark: str) -> HttpResponse:
    selection = Selection(benchmark, Filters.parse(request.GET))
    context = _heading_context(selection)
    context["matrix"] = build_matrix(selection, request.GET.get("page"))
    return render(request, "leaderboard/matrix.html", context)
