"""This module reads tables as people save them.

They may have any usual separator, a title above the header, empty rows and headings in any case.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from validation.findings import Fault, too_wide
from validation.limits import Limits
from validation.text import listing, show

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # The header is looked for in this many rows.
# These two limits are for one row, its quoted text included.
_MOST_SEPARATORS = 100_000
_MOST_LINES = 100_000
_MOST_EMPTY_ROWS = 1 << 20  # A whole sheet of a spreadsheet has this many rows.
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_UNIT = re.compile(
    r"\W*|[(\[].*[)\]]|\S+ ?/ ?\S+|units?|id|text|str(?:ing)?|bool(?:ean)?|int(?:eger)?|float"
    r"|number|count|label|points?|percent|tokens?|chars?|usd|eur|ms|s|secs?|seconds|min|h",
    re.I,
)
csv.field_size_limit(1 << 26)


def column_key(heading: str) -> str:
    return re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")


def read_table(
    text: str,
    is_header: Callable[[set[str]], bool],
    most_columns: int = Limits.columns,
    is_data: Callable[[list[str]], bool] | None = None,
) -> Iterator[tuple[int, dict[str, str]]] | None:
    """Return each row's line number and its cells by column key, or None if there is no header.

    If no early row satisfies `is_header`, the header is the row above the first whose cells satisfy
    `is_data`, or above the row of units that lies between them.
    """
    for separator in SEPARATORS:
        records = _Records(text, separator, most_columns)
        for cells in records.early():
            if is_header(set(map(column_key, cells))):
                return records.rows(cells)
    if is_data is None:
        return None
    for separator in SEPARATORS:
        early = _Records(text, separator, most_columns).early()
        position = next((at for at, cells in enumerate(early) if is_data(cells)), 0)
        if position:
            records = _Records(text, separator, most_columns)
            *above, header = islice(records.early(), position)
            if above and len(above[-1]) >= len(header) and are_units(header):
                header = above[-1]
            if len(header) > 1:
                return records.rows(header)
    return None


def are_units(cells: Iterable[str]) -> bool:
    """Tell whether a row only says what its columns hold, as in "(text)", "0/1", "ms" or "-"."""
    return all(_UNIT.fullmatch(cell.strip()[:40]) for cell in cells)


class _Records:
    """This class reads a table's rows with one separator."""

    def __init__(self, text: str, separator: str, most_columns: int) -> None:
        self._separator = separator
        self._most_columns = most_columns
        self._lines: list[str] = []  # These are the lines of the row being read.
        self._separators = 0  # Those lines have this many separators.
        self._has_ended = False
        self._reader = csv.reader(self._feed(text), delimiter=separator, skipinitialspace=True)

    def early(self) -> Iterator[list[str]]:
        """Yield the rows that could be the header."""
        with suppress(csv.Error):
            for _ in range(HEADER_WITHIN):
                if any(cells := self._next() or []):
                    yield cells

    def rows(self, header: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
        keys = self._keys(header)
        empty_rows = 0
        while True:
            line = self._reader.line_num + 1
            try:
                row = self._next()
            except csv.Error as error:
                raise Fault(
                    "table_row", f"Line {line} cannot be read: {error}. Save the file as CSV again."
                ) from None
            if row is None:
                return
            if len(self._lines) > 1 or self._has_ended:
                self._check_quotes(line)
            cells = [cell.strip() for cell in row]
            if any(cells[len(keys) :]):
                message = f"Line {line} has {len(cells)} cells where the header has {len(keys)}."
                raise Fault(
                    "table_row", f"{message} Put quotes around text that holds the separator."
                )
            # A header repeats where files were joined. A fence closes a table from Markdown.
            if "".join(cells).strip("`") and not _is_header_again(cells, keys):
                yield line, {key: cell for key, cell in zip(keys, cells, strict=False) if key}
            else:
                empty_rows += 1
                if empty_rows > _MOST_EMPTY_ROWS:
                    message = f"The table is past the limit of {_MOST_EMPTY_ROWS:,} empty rows."
                    raise Fault("limit_records", f"{message} Remove them.")

    def _keys(self, header: list[str]) -> list[str]:
        keys = list(map(column_key, header))
        if sum(map(bool, keys)) > self._most_columns:
            raise self._too_wide()
        if repeated := sorted(key for key, count in Counter(keys).items() if key and count > 1):
            raise Fault(
                "table_header",
                f"The header has {listing(repeated)} twice. Keep one column of each name.",
            )
        return keys

    def _check_quotes(self, line: int) -> None:
        """Raise `Fault` if the row has an unclosed quote, which takes in the lines after it."""
        lines = [re.sub(rf'" +(?=[{self._separator}\r\n]|$)', '"', one) for one in self._lines]
        try:
            next(csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True))
        except csv.Error:
            raise Fault(
                "table_row",
                f"Line {line} opens a quote that is not closed at the end of its cell. "
                'Close it, and write a quote inside a cell twice ("").',
            ) from None

    def _next(self) -> list[str] | None:
        self._lines = []
        self._separators = 0
        return next(self._reader, None)

    def _feed(self, text: str) -> Iterator[str]:
        for match in _LINE.finditer(text):
            line = match[0]
            # The csv module builds a whole row before its width can be seen.
            self._separators += line.count(self._separator)
            if self._separators > max(_MOST_SEPARATORS, self._most_columns):
                raise self._too_wide()
            self._lines.append(line)
            if len(self._lines) > _MOST_LINES:
                raise csv.Error(f"it opens a quote that runs on for {_MOST_LINES:,} lines")
            yield line
        self._has_ended = True

    def _too_wide(self) -> Fault:
        return too_wide(f"{self._most_columns:,} columns", "The table")


def _is_header_again(cells: list[str], keys: list[str]) -> bool:
    if len(cells) != len(keys):
        return False
    return all(column_key(cell) == key for cell, key in zip(cells, keys, strict=True))


def read_number(text: str) -> float:
    """Read a number with either decimal mark, and perhaps a unit. Raise ValueError if unclear."""
    digits = re.sub(r"[\s'’$%]|usd", "", text.casefold())
    if re.fullmatch(r"\+?[1-9]\d{0,2},\d{3}", digits):
        raise ValueError(
            f"{show(text)} could have a decimal comma or a thousands separator; "
            "write it without a comma"
        )
    if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", digits) and not digits.startswith("0"):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"(\d{1,3}(\.\d{3})+|\d*),\d+(e[+-]?\d+)?", digits):
        digits = digits.replace(".", "").replace(",", ".")
    if (
        not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", digits, re.ASCII)
        or len(digits) > 40
    ):
        raise ValueError(f"{show(text)} is not a number")
    return float(digits)
