"""Show two memory systems against each other, as a forest plot with a line for each cohort."""

import math
from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.head_to_head import Meeting, head_to_head
from leaderboard.cohorts.ranking import Row, rows_across_benchmarks
from leaderboard.pages.caching import cached_by_revision
from leaderboard.refusals import Refusal

_COHORTS_PER_PAGE = 25
_AXIS_STEP = 5  # The plot reaches to a multiple of this many points on each side of zero.


class _Line(NamedTuple):
    """One cohort's line of the plot. Its positions are percentages of the plot's width."""

    meeting: Meeting
    rows: list[Row]
    low: float
    centre: float
    high: float


@cached_by_revision
def head_to_head_page(request: HttpRequest) -> HttpResponse:
    first = request.GET.get("first", "")
    second = request.GET.get("second", "")
    context: dict[str, object] = {"first": first, "second": second}
    status = 200
    if first and second:
        try:
            found = head_to_head(first, second)
        except Refusal as refusal:
            context["refusal"] = refusal.message
            status = refusal.status
        else:
            page = Paginator(found.meetings, _COHORTS_PER_PAGE).get_page(request.GET.get("page"))
            reach = _reach(found.meetings)
            lines = _lines(list(page), reach)
            context |= {"found": found, "page": page, "lines": lines, "reach": reach}
    return render(request, "leaderboard/head_to_head.html", context, status=status)


def _reach(meetings: list[Meeting]) -> int:
    ends = [max(-each.difference.low, each.difference.high) for each in meetings]
    return _AXIS_STEP * math.floor(max(ends, default=0) / _AXIS_STEP + 1)


def _lines(meetings: list[Meeting], reach: int) -> list[_Line]:
    results = [result for each in meetings for result in (each.first, each.second)]
    rows = {row.result.pk: row for row in rows_across_benchmarks(results)}
    lines = []
    for meeting in meetings:
        gap = meeting.difference
        positions = [round(50 + 50 * at / reach, 1) for at in (gap.low, gap.points, gap.high)]
        lines.append(_Line(meeting, [rows[meeting.first.pk], rows[meeting.second.pk]], *positions))
    return lines
