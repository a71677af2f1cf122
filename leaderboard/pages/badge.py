"""A result's badge, for a README."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.chart_labels import text_width
from leaderboard.cohorts.ranking import rows_for
from leaderboard.pages.access import public_result
from leaderboard.pages.caching import cached_by_revision
from leaderboard.pages.citation import benchmark_name

PADDING = 14  # around each half's text


@cached_by_revision
def badge(request: HttpRequest, key: str) -> HttpResponse:
    result = public_result(key)
    [row] = rows_for(result.release.spec, [result])
    rank = f"#{row.rank} of {row.ranking.size}" if row.rank else f"{result.trust}, unranked"
    if result.is_provisional:
        rank += ", provisional"
    left = f"{benchmark_name(result)} · {result.cohort.label}"
    right = f"{row.run.memory} {result.score:.1f}% · {rank}"
    split = _width(left) + PADDING
    context = {
        "left": left,
        "right": right,
        "ranked": bool(row.rank),
        "split": split,
        "right_width": _width(right),
        "width": split + _width(right) + PADDING,
    }
    return render(request, "leaderboard/badge.svg", context, "image/svg+xml; charset=utf-8")


def _width(text: str) -> int:
    return round(text_width(text) * 0.9)
