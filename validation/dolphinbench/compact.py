"""This module rewrites a run in the compact form, and back. It streams, with its tables on disk."""

import hashlib
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO, Any

from pydantic_core import PydanticSerializationError, to_json

from validation.dolphinbench.conversation import REFERENCES
from validation.dolphinbench.layout import FILES, RunArchive, RunSource
from validation.dolphinbench.shapes import is_count
from validation.dolphinbench.tables import TABLES
from validation.files.deflating import open_deflated
from validation.findings import Fault
from validation.jsonstream import Entry
from validation.limits import Limits
from validation.text import show

RECORD_LISTS = ("sessions", "tests")
Rewrite = Callable[[dict[str, Any]], dict[str, Any]]  # It rewrites one message.

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def _dumps(value: Any) -> bytes:
    try:
        return to_json(value)  # This is several times as quick as the json module.
    except PydanticSerializationError:
        # Half a surrogate pair has no UTF-8; its backslash form is exactly its JSON escape.
        return _ENCODER.encode(value).encode("utf-8", "backslashreplace")


class _Table:
    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._spans: list[tuple[int, int]] = []
        self._positions: dict[bytes, int] = {}
        self._recent: dict[int, tuple[Any, int]] = {}
        self.value = lru_cache(4)(lambda position: json.loads(self.text(position)))

    def __len__(self) -> int:
        return len(self._spans)

    def append(self, text: bytes) -> None:
        self._spans.append((self._spool.seek(0, 2), len(text)))
        self._spool.write(text)

    def text(self, position: int) -> bytes:
        start, length = self._spans[position]
        self._spool.seek(start)
        return self._spool.read(length)

    def position_of(self, value: Any) -> int:
        """Return the value's position in the table, adding the value if it is new."""
        # Repeated settings come as one object, which saves dumping them again.
        if id(value) not in self._recent:
            text = _dumps(value)
            position = self._positions.setdefault(hashlib.sha256(text).digest(), len(self))
            if position == len(self):
                self.append(text)
            if type(value) is str:
                return position
            if len(self._recent) == 4:
                self._recent.clear()
            # Holding the value keeps its id from being reused.
            self._recent[id(value)] = (value, position)
        return self._recent[id(value)][1]


def compact(
    source: IO[bytes], target: IO[bytes], limits: Limits, progress: Callable[[float], None]
) -> None:
    """Write the run in the compact form. Raise `Fault` if it is unreadable or compact already."""
    write_run(RunArchive(source, limits, progress), target, compacted=True)


def write_run(archive: RunSource, target: IO[bytes], compacted: bool) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as packed:
        for name in FILES:
            with (
                _tables() as tables,
                _entries(archive, name) as entries,
                open_deflated(packed, name) as out,
            ):
                rewrite = _shrinker(tables) if compacted else lambda message: message
                _write_members(out, _not_compact(entries), rewrite, tables)


def expand(
    source: IO[bytes], target: IO[bytes], limits: Limits, progress: Callable[[float], None]
) -> None:
    """Write the run at full size. Raise `Fault` if it is unreadable or has a bad reference."""
    archive = RunArchive(source, limits, progress)
    # Deflating gigabytes is most of the time here, and size is not the point of this direction.
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name in FILES:
            with _tables() as tables:
                with _entries(archive, name, with_progress=False) as entries:
                    for entry in entries:
                        if entry.key in TABLES and entry.position is not None:
                            tables[TABLES[entry.key]].append(_dumps(entry.value))
                with (
                    _entries(archive, name) as entries,
                    packed.open(name, "w", force_zip64=True) as out,
                ):
                    others = (entry for entry in entries if entry.key not in TABLES)
                    _write_members(out, others, _filler(tables), {})


@contextmanager
def _tables() -> Iterator[dict[str, _Table]]:
    with tempfile.TemporaryFile() as spool:
        yield {reference: _Table(spool) for reference in REFERENCES}


@contextmanager
def _entries(
    archive: RunSource, name: str, with_progress: bool = True
) -> Iterator[Iterator[Entry]]:
    def sound(entry: Entry) -> Entry:
        if entry.fault:
            raise entry.fault
        return entry

    try:
        with archive.entries(name, with_progress) as entries:
            yield map(sound, entries)
    except Fault as fault:
        raise Fault(fault.code, fault.message, fault.where or name) from None


def _already_compact(key: str) -> Fault:
    return Fault(
        "already_compact", f"The run has {key}, so it is compact already. Submit it as it is."
    )


def _not_compact(entries: Iterator[Entry]) -> Iterator[Entry]:
    for entry in entries:
        if entry.key in TABLES:
            raise _already_compact(entry.key)
        yield entry


def _swap(message: dict[str, Any], old: str, new: str, value: Any) -> dict[str, Any]:
    """Return the message with the new key in the old one's place."""
    return dict((new, value) if key == old else (key, kept) for key, kept in message.items())


def _shrinker(tables: dict[str, _Table]) -> Rewrite:
    def shrink(message: dict[str, Any]) -> dict[str, Any]:
        for reference, (role, key) in REFERENCES.items():
            if reference in message:
                raise _already_compact(reference)
            kind = dict if key == "settings" else str
            if message.get("role") == role and type(message.get(key)) is kind:
                return _swap(message, key, reference, tables[reference].position_of(message[key]))
        return message

    return shrink


def _filler(tables: dict[str, _Table]) -> Rewrite:
    def fill(message: dict[str, Any]) -> dict[str, Any]:
        for reference, (role, key) in REFERENCES.items():
            if reference in message:
                position = message[reference]
                table = tables[reference]
                is_in_place = message.get("role") == role and key not in message
                if not (is_in_place and is_count(position) and position < len(table)):
                    raise Fault(
                        "bad_reference",
                        f"A message has {reference} {show(position)}, which is out of place or "
                        "past its table. memboard check names the record.",
                    )
                message = _swap(message, reference, key, table.value(position))
        return message

    return fill


def _write_members(
    out: IO[bytes], entries: Iterator[Entry], rewrite: Rewrite, tables: dict[str, _Table]
) -> None:
    out.write(b"{")
    separator = b""
    list_end = b""  # This closes the previous member, if that was a list.
    for key, position, value, _ in entries:
        if position is None:
            out.write(list_end + separator + _dumps(key) + b":")
            separator = b","
            if value == []:  # The list's elements follow as entries.
                out.write(b"[")
                list_end = b"]"
            else:
                out.write(_dumps(value))
                list_end = b""
        else:
            element = _rewritten(value, rewrite) if key in RECORD_LISTS else value
            _write_element(out, position, _dumps(element))
    out.write(list_end)
    for key, reference in TABLES.items():
        if table := tables.get(reference):
            out.write(b"," + _dumps(key) + b":[")
            for position in range(len(table)):
                _write_element(out, position, table.text(position))
            out.write(b"]")
    out.write(b"}")


def _write_element(out: IO[bytes], position: int, text: bytes) -> None:
    out.write(b"," + text if position else text)


def _rewritten(record: Any, rewrite: Rewrite) -> Any:
    if type(record) is not dict or type(record.get("messages")) is not list:
        return record
    messages = [
        rewrite(message) if type(message) is dict else message for message in record["messages"]
    ]
    return {**record, "messages": messages}
