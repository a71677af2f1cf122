"""Serve a benchmark's board, and its table of memory systems by cohort."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.charts import cohort_charts
from leaderboard.board.filter_boxes import filter_boxes
from leaderboard.board.filters import Filters
from leaderboard.board.matrix import build_matrix
from leaderboard.board.sections import build_board
from leaderboard.board.selection import Selection
from leaderboard.models import TRUST_MEANINGS, Cohort, Release, Snapshot
from leaderboard.pages.caching import cached_by_revision
from leaderboard.releases.corrections import predecessors_of


def frame_of(selection: Selection) -> dict[str, object]:
    """Return the context for the heading and the notices that all of a board's pages have."""
    return {
        "benchmark": selection.benchmark,
        "query": selection.query,
        "release": selection.release,
        "releases": selection.releases,
        "selection": selection,
        "trusts": TRUST_MEANINGS,
    }


@cached_by_revision
def board(request: HttpRequest, benchmark: str) -> HttpResponse:
    return board_page(request, benchmark)


def board_page(request: HttpRequest, benchmark: str, is_home: bool = False) -> HttpResponse:
    selection = Selection(benchmark, Filters.parse(request.GET), prefers_site_judge=True)
    shown = build_board(selection, request.GET.get("page"))
    sections = shown.sections
    metrics = dict.fromkeys(metric for section in sections for metric in section.metrics)
    snapshots = Snapshot.objects.filter(benchmark=benchmark)
    context = {
        **frame_of(selection),
        "tab": "board",
        "is_home": is_home,
        "predecessors": selection.release
        and predecessors_of(selection.release, selection.releases),
        "boxes": filter_boxes(selection),
        "board": shown,
        "charts": cohort_charts(selection, sections[0]) if sections else [],
        "defined_metrics": [metric for metric in metrics if metric.meaning],
        "memories": sorted({row.run.memory for section in sections for row in section.rows}),
        "snapshots": snapshots.select_related("release").defer("tables"),
        "other_boards": [] if sections else _other_boards(selection),
    }
    return render(request, "leaderboard/board.html", context)


def _other_boards(selection: Selection) -> list[Release]:
    """Return the other releases that have results, to suggest on an empty board.

    A benchmark that has a real release never suggests a synthetic one.
    """
    others = [each for each in selection.releases if each != selection.release]
    boards = Cohort.objects.with_rows().filter(release__in=others).values("release")
    is_synthetic = all(each.is_synthetic for each in selection.releases)
    return list(Release.objects.filter(pk__in=boards, is_synthetic=is_synthetic))


@cached_by_revision
def matrix(request: HttpRequest, benchmark: str) -> HttpResponse:
    selection = Selection(benchmark, Filters.parse(request.GET), prefers_site_judge=True)
    context = {
        **frame_of(selection),
        "tab": "matrix",
        "boxes": filter_boxes(selection),
        "matrix": build_matrix(selection, request.GET.get("page")),
    }
    return render(request, "leaderboard/matrix.html", context)
