"""This module reads a result file into documents, one for each file in it.

The file may be bare, gzipped or a ZIP, and may hold JSON, JSON Lines or a table. The format is told
from the content, and never from the name.
"""

import gc
import gzip
import io
import marshal
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, Any

from validation.files.archive import Archive, check_size, foreign_format
from validation.files.folders import is_data_name
from validation.files.tables import are_units, read_table
from validation.findings import Fault
from validation.jsonstream import SEQUENCE, Hints, read_entries
from validation.limits import MIB, Limits
from validation.questionsets import bulk, field_names, hits
from validation.questionsets.bulk import BULK
from validation.text import printable, show, size

HINTS = Hints(("question_id", "query_id", "test_id", "id", "question"), "settings")
_TOTAL = re.compile(
    r"\W*(?:grand |sub ?)?(?:totals?|sum|summary|average|avg|mean|overall|accuracy|gesamt|summe)\b",
    re.I,
)
MOST_ROWS = 200_000
MOST_EMPTY_OBJECTS = 1_000  # Empty rows cost time to read and almost no bytes to send.
_MOST_EMPTY_VALUES = 500_000  # So do empty objects at any depth.
PLAIN_HEADERS = ({"id", "answer"}, {"id", "verdict"}, {"question_id", "verdict"})
HEADERS = (*PLAIN_HEADERS, {"seeker", "group", "question"})
_ID_KEYS = frozenset(("id", "question_id", "question_uid", "qa_index"))
_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = (b"PK\3\4", b"PK\5\6", b"PK\7\x08")
# A table's title may start with a bracket too.
_JSON_START = re.compile(rb'\[\s*(?:[\[\]{]|$)|\{\s*(?:["}]|$)|$')
SUPPORTED = "Send the result file itself, gzipped or in a ZIP if you like."


class Broken(Fault):
    """This is the fault of a file in a ZIP that may hold results, unlike a README or a script."""


@dataclass
class Document:
    name: str
    fields: dict[str, Any] = field(default_factory=dict)  # This is set if the file is one object.
    rows: list[Any] = field(default_factory=list)  # This is set for a list, JSON Lines or a table.
    lines: list[int] = field(default_factory=list)  # A table's rows start on these lines.

    def where(self, position: int) -> str:
        if self.lines:
            return f"{self.name}: line {self.lines[position]}"
        return f"{self.name}: row {position + 1}"

    def has_rows_with(self, *keys: str) -> bool:
        wanted = set(keys)
        return any(isinstance(row, dict) and wanted <= row.keys() for row in self.rows[:5])


def check_container(file: IO[bytes], limits: Limits) -> Archive | None:
    """Refuse a file of the wrong size or format. Return its archive if it is a ZIP."""
    check_size(file.seek(0, io.SEEK_END), limits)
    file.seek(0)
    head = file.read(512)
    file.seek(0)
    if head.startswith(_ZIP_MAGIC):
        return Archive(file, limits)
    if (found := foreign_format(head)) and not head.startswith((_GZIP_MAGIC, b"{")):
        raise Fault("format_unknown", f"The file is {found}. {SUPPORTED}")
    return None


def read_documents(
    file: IO[bytes],
    name: str,
    limits: Limits,
    is_data: Callable[[list[str]], bool] | None = None,
    keeps_ids: bool = False,
) -> tuple[list[Document], list[Fault]]:
    """Return the documents, and the faults of any files in a ZIP that could not be read.

    `is_data` recognises a table's rows by their cells, where its header is not a known one.
    With `keeps_ids`, the ids of what was retrieved stay when its text is dropped.
    """
    reader = _Reader(limits, is_data, keeps_ids)
    if not (archive := check_container(file, limits)):
        return [reader.read(Document(name), iter(lambda: file.read(MIB), b""))], []
    entries = archive.files()
    if any(entry.filename == "[Content_Types].xml" for entry in entries):
        raise Fault(
            "format_unknown", "The file is a workbook. Save its sheet as “CSV UTF-8” and send that."
        )
    archive.check_readable(entries)
    documents = []
    faults = []
    for entry in entries:
        document = Document(printable(entry.filename))
        try:
            documents.append(reader.read(document, archive.chunks(entry)))
        except Fault as fault:
            if fault.code.startswith(("limit_", "zip_")):
                raise
            is_data_file = document.rows or document.fields or is_data_name(document.name)
            if is_data_file and fault.code not in ("format_unknown", "no_questions"):
                fault = Broken(fault.code, fault.message, fault.where)
            faults.append(fault)
    return documents, faults


class _Stream(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._current = io.BytesIO()

    def read(self, count: int | None = -1) -> bytes:
        while not (block := self._current.read(count)):
            chunk = next(self._chunks, None)
            if chunk is None:
                break
            self._current = io.BytesIO(chunk)
        return block


class _Reader:
    """One reader serves all of a ZIP's files, so that the limits apply to them together."""

    def __init__(
        self, limits: Limits, is_data: Callable[[list[str]], bool] | None, keeps_ids: bool
    ) -> None:
        self._drop_bulk = hits.cut_to_ids if keeps_ids else bulk.without
        self._is_long_bulk = hits.is_long_hits if keeps_ids else bulk.is_long_bulk
        self._limits = limits
        self._is_data = is_data
        self._values = 0
        self._empty_objects = 0
        self._empty_values = 0
        self._inflated = 0
        self._kept = 0
        self._rows = 0

    def read(self, document: Document, chunks: Iterator[bytes]) -> Document:
        try:
            head, chunks = _peek(chunks)
            if head.startswith(_GZIP_MAGIC):
                head, chunks = _peek(self._gunzip(chunks))
                if head.startswith(b"ustar", 257):
                    raise Fault("format_unknown", f"The file is a gzipped tar archive. {SUPPORTED}")
            start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
            if _JSON_START.match(start):
                return self._json(document, chunks)
            return self._table(document, chunks)
        except Fault as fault:
            raise Fault(fault.code, fault.message, fault.where or document.name) from None

    def _gunzip(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        stream: Any = _Stream(chunks)
        try:
            with gzip.open(stream) as inflating:
                while chunk := inflating.read(MIB):
                    self._inflated += len(chunk)
                    if self._inflated > self._limits.inflated_bytes:
                        limit = size(self._limits.inflated_bytes)
                        raise Fault(
                            "limit_inflated",
                            f"The file inflates past the limit of {limit}. Send one run.",
                        )
                    yield chunk
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise Fault(
                "gzip_damaged",
                "The gzip file is cut off or damaged. Copy it again, or send it bare.",
            ) from None

    def _json(self, document: Document, chunks: Iterator[bytes]) -> Document:
        for key, position, value, fault in read_entries(chunks, self._limits, HINTS, sequence=True):
            # Harnesses write NaN for statistics that no score reads.
            if fault and fault.code != "json_number":
                raise fault
            if type(value) is dict and not BULK.isdisjoint(value):
                value = self._drop_bulk(value, bulk.has_bulk_name)
            is_listed_empty = position is not None and value == {}
            if is_listed_empty or (key is SEQUENCE and not value):
                self._empty_objects += 1
            if self._empty_objects > MOST_EMPTY_OBJECTS:
                raise _too_much(f"{MOST_EMPTY_OBJECTS:,} empty rows")
            length = len(marshal.dumps(value))
            if length > bulk.LONG_ROW and self._is_row(value):
                value = self._drop_bulk(value, self._is_long_bulk)
                length = len(marshal.dumps(value))
            values, empty = _count_values(value)
            self._keep(length + len(key), values)
            self._empty_values += empty
            if self._empty_values > _MOST_EMPTY_VALUES:
                raise _too_much(f"{_MOST_EMPTY_VALUES:,} empty objects")
            if key is SEQUENCE:
                if document.fields:
                    _make_first_row(document)
                document.rows.append(value)
            elif position is None:
                document.fields[key] = value
            else:
                document.fields[key].append(value)
        if not _ID_KEYS.isdisjoint(map(str.lower, document.fields)):
            _make_first_row(document)  # The file is JSON Lines with one line.
        return document

    def _is_row(self, value: Any) -> bool:
        if type(value) is not dict or not self._is_data:
            return False
        return self._is_data([text for text in value.values() if type(text) is str])

    def _table(self, document: Document, chunks: Iterator[bytes]) -> Document:
        blocks = []
        for chunk in chunks:
            self._keep(len(chunk), 0)
            blocks.append(chunk)
        try:
            text = b"".join(blocks).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise Fault(
                "table_encoding", "The file is not JSON or UTF-8 text. Save it as “CSV UTF-8”."
            ) from None
        rows = read_table(text, _is_known_header, self._limits.columns, self._is_data)
        if rows is None and text.lstrip().startswith(("[", "{")):
            return self._json(document, iter(blocks))
        if rows is None and self._is_data and "{" not in text[:1000]:  # That may be broken JSON.
            rows = read_table(text, _is_header_of_positions, self._limits.columns)
        if rows is None:
            raise _not_a_table(text)
        for line, row in rows:
            self._keep(0, len(row))
            if self._is_about_table(list(row.values()), is_first=not document.rows):
                continue
            document.rows.append(row)
            document.lines.append(line)
        if not document.rows:
            raise Fault("no_questions", "The file has a header and no rows. Export the run again.")
        return document

    def _is_about_table(self, cells: list[str], is_first: bool) -> bool:
        """Tell whether a row of a result table holds its totals or its units, and no result."""
        if not self._is_data:
            return False
        label = next(filter(None, cells), "")
        is_total = len(label) < 30 and bool(_TOTAL.match(label))
        return (is_total or (is_first and are_units(cells))) and not self._is_data(cells)

    def _keep(self, length: int, values: int) -> None:
        self._kept += length
        self._values += values
        self._rows += 1
        if self._rows > MOST_ROWS:
            raise _too_much(f"{MOST_ROWS:,} rows")
        if self._kept > self._limits.record_bytes:
            raise _too_much(f"{size(self._limits.record_bytes)} of rows")
        if self._values > self._limits.record_values:
            raise _too_much(f"{self._limits.record_values:,} values")


def _count_values(value: Any) -> tuple[int, int]:
    """Return how many values this one holds, itself included, and how many are empty objects."""
    count = 0
    empty = 0
    level = [value]
    while level:
        count += len(level)
        empty += level.count({})
        level = gc.get_referents(*level)  # This is far faster than a loop over lists and objects.
    return count, empty


def _is_header_of_positions(keys: set[str]) -> bool:
    """Rows that have only a position name no question, so their header must be known by itself."""
    has_position = any(field_names.is_question_id(key) for key in keys - {"id"})
    return has_position and any(map(field_names.is_judgment, keys))


def _is_known_header(keys: set[str]) -> bool:
    return any(header <= keys for header in HEADERS)


def _make_first_row(document: Document) -> None:
    """Turn what was read as the document's one object into its first row."""
    document.rows = [document.fields]
    document.fields = {}


def _not_a_table(text: str) -> Fault:
    if json_start := re.search(r"^[ \t]{0,20}[{\[]", text[:4096], re.M):
        before = text[: json_start.start()].strip()
        return Fault(
            "json_syntax",
            f"The file starts with {show(before)}, where its JSON is expected. "
            "Remove any title, comment or Markdown fence.",
        )
    return Fault(
        "format_unknown",
        "The file is not JSON, nor a table with a header above rows that name the release's "
        "questions. Add the header id, answer, verdict, or send the harness's own result file.",
    )


def _too_much(limit: str) -> Fault:
    return Fault(
        "limit_records",
        f"Retrieved context aside, the file is past the limit of {limit}. Send one run.",
    )


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    first = next(chunks, b"")
    return first[:4096], chain([first], chunks)
