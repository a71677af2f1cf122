"""Parsing a record quickly, by guessing where it ends and skipping objects that repeat byte for byte.

A guess counts only once the parser has accepted exactly that text as one value. A skipped object was parsed in
full when first seen; a marker stands in for it, and must come out of the parser as a whole value.
"""

import re
import secrets
from dataclasses import dataclass
from typing import Any

import jiter

from validation.findings import Fault
from validation.jsonstream import plain
from validation.jsonstream.scanner import Scanner

KEPT = 16
SHORTEST, LONGEST = 200, 256 * 1024
# Learning an object costs about ten times what parsing it does, so a file without repeats soon stops trying.
FREE_LESSONS, SIGHTINGS_PER_LESSON = 32, 256


@dataclass(frozen=True)
class Hints:
    """What the caller knows of its records. Wrong hints cost time, never a verdict."""

    record_keys: tuple[str, ...]  # keys that a record may start with
    repeated_key: str  # the key of large objects that tend to repeat


@dataclass(frozen=True)
class _Known:
    text: bytes
    value: Any
    depth: int
    marker: bytes


def parse_fast(text: bytes) -> Any:
    """Raises ValueError for faults, and also for some valid JSON, such as half a surrogate pair."""
    return jiter.from_json(text, allow_inf_nan=False, catch_duplicate_keys=True, cache_mode="all")


class Guesser:
    def __init__(self, hints: Hints) -> None:
        self._key = hints.repeated_key
        key = re.escape(hints.repeated_key.encode())
        starts = b"|".join(re.escape(name.encode()) for name in hints.record_keys)
        # One literal first character lets `re` pass over the text between braces at its quickest.
        self._landmark = re.compile(rb'\{(?:(?<="%b":\{)|(?<="%b": \{)|(\s{0,80}"(?:%b)"))' % (key, key, starts))
        self._known: dict[str, _Known] = {}
        self._lessons = self._sightings = 0

    def locate(self, buffer: bytes, start: int, stop: int) -> tuple[int, list[tuple[int, _Known]]] | None:
        """Where the record at `start` seems to end, and the known objects in it. None if not before `stop`."""
        repeats: list[tuple[int, _Known]] = []
        at = start + 1
        while landmark := self._landmark.search(buffer, at, stop):
            found, at = landmark.span()
            if landmark[1]:
                before = buffer[max(start, found - 200) : found].rstrip(b" \t\r\n")
                if before.endswith(b","):
                    return max(start, found - 200) + len(before) - 1, repeats
            elif known := self._recognise(buffer, found):
                repeats.append((found, known))
                at = found + len(known.text)
        return None

    def parse(self, buffer: bytes, start: int, end: int, repeats: list[tuple[int, _Known]], nesting: int) -> Any:
        """The record between the two offsets. Raises ValueError unless it is surely right."""
        view, pieces = memoryview(buffer), list[bytes | memoryview]()
        for offset, known in repeats:
            pieces += (view[start:offset], known.marker)
            start = offset + len(known.text)
        record = parse_fast(b"".join([*pieces, view[start:end]]))
        restored = deepest = 0
        try:
            for depth, level in enumerate(plain.levels(record), 1):
                deepest = max(deepest, depth)
                for node in level if restored < len(repeats) else ():
                    marker = node.get(self._key) if type(node) is dict else None
                    if type(marker) is str and marker in self._known:
                        node[self._key] = self._known[marker].value
                        deepest = max(deepest, depth + self._known[marker].depth)
                        restored += 1
        except Fault as fault:
            raise ValueError from fault
        if restored != len(repeats) or deepest > nesting:
            raise ValueError
        return record

    def _recognise(self, buffer: bytes, start: int) -> _Known | None:
        self._sightings += 1
        for known in reversed(self._known.values()):
            if buffer.startswith(known.text, start):
                return known
        if self._lessons >= FREE_LESSONS + self._sightings // SIGHTINGS_PER_LESSON:
            return None
        self._lessons += 1
        return self._learn(buffer[start : start + LONGEST])

    def _learn(self, window: bytes) -> _Known | None:
        text = window[: Scanner().feed(window) or 0]
        if len(text) < SHORTEST:
            return None
        try:
            value = parse_fast(text)
            depth = plain.depth_of(value)
        except (ValueError, Fault):
            return None
        if len(self._known) == KEPT:
            del self._known[next(iter(self._known))]
        marker = secrets.token_hex(16)  # no file can hold it
        self._known[marker] = _Known(text, value, depth, f'"{marker}"'.encode())
        return self._known[marker]
