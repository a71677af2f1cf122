"""Serve a table of the live board as LaTeX or Markdown, with the reader's filters and order."""

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.board.filters import APART, SUBMITTED, Filters
from leaderboard.board.sections import whole_sections
from leaderboard.board.selection import Selection
from leaderboard.models import Cohort
from leaderboard.pages.caching import cached_by_revision
from leaderboard.tables.building import build_table, edition_of
from leaderboard.tables.content import BoardTable
from leaderboard.tables.latex_table import as_latex
from leaderboard.tables.markdown_table import as_markdown

MOST_ROWS = 1000
_WRITERS = {"tex": as_latex, "md": as_markdown}


@cached_by_revision
def cohort_table(request: HttpRequest, benchmark: str, key: str, ending: str) -> HttpResponse:
    filters = _filters(request, benchmark, key)
    selection = Selection(benchmark, filters)
    sections = whole_sections(selection, MOST_ROWS)
    if not sections or selection.release is None:
        raise Http404("No row of this table matches the filters in the address.")
    table = build_table(selection, sections[0], edition_of(selection.release))
    filters.release = selection.release.name
    if key == APART:  # Without this, the board would choose a judge's view by itself.
        filters.judge = selection.judge or SUBMITTED
    query = urlencode(filters.model_dump(exclude_defaults=True))
    url = request.build_absolute_uri(f"{reverse('board', args=[benchmark])}?{query}")
    return table_download(table, url, f"{benchmark}-{key}", ending)


def table_download(table: BoardTable, url: str, file_stem: str, ending: str) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{file_stem}.{ending}"'}
    return HttpResponse(_WRITERS[ending](table, url), "text/plain; charset=utf-8", headers=headers)


def _filters(request: HttpRequest, benchmark: str, key: str) -> Filters:
    """Read the reader's filters. A cohort's own key says which release and judge it has."""
    filters = Filters.parse(request.GET)
    filters.cohort = key
    if key != APART:
        cohort = Cohort.objects.with_rows().filter(pk=key, release__benchmark=benchmark).first()
        if cohort is None:
            raise Http404("No cohort has this address. It may have been joined with another.")
        filters.release = filters.release or cohort.release.name
        filters.judge = ""
    return filters
