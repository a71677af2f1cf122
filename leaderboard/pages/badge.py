"""Draw a result's SVG badge, for use in a README."""

import textwrap

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.text import Truncator

from leaderboard.board.chart_labels import text_width
from leaderboard.cohorts.ranking import row_for
from leaderboard.pages.access import NoLongerPublic, public_result
from leaderboard.pages.caching import cached_by_revision
from leaderboard.site import current_site

PADDING = 14  # around each half's text
_WIDEST_HALF = 200  # Wider text is squeezed, so that no badge is wider than two halves.
_LONGEST_NAME = 24
_LONGEST_LINE = 64
_HEAD_HEIGHT = 22
_LINE_HEIGHT = 14


@cached_by_revision
def badge(request: HttpRequest, key: str) -> HttpResponse:
    """The score stands in the first line. Its standing and conditions are wrapped below, uncut."""
    try:
        row = row_for(public_result(key))
    except NoLongerPublic as gone:
        left = f"{current_site().name} result"
        return _draw(request, left, gone.visibility, f"{left}: {gone.visibility}")
    result = row.result
    benchmark = result.release.spec.name
    score = f"{result.score:.1f}%"
    about = f"{row.standing.marks.capitalize()}; {row.standing.rank}. {result.cohort.label}."
    name = Truncator(row.run.memory).chars(_LONGEST_NAME)
    title = f"{benchmark}: {row.run.memory} {score}. {about}"
    return _draw(request, benchmark, f"{name} {score}", title, about, is_ranked=bool(row.rank))


def _draw(
    request: HttpRequest,
    left: str,
    right: str,
    title: str,
    about: str = "",
    is_ranked: bool = False,
) -> HttpResponse:
    split = _width(left, _WIDEST_HALF) + PADDING
    right_width = _width(right, _WIDEST_HALF)
    lines = []
    bottom = _HEAD_HEIGHT
    for text in textwrap.wrap(about, _LONGEST_LINE, break_on_hyphens=False):
        bottom += _LINE_HEIGHT
        lines.append((text, bottom, _width(text, 2 * _WIDEST_HALF)))
    context = {
        "title": title,
        "left": left,
        "right": right,
        "lines": lines,
        "ranked": is_ranked,
        "split": split,
        "right_width": right_width,
        "width": max([split + right_width, *(width for *_, width in lines)]) + PADDING,
        "height": bottom + PADDING // 2 if lines else bottom,
    }
    return render(request, "leaderboard/badge.svg", context, "image/svg+xml; charset=utf-8")


def _width(text: str, most: int) -> int:
    return min(most, round(text_width(text) * 0.9))
