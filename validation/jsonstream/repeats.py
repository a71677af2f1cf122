"""This module remembers text that repeats byte for byte, so that it is parsed only once."""

import secrets
from bisect import bisect_left
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

from validation.findings import Fault
from validation.jsonstream import plain
from validation.jsonstream.quick import parse_fast
from validation.jsonstream.scanner import Scanner

KEPT = 16
SHORTEST = 200
LONGEST = 256 * 1024
SHORTEST_OPENING = 2000  # A shorter opening is quicker to parse than to put back.
BLOCK = 8 * 1024
MARKER_LENGTH = 32
# Learning costs about ten times what parsing does, so a file without repeats soon stops trying.
FREE_LESSONS = 32
SIGHTINGS_PER_LESSON = 256


class Known(NamedTuple):
    text: bytes
    value: Any
    depth: int
    marker: str  # The marker is random, so that no file can hold it.
    stand_in: bytes  # This JSON replaces the text. The marker starts a string in it.

    def restored(self, marked: str) -> Any:
        return self.value + marked[MARKER_LENGTH:] if type(self.value) is str else self.value


def _value_at(buffer: bytes, start: int) -> bytes:
    """Return the bytes of the value at `start`, or none if it is too long or passes the buffer."""
    scanner = Scanner()
    for at in range(start, min(start + LONGEST, len(buffer)), BLOCK):
        if end := scanner.feed(buffer[at : at + BLOCK]):
            return buffer[start : at + end]
    return b""


class _Repeats:
    def __init__(self) -> None:
        self._known: deque[Known] = deque(maxlen=KEPT)
        self._lessons = self._sightings = 0

    def recognise(self, buffer: bytes, start: int) -> Known | None:
        self._sightings += 1
        for known in self._known:
            if buffer.startswith(known.text, start):
                return known
        if self._lessons < FREE_LESSONS + self._sightings // SIGHTINGS_PER_LESSON:
            self._lessons += 1
            with suppress(ValueError, Fault):
                if len(text := _value_at(buffer, start)) >= SHORTEST:
                    return self._learn(text, secrets.token_hex(MARKER_LENGTH // 2))
        return None

    def _learn(self, text: bytes, marker: str) -> Known | None:
        """Remember this text, which seems to be one whole value, if it is worth keeping."""
        raise NotImplementedError


class Objects(_Repeats):
    """This class remembers whole objects, and tries the newest first."""

    def _learn(self, text: bytes, marker: str) -> Known:
        value = parse_fast(text)
        self._known.appendleft(
            Known(text, value, plain.depth_of(value), marker, f'"{marker}"'.encode())
        )
        return self._known[0]


class Openings(_Repeats):
    """This class remembers the starts that strings share. It tries the oldest, longest, first."""

    _previous = b""

    def _learn(self, text: bytes, marker: str) -> Known | None:
        previous = self._previous
        self._previous = text
        shared = bisect_left(
            range(len(text)), True, key=lambda last: not previous.startswith(text[: last + 1])
        )
        opening = text[:shared].rpartition(b" ")[0]  # This splits no escape and no character.
        if len(opening) < SHORTEST_OPENING:
            return None
        self._known.append(
            Known(opening, parse_fast(opening + b'"'), 0, marker, f'"{marker}'.encode())
        )
        return self._known[-1]
