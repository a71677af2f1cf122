"""This module walks the top level of a JSON object that arrives in chunks."""

import codecs
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count
from typing import Any, NamedTuple

from validation.findings import Fault
from validation.jsonstream import plain
from validation.jsonstream.quick import parse_fast
from validation.jsonstream.scanner import Scanner
from validation.jsonstream.shortcuts import Guesser, Hints, Repeats
from validation.limits import MIB, Limits
from validation.text import printable, show, size

_SPACE = re.compile(rb"[ \t\r\n]*")
LONGEST_GUESS = 2 * MIB
LONGEST_BLOCK = 64 * 1024
BRIDGE = 256 * 1024
# Past this the plain parser is used: it needs less memory, and raises where the quick one would
# abort the process.
LONGEST_QUICK = 8 * MIB
SEQUENCE = "\0sequence"  # Compare it with `is`, since a member's key could equal it.


class Entry(NamedTuple):
    """An entry is a member of the object. A list comes empty, and then an entry per element.

    With a `fault`, the value broke a JSON rule and is a lenient reading of it, or None. Values may
    share objects, and must not be changed in place.
    """

    key: str
    position: int | None
    value: Any
    fault: Fault | None = None


def read_entries(
    chunks: Iterator[bytes], limits: Limits, hints: Hints, sequence: bool = False
) -> Iterator[Entry]:
    """Yield the object's entries. Raise `Fault` when the rest of the text cannot be read.

    With `sequence`, the text may also be a list, or the object may be followed by more values, as
    in JSON Lines. Each of those comes whole, under the key `SEQUENCE`.
    """
    reader = _Reader(_as_utf8(chunks), limits, Guesser(hints))
    return reader.sequence() if sequence else reader.document()


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yield the chunks as UTF-8, from any encoding that `json.loads` takes."""
    head = b""
    while len(head) < 4 and (chunk := next(chunks, None)) is not None:
        head += chunk
    encoding = json.detect_encoding(head)
    if encoding.startswith("utf-8"):
        yield head.removeprefix(codecs.BOM_UTF8)
        yield from chunks
        return
    try:
        for text in codecs.iterdecode(chain([head], chunks), encoding, "surrogatepass"):
            yield text.encode("utf-8", "surrogatepass")
    except UnicodeError:
        raise Fault(
            "json_encoding", f"The file starts as {encoding} but is not. Save it as UTF-8."
        ) from None


class _Reader:
    def __init__(self, chunks: Iterator[bytes], limits: Limits, guesser: Guesser) -> None:
        self._chunks = chunks
        self._limits = limits
        self._guesser = guesser
        self._buffer = b""
        self._at = 0
        self._bridged = b""  # This is the next chunk, while the buffer ends with its start.
        self._dropped = 0  # This many bytes of the file come before the buffer.
        # A failed guess is not tried again on the same bytes, which keeps the time linear.
        self._guess_from = 0
        self._inside = "the top level"
        # A value takes at least two bytes, so a record this short is within both limits.
        self._longest_guess = min(LONGEST_GUESS, limits.record_bytes, limits.record_values)

    def document(self) -> Iterator[Entry]:
        yield from self._members()
        self._expect_end()

    def sequence(self) -> Iterator[Entry]:
        if self._peek() == b"[":
            yield from self._short_list() or self._long_list()
            self._expect_end()
            return
        yield from self._members()
        for position in count(1):
            self._inside = f"row {position + 1}"
            if not self._peek():
                return
            yield Entry(SEQUENCE, position, *(self._line() or self._value(0)))

    def _short_list(self) -> list[Entry]:
        """Return the list's entries if it fills the rest of the buffer, and otherwise none."""
        end = len(self._buffer)
        if end > self._longest_guess or not self._buffer[-20:].rstrip().endswith(b"]"):
            return []
        try:
            rows = self._guesser.parse(self._buffer, self._at, end, [], self._limits.nesting)
        except ValueError:
            return []
        if rows:
            self._at = end
        return [Entry(SEQUENCE, position, row) for position, row in enumerate(rows)]

    def _long_list(self) -> Iterator[Entry]:
        self._at += 1
        for position in self._elements(b"]"):
            self._inside = f"row {position + 1}"
            yield Entry(SEQUENCE, position, *(self._guess(1) or self._value(1)))

    def _expect_end(self) -> None:
        self._inside = "the top level"
        if self._peek():
            raise self._unexpected("the end of the file")

    def _members(self) -> Iterator[Entry]:
        seen = set()
        self._expect(b"{", "one JSON object")
        for _ in self._elements(b"}"):
            self._inside = "the top level"
            if self._peek() != b'"':
                raise self._unexpected("a key in double quotes")
            key, _ = self._value(1)
            self._expect(b":", "a colon")
            # A key may be huge, so only its hash is kept.
            digest = hashlib.sha256(key.encode("utf-8", "surrogatepass")).digest()
            repeated = plain.repeated_key(key) if digest in seen else None
            seen.add(digest)
            self._inside = name = printable(key, 40)
            if self._peek() != b"[":
                value, fault = self._value(1)
                yield Entry(key, None, value, repeated or fault)
                continue
            self._at += 1
            yield Entry(key, None, [], repeated)
            for position in self._elements(b"]"):
                self._inside = f"{name}[{position}]"
                yield Entry(key, position, *(self._guess(2) or self._value(2)))

    def _elements(self, closer: bytes) -> Iterator[int]:
        """Yield at each element of the container just opened, and step over its commas and end."""
        position = 0
        while self._peek() != closer:
            if position:
                self._expect(b",", f"a comma or {closer.decode()}")
            yield position
            position += 1
        self._at += 1

    def _refill(self) -> bool:
        """Add bytes after the cursor, and return whether there were any.

        A value that spans two chunks is read from a bridge between them, so neither is copied.
        """
        bridged = self._bridged
        self._bridged = b""
        left = len(self._buffer) - self._at
        if bridged and left <= BRIDGE:
            self._dropped += len(self._buffer) - BRIDGE
            self._buffer = bridged
            self._at = BRIDGE - left
            return True
        chunk = bridged[BRIDGE:] or next(filter(None, self._chunks), b"")
        if left and not bridged and len(chunk) > 2 * BRIDGE:
            self._bridged = chunk
            chunk = chunk[:BRIDGE]
        self._dropped += self._at
        self._buffer = self._buffer[self._at :] + chunk
        self._at = 0
        return bool(chunk)

    def _peek(self) -> bytes:
        """Return the next byte that is not white space, or no byte at the end of the file."""
        byte = self._buffer[self._at : self._at + 1]
        if byte > b" ":
            return byte
        start = self._dropped + self._at
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if self._dropped + self._at - start > self._limits.record_bytes:
                raise Fault(
                    "limit_gap",
                    f"White space near {self._inside} runs past the limit of "
                    f"{size(self._limits.record_bytes)}. Remove it.",
                )
            if self._at < len(self._buffer) or not self._refill():
                return self._buffer[self._at : self._at + 1]

    def _expect(self, byte: bytes, expected: str) -> None:
        if self._peek() != byte:
            raise self._unexpected(expected)
        self._at += 1

    def _line(self) -> tuple[Any, None] | None:
        """Return the value at the cursor if it fills the rest of its line, or else None."""
        stop = self._at + self._longest_guess
        if self._dropped + self._at < self._guess_from:
            return None
        if (end := self._buffer.find(b"\n", self._at, stop)) < 0:
            self._guess_from = self._dropped + min(len(self._buffer), stop)
            return None
        return self._confirm(end, [], 0)

    def _guess(self, depth: int) -> tuple[Any, None] | None:
        if self._peek() != b"{" or self._dropped + self._at < self._guess_from:
            return None
        longest = self._longest_guess
        while not (found := self._guesser.locate(self._buffer, self._at, self._at + longest)):
            if len(self._buffer) - self._at >= longest or not self._refill():
                self._guess_from = self._dropped + min(len(self._buffer), self._at + longest)
                return None
        return self._confirm(*found, depth)

    def _confirm(self, end: int, repeats: Repeats, depth: int) -> tuple[Any, None] | None:
        try:
            record = self._guesser.parse(
                self._buffer, self._at, end, repeats, self._limits.nesting - depth
            )
        except ValueError:
            self._guess_from = self._dropped + end
            return None
        self._at = end
        return record, None

    def _value(self, depth: int) -> tuple[Any, Fault | None]:
        """Read the value at the cursor without guessing. It lies inside `depth` containers."""
        if self._peek() in b",]}":
            raise self._unexpected("a value")
        start = self._dropped + self._at
        data = self._cut(depth)
        with suppress(ValueError, Fault):
            if len(data) <= LONGEST_QUICK:
                value = parse_fast(data)
                plain.depth_of(value)
                return value, None
        text = self._decode(data, start)
        del data
        try:
            try:
                return plain.loads(text, self._limits.nesting), None
            except Fault as fault:
                return json.loads(text, parse_int=lambda digits: int(digits[:4000])), fault
        except json.JSONDecodeError as error:
            raise self._syntax(error, start) from None

    def _cut(self, depth: int) -> bytes:
        """Step over the value at the cursor, and return its bytes."""
        scanner = Scanner()
        blocks: list[bytes] = []
        step = 256
        start = self._dropped + self._at
        while True:
            if self._at == len(self._buffer) and not self._refill():
                raise self._earlier_syntax_error(blocks, start) or self._unexpected(
                    "the rest of the value"
                )
            block = self._buffer[self._at : self._at + step]
            end = scanner.feed(block)
            blocks.append(block[:end])
            self._at += len(blocks[-1])
            if fault := self._past_limit(scanner, depth, self._dropped + self._at - start):
                raise self._earlier_syntax_error(blocks, start) or fault
            if end is not None:
                return b"".join(blocks)
            step = min(step * 4, LONGEST_BLOCK)

    def _past_limit(self, scanner: Scanner, depth: int, length: int) -> Fault | None:
        limits = self._limits
        if scanner.deepest + depth > limits.nesting:
            fault = plain.too_deep(limits.nesting)
            return Fault(fault.code, f"In {self._inside}: {fault.message}")
        if length > limits.record_bytes:
            limit = size(limits.record_bytes)
        elif scanner.values > limits.record_values:
            limit = f"{limits.record_values:,} values"
        else:
            return None
        message = f"The value at {self._inside} is past the limit of {limit} for one record."
        return Fault("limit_record", f"{message} Look for a runaway tool result in it.")

    def _earlier_syntax_error(self, blocks: list[bytes], start: int) -> Fault | None:
        """Return the syntax error, such as a lost quote, that made a value seem endless, if any."""
        text = b"".join(blocks[:32]).decode("utf-8", "replace")
        try:
            json.loads(text)
        except json.JSONDecodeError as error:
            if error.pos < len(text) - 16 and not error.msg.startswith("Unterminated"):
                return self._syntax(error, start)
        except (ValueError, RecursionError):
            pass
        return None

    def _decode(self, data: bytes, start: int) -> str:
        try:
            return data.decode("utf-8", "surrogatepass")
        except UnicodeDecodeError as error:
            raise Fault(
                "json_encoding",
                f"Byte {start + error.start:,} (0x{data[error.start]:02x}), in {self._inside}, "
                'is not UTF-8. Write the file with encoding="utf-8".',
            ) from None

    def _syntax(self, error: json.JSONDecodeError, start: int) -> Fault:
        offset = start + len(error.doc[: error.pos].encode("utf-8", "surrogatepass"))
        near = show(error.doc[max(0, error.pos - 30) : error.pos + 30])
        return Fault(
            "json_syntax",
            f"The JSON breaks at byte {offset:,}, in {self._inside}, near {near}: "
            f"{error.msg.removesuffix(' at')}. Fix it there, or export the run again.",
        )

    def _unexpected(self, expected: str) -> Fault:
        offset = self._dropped + self._at
        found = self._buffer[self._at : self._at + 30].decode("utf-8", "replace")
        if not found:
            return Fault(
                "json_cut_off",
                f"The file ends after {offset:,} bytes, in {self._inside}, "
                f"where {expected} is expected. "
                "It was probably not written to its end: export the run again.",
            )
        return Fault(
            "json_syntax",
            f"Found {show(found)} at byte {offset:,}, near {self._inside}, "
            f"where {expected} is expected. Fix it there, or export the run again.",
        )
