"""Serve a snapshot's permanent page, and its tables as LaTeX and Markdown."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.sections import ROWS_PER_PAGE
from leaderboard.pages.caching import cached_by_revision
from leaderboard.pages.citation import cite_snapshot_in_bibtex
from leaderboard.pages.tables import table_download
from leaderboard.tables.content import BoardTable, Column, TableRow
from leaderboard.tables.notes import listed_notes
from leaderboard.tables.reading import snapshot_or_404, tables_of

_COLUMNS_PER_PANEL = 9  # A table with more columns continues below, so that it fits a laptop.


@cached_by_revision
def snapshot_page(request: HttpRequest, benchmark: str, slug: str) -> HttpResponse:
    snapshot = snapshot_or_404(benchmark, slug)
    key = request.GET.get("cohort", "")
    tables = tables_of(snapshot, key)
    url = request.build_absolute_uri(snapshot.get_absolute_url())
    sections = []
    for table in tables:
        rows = table.rows if key else table.rows[:ROWS_PER_PAGE]
        panels = _panels(table, rows)
        notes = listed_notes(table, rows)
        sections.append({"table": table, "rows": rows, "panels": panels, "notes": notes})
    context = {
        "snapshot": snapshot,
        "edition": tables[0].edition,
        "sections": sections,
        "is_one_table": bool(key),
        "has_site_judge": any(table.site_judge for table in tables),
        "bibtex": cite_snapshot_in_bibtex(snapshot, tables[0].edition, url),
    }
    return render(request, "leaderboard/snapshot.html", context)


def _panels(table: BoardTable, rows: list[TableRow]) -> list[tuple[list[Column], list[TableRow]]]:
    """Split the columns into panels. A later panel has only the rows with a figure in it."""
    panels = []
    for start in range(0, len(table.columns), _COLUMNS_PER_PANEL):
        columns = table.columns[start : start + _COLUMNS_PER_PANEL]
        filled = [row for row in rows if any(row.figures.get(each.key) for each in columns)]
        panels.append((columns, filled if start else rows))
    return panels


@cached_by_revision
def snapshot_table(
    request: HttpRequest, benchmark: str, slug: str, key: str, ending: str
) -> HttpResponse:
    snapshot = snapshot_or_404(benchmark, slug)
    [table] = tables_of(snapshot, key)
    url = request.build_absolute_uri(snapshot.get_absolute_url())
    return table_download(table, url, f"{benchmark}-{snapshot.slug}-{key}", ending)
