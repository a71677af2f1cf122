"""A benchmark's pages."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board import build_board
from leaderboard.caching import cached_by_revision
from leaderboard.charts import charts_for
from leaderboard.matrix import build_matrix
from leaderboard.models import TRUST_MEANINGS
from leaderboard.selection import Query, Selection


def _context(selection: Selection) -> dict[str, Any]:
    return {
        name: getattr(selection, name) for name in ("benchmark", "query", "release", "releases")
    }


@cached_by_revision
def board(request: HttpRequest, benchmark: str) -> HttpResponse:
    selection = Selection(benchmark, Query.parse(request.GET))
    page = build_board(selection, request.GET.get("page"))
    rows = [row for section in page.sections for row in section.rows]
    context = {
        "board": page,
        "charts": charts_for(page.sections[0].rows) if page.sections else [],
        "columns": [
            m
            for m in selection.benchmark.metrics
            if m.column and any(m.key in row.result.metrics for row in rows)
        ],
        "has_cost": any(row.result.cost is not None for row in rows),
        "has_latency": any(row.result.median_latency is not None for row in rows),
        "harness": selection.canonical("harness"),
        "model": selection.canonical("model"),
        "memories": sorted({row.result.memory for row in rows}),
        "trusts": TRUST_MEANINGS,
    }
    return render(request, "leaderboard/board.html", _context(selection) | context)


@cached_by_revision
def matrix(request: HttpRequest, benchmark: str) -> HttpResponse:
    selection = Selection(benchmark, Query.parse(request.GET))
    context = {"matrix": build_matrix(selection, request.GET.get("page"))}
    return render(request, "leaderboard/matrix.html", _context(selection) | context)
