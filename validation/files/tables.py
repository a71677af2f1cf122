"""Tables as people save them.

They may have any usual separator, a title above the header, empty rows and headings in any case.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from validation.findings import Fault
from validation.text import listing, show

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows
csv.field_size_limit(1 << 26)


def column_key(heading: str) -> str:
    return re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")


def read_table(
    text: str, is_header: Callable[[set[str]], bool]
) -> Iterator[tuple[int, dict[str, str]]] | None:
    """Each row, by column key, with its line number. None if no early row is a header."""
    for separator in SEPARATORS:
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )
        with suppress(csv.Error):
            for row in islice(reader, HEADER_WITHIN):
                keys = list(map(column_key, row))
                if keys and is_header(set(keys)):
                    return _rows(reader, keys)
    return None


def _rows(reader: Any, keys: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    if repeated := sorted({key for key in keys if key and keys.count(key) > 1}):
        raise Fault(
            "table_header",
            f"The header has {listing(repeated)} twice. Keep one column of each name.",
        )
    line = reader.line_num + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells[len(keys) :]):
                message = f"Line {line} has {len(cells)} cells where the header has {len(keys)}."
                raise Fault(
                    "table_row", f"{message} Put quotes around text that holds the separator."
                )
            # A header repeats where files were joined. A fence closes a table from Markdown.
            if "".join(cells).strip("`") and list(map(column_key, cells)) != keys:
                yield line, {key: cell for key, cell in zip(keys, cells, strict=False) if key}
            line = reader.line_num + 1
    except csv.Error as error:
        raise Fault(
            "table_row", f"Line {line} cannot be read: {error}. Save the file as CSV again."
        ) from None


def read_number(text: str) -> float:
    """A number with either decimal mark, and perhaps a unit. A ValueError says what is unclear."""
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
