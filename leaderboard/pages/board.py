"""A benchmark's board, and its table of memory by agent."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.charts import cohort_charts
from leaderboard.board.filter_boxes import filter_boxes
from leaderboard.board.filters import Filters
from leaderboard.board.matrix import build_matrix
from leaderboard.board.sections import build_board
from leaderboard.board.selection import Selection
from leaderboard.models import TRUST_MEANINGS
from leaderboard.pages.caching import cached_by_revision


def _frame(selection: Selection) -> dict[str, object]:
    """For the heading and the filter boxes, which both pages have."""
    return {
        "benchmark": selection.benchmark,
        "query": selection.query,
        "release": selection.release,
        "releases": selection.releases,
        "boxes": filter_boxes(selection),
        "trusts": TRUST_MEANINGS,
    }


@cached_by_revision
def board(request: HttpRequest, benchmark: str) -> HttpResponse:
    selection = Selection(benchmark, Filters.parse(request.GET))
    shown = build_board(selection, request.GET.get("page"))
    sections = shown.sections
    metrics = dict.fromkeys(metric for section in sections for metric in section.metrics)
    context = {
        **_frame(selection),
        "board": shown,
        "charts": cohort_charts(selection, sections[0]) if sections else [],
        "defined_metrics": [metric for metric in metrics if metric.meaning],
        "memories": sorted({row.run.memory for section in sections for row in section.rows}),
    }
    return render(request, "leaderboard/board.html", context)


@cached_by_revision
def matrix(request: HttpRequest, benchmark: str) -> HttpResponse:
    selection = Selection(benchmark, Filters.parse(request.GET))
    context = _frame(selection)
    context["matrix"] = build_matrix(selection, request.GET.get("page"))
    return render(request, "leaderboard/matrix.html", context)
