"""Parsing a record quickly, by guessing where it ends and skipping text that repeats byte for byte.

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

Repeats = list[tuple[int, Known]]  # each with its offset


@dataclass(frozen=True)
class Hints:
    """What the caller knows of its records. Wrong hints cost time, never a verdict."""

    record_keys: tuple[str, ...]  # keys that a record may start with
    repeated_key: str  # the key of large objects that tend to repeat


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
        """Where the record at `start` seems to end, if before `stop`, and the known text in it."""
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
        """The known text in a whole document."""
        repeats: Repeats = []
        at = 0
        while landmark := self._landmark.search(document, at):
            if landmark.lastgroup == "record":
                at = landmark.end()
            else:
                at = self._skip_known(document, landmark, repeats)
        return repeats

    def _skip_known(self, buffer: bytes, landmark: re.Match[bytes], repeats: Repeats) -> int:
        """Adds the text at the landmark to `repeats`, if it is known. Gives where to go on."""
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
        """The record between the two offsets. Raises ValueError unless it is surely right."""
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
        """Puts skipped values back in place of their markers, and says which."""
        restored = []
        for node in level:
            if type(node) is dict:
                for key in self._keys:
                    text = node.get(key)
                    if type(text) is str and (known := skipped.get(text[:MARKER_LENGTH])):
                        node[key] = known.restored(text)
                        restored.append(known)
        return restored
