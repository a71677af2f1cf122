"""Read published rows from a CSV or JSON file, with an error for each line that needs fixing."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from leaderboard.imports.row_form import PublishedRow, PublishedRowForm
from leaderboard.models import Trust
from validation.benchmark import Benchmark
from validation.files.tables import column_key, read_table
from validation.findings import Fault
from validation.text import show

MOST_BYTES = 1 << 20
MOST_ROWS = 1000
_NEXT_VALUE = re.compile(r"[^\s,\[\]]")
_SCORED_HERE = (Trust.VALIDATED, Trust.REJUDGED, Trust.VERIFIED)

Cells = dict[str, Any]  # by column


@dataclass
class ImportFile:
    rows: list[tuple[int, PublishedRow]] = field(default_factory=list)  # each with its line
    errors: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # columns
    skipped: int = 0  # rows of the site's own export that were scored here


def columns(benchmark: Benchmark) -> list[str]:
    return list(PublishedRowForm(benchmark).fields)


def read_import(benchmark: Benchmark, text: str) -> ImportFile:
    read_rows = _json_rows if text.lstrip().startswith(("[", "{")) else _csv_rows
    try:
        return check_rows(benchmark, read_rows(text))
    except Fault as fault:
        return ImportFile(errors=[fault.message])


def check_rows(benchmark: Benchmark, rows: Iterable[tuple[int, Cells]]) -> ImportFile:
    """Check rows that come with their line numbers, and collect the valid ones and the errors."""
    file = ImportFile()
    ignored: dict[str, None] = {}
    for count, (line, cells) in enumerate(rows, 1):
        if _was_scored_here(cells):
            file.skipped += 1
            continue
        if count - file.skipped > MOST_ROWS:
            error = f"The file has more than the limit of {MOST_ROWS:,} rows. Import it in pieces."
            return ImportFile(errors=[error])
        form = PublishedRowForm(benchmark, cells)
        ignored |= {column: None for column in cells if column not in form.fields}
        if form.is_valid():
            file.rows.append((line, form.row()))
        file.errors += [f"Line {line}: {message}." for message in form.messages()]
    if not file.rows and not file.errors:
        only_skipped = "Every row of the file was scored here, so it has no published figures."
        file.errors.append(only_skipped if file.skipped else "The file has no rows.")
    file.ignored = list(ignored)
    return file


def _was_scored_here(cells: Cells) -> bool:
    """Return whether this row of the site's own `results.csv`, which has ids, was an upload."""
    return "id" in cells and str(cells.get("trust")).strip().lower() in _SCORED_HERE


def _csv_rows(text: str) -> Iterator[tuple[int, Cells]]:
    rows = read_table(text, lambda keys: {"memory", "harness"} <= keys)
    if rows is None:
        message = "No line near the top has the column names memory and harness. Add a header."
        raise Fault("table_header", message)
    return rows


def _json_rows(text: str) -> Iterator[tuple[int, Cells]]:
    """Yield each row and its line, from a JSON list or from one object after another."""
    decoder = json.JSONDecoder()
    end = 0
    line = 1
    while found := _NEXT_VALUE.search(text, end):
        start = found.start()
        line += text.count("\n", end, start)
        try:
            row, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", line)
            raise Fault("json_syntax", f"Line {line}: the JSON cannot be read.") from None
        if not isinstance(row, dict):
            message = f"Line {line}: found {show(row)}; an object for each result is expected."
            raise Fault("wrong_type", message)
        yield line, {column_key(key): value for key, value in row.items()}
        line += text.count("\n", start, end)
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        message = f"Line {line}: the list is not closed, so the file may have been cut off."
        raise Fault("json_cut_off", message)
