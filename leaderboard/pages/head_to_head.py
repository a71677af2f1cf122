"""Show two memory systems against each other, as a forest plot with a line for each cohort."""

from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.head_to_head import Meeting, head_to_head
from leaderboard.cohorts.ranking import Row, rows_across_benchmarks
from leaderboard.models import Result
from leaderboard.pages.caching import cached_by_revision
from leaderboard.refusals import Refusal
from validation.comparison.page import plot_line, plot_reach

_COHORTS_PER_PAGE = 25


class _Line(NamedTuple):
    meeting: Meeting
    rows: list[Row]
    plot: str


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
            reach = plot_reach(meeting.difference for meeting in found.meetings)
            lines = _lines(list(page), reach)
            context |= {"found": found, "page": page, "lines": lines, "reach": reach}
    return render(request, "leaderboard/head_to_head.html", context, status=status)


def _lines(meetings: list[Meeting], reach: int) -> list[_Line]:
    keys = [result.pk for each in meetings for result in (each.first, each.second)]
    results = Result.objects.filter(pk__in=keys).for_display().select_related("cohort__release")
    rows = {row.result.pk: row for row in rows_across_benchmarks(list(results))}
    lines = []
    for meeting in meetings:
        both = [rows[meeting.first.pk], rows[meeting.second.pk]]
        lines.append(_Line(meeting, both, plot_line(meeting.difference, reach)))
    return lines
