"""Stream a CSV that has a line for each question and a column for each result."""

import csv
import io
from collections.abc import Iterator

from django.http import Http404, StreamingHttpResponse

from leaderboard.board.selection import Selection
from leaderboard.models.outcomes import NOT_ASKED
from leaderboard.questions.table import OutcomeTable
from validation.spreadsheets import inert

LINES_AT_ONCE = 32


def outcomes_csv(selection: Selection, with_names: bool = False) -> StreamingHttpResponse:
    """Read the database before sending a byte, so that a slow client holds no connection."""
    release = selection.release_with_questions()
    if release is None:
        raise Http404("This release is not installed here, so no result has outcomes on it.")
    table = OutcomeTable(release, selection.results())
    table.arrange(list(selection.in_cohort_order().values_list("pk", flat=True)))
    keys = list(release.questions.values_list("key", flat=True))
    names = _names(selection) if with_names else {}
    headings = [inert(names[key]) if key in names else key for key in table.result_ids]
    return StreamingHttpResponse(
        _pieces(table, keys, headings),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{release.benchmark}-outcomes.csv"'},
    )


def _names(selection: Selection) -> dict[str, str]:
    """Name each result by its run. The id follows, since two runs may have the same name."""
    results = selection.results().for_display()
    return {result.pk: f"{result} [{result.pk}]" for result in results}


def _pieces(table: OutcomeTable, keys: list[str], headings: list[object]) -> Iterator[str]:
    yield _quoted(["id", *headings]) + "\r\n"
    written = {ord(cell): f",{score:g}" for cell, score in table.scores.items()}
    written[ord(NOT_ASKED)] = ","
    for start in range(0, len(keys), LINES_AT_ONCE):
        yield "".join(
            f"{_quoted([inert(key)])}{table.cells(position).translate(written)}\r\n"
            for position, key in enumerate(keys[start : start + LINES_AT_ONCE], start)
        )


def _quoted(cells: list[object]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL, lineterminator="").writerow(cells)
    return line.getvalue()
