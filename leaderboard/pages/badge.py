"""Draw a result's SVG badge, for use in a README."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.chart_labels import text_width
from leaderboard.cohorts.ranking import row_for
from leaderboard.pages.access import NoLongerPublic, public_result
from leaderboard.pages.caching import cached_by_revision
from leaderboard.site import current_site

PADDING = 14  # around each half's text


@cached_by_revision
def badge(request: HttpRequest, key: str) -> HttpResponse:
    try:
        row = row_for(public_result(key))
    except NoLongerPublic as gone:
        return _draw(request, f"{current_site().name} result", gone.visibility, is_ranked=False)
    result = row.result
    left = f"{result.release.spec.name} · {result.cohort.label}"
    right = f"{row.run.memory} {result.score:.1f}% · {row.standing.rank} · {row.standing.marks}"
    return _draw(request, left, right, is_ranked=bool(row.rank))


def _draw(request: HttpRequest, left: str, right: str, is_ranked: bool) -> HttpResponse:
    split = _width(left) + PADDING
    context = {
        "left": left,
        "right": right,
        "ranked": is_ranked,
        "split": split,
        "right_width": _width(right),
        "width": split + _width(right) + PADDING,
    }
    return render(request, "leaderboard/badge.svg", context, "image/svg+xml; charset=utf-8")


def _width(text: str) -> int:
    return round(text_width(text) * 0.9)
