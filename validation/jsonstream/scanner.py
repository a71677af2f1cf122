"""This module finds where a JSON value ends without parsing it. A parser must confirm that."""

import re
from array import array
from itertools import accumulate, islice

_BRACKET = re.compile(rb"[\[\]{}]")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # These are 1 and -1, as signed bytes.
_AFTER_WORD = re.compile(rb"[\s,\]}]")


class Scanner:
    """A scanner is fed one value's bytes, block by block, from the first byte."""

    def __init__(self) -> None:
        self.deepest = self.values = 0
        self._first = b""
        self._depth = 0
        self._in_string = self._escaped = False

    def feed(self, block: bytes) -> int | None:
        """Return the offset in `block` just past the value, or None if the value goes on."""
        skip = 0
        if not self._first:
            self._first = block[:1]
            skip = 1
        if self._first in b"[{":
            return self._container_end(self._without_escapes(block))
        if self._first == b'"':
            closing = self._without_escapes(block).find(b'"', skip)
            return closing + 1 if closing >= 0 else None
        match = _AFTER_WORD.search(block)
        return match.start() if match else None

    def _without_escapes(self, block: bytes) -> bytes:
        """Return the block with its escaped quotes blanked out, and its length unchanged."""
        if self._escaped:
            block = b"_" + block[1:]
        if b"\\" in block:
            block = block.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        self._escaped = block.endswith(b"\\")
        return block

    def _container_end(self, block: bytes) -> int | None:
        pieces = block.split(b'"')
        first = 1 if self._in_string else 0  # This is the first piece that is outside a string.
        skeleton = b'"'.join(pieces[first::2])  # Each string shrinks to one quote.
        if len(pieces) % 2 == 0:  # The block has an odd number of quotes.
            self._in_string = not self._in_string
        end = self._closing_bracket(skeleton)
        self.values += skeleton.count(b",", 0, end)
        if end is None:
            return None
        before = first + 2 * skeleton.count(b'"', 0, end)
        piece_start = sum(map(len, pieces[:before])) + before
        return piece_start + end - skeleton.rfind(b'"', 0, end) - 1

    def _closing_bracket(self, skeleton: bytes) -> int | None:
        """Return the offset just past the value's last bracket, or None if that is yet to come.

        A file may be nothing but brackets, so no Python statement runs for each one.
        """
        steps = skeleton.translate(_STEPS, _NOT_BRACKETS)
        depths = list(accumulate(array("b", steps), initial=self._depth))[1:]
        if 0 in depths:
            del depths[depths.index(0) + 1 :]
        if not depths:
            return None
        self._depth = depths[-1]
        self.deepest = max(self.deepest, max(depths))
        self.values += steps.count(1, 0, len(depths))
        if self._depth:
            return None
        return next(islice(_BRACKET.finditer(skeleton), len(depths) - 1, None)).end()
