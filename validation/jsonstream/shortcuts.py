"""This module parses a record quickly, by guessing where it ends and skipping repeated text.

A guess counts only once the parser has accepted exactly that text as one value. Skipped text was
parsed in full when first seen; a marker stands in for it, and must come out of the parser at the
start of a value.
"""

import re
from dataclasses import dataclass
from typing import Any

from validation.findings import Fault
from validation.jsonstream import plain
from validation.jsonstream.quick import parse_fast
from validation.jsonstream.repeats import MARKER_LENGTH, Known, Objects, Openings

Repeats = list[tuple[int, Known]]  # Each known text comes with its offset.


@dataclass(frozen=True)
class Hints:
    """Hints say what the caller knows of its records. Wrong ones cost time, and nothing else."""

    record_keys: tuple[str, ...]  # A record may start with these keys.
    repeated_key: str  # The large objects under this key tend to repeat.


class Guesser:
    def __init__(self, hints: Hints) -> None:
        self._keys = hints.repeated_key, "content"
        key = re.escape(hints.repeated_key.encode())
        starts = b"|".join(re.escape(name.encode()) for name in hints.record_keys)
        record = rb'(?P<record>"(?:%b)")' % starts
        # A system prompt tends to differ from the last one only near its end.
        prompt = rb'(?P<prompt>"role": ?"system",\s{0,80}"content": ?(?="))'
        # One literal first character lets `re` pass over the text between braces at its quickest.
        self._landmark = re.compile(
            rb'\{(?:(?<="%b":\{)|(?<="%b": \{)|\s{0,80}(?:%b|%b))' % (key, key, record, prompt)
        )
        self._objects = Objects()
        self._prompts = Openings()

    def locate(self, buffer: bytes, start: int, stop: int) -> tuple[int, Repeats] | None:
        """Return where the record seems to end and the known text in it, or None if past `stop`."""
        repeats: Repeats = []
        at = start + 1
        while landmark := self._landmark.search(buffer, at, stop):
            found, at = landmark.span()
            if landmark.lastgroup == "record":
                before = buffer[max(start, found - 200) : found].rstrip(b" \t\r\n")
                if before.endswith(b","):
                    return max(start, found - 200) + len(before) - 1, repeats
            else:
                at = self._skip_known(buffer, landmark, repeats)
        return None

    def repeats_in(self, document: bytes) -> Repeats:
        repeats: Repeats = []
        at = 0
        while landmark := self._landmark.search(document, at):
            if landmark.lastgroup == "record":
                at = landmark.end()
            else:
                at = self._skip_known(document, landmark, repeats)
        return repeats

    def _skip_known(self, buffer: bytes, landmark: re.Match[bytes], repeats: Repeats) -> int:
        """Add the text at the landmark to `repeats` if it is known, and return where to go on."""
        if landmark.lastgroup == "prompt":
            offset = landmark.end()
            known = self._prompts.recognise(buffer, offset)
        else:
            offset = landmark.start()
            known = self._objects.recognise(buffer, offset)
        if known is None:
            return landmark.end()
        repeats.append((offset, known))
        return offset + len(known.text)

    def parse(self, buffer: bytes, start: int, end: int, repeats: Repeats, nesting: int) -> Any:
        """Return the record between the offsets. Raise ValueError unless it is surely right."""
        pieces: list[bytes | memoryview] = []
        view = memoryview(buffer)
        skipped = {}
        for offset, known in repeats:
            pieces += (view[start:offset], known.stand_in)
            skipped[known.marker] = known
            start = offset + len(known.text)
        record = parse_fast(b"".join([*pieces, view[start:end]]))
        missing = len(repeats)
        deepest = depth = 0
        try:
            for depth, level in enumerate(plain.levels(record), 1):
                if missing:
                    for known in self._restore(level, skipped):
                        missing -= 1
                        deepest = max(deepest, depth + known.depth)
        except Fault as fault:
            raise ValueError from fault
        if missing or max(deepest, depth) > nesting:
            raise ValueError
        return record

    def _restore(self, level: list[Any], skipped: dict[str, Known]) -> list[Known]:
        """Put skipped values back in place of their markers, and return those that were found."""
        restored = []
        for node in level:
            if type(node) is dict:
                for key in self._keys:
                    text = node.get(key)
                    if type(text) is str and (known := skipped.get(text[:MARKER_LENGTH])):
                        node[key] = known.restored(text)
                        restored.append(known)
        return restored
