"""This module reads chosen members from many files, each of which is one, usually small, object."""

import os
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import chain
from typing import IO, Any

from validation.findings import Fault
from validation.jsonstream.reader import LONGEST_GUESS, Hints, read_entries
from validation.jsonstream.shortcuts import Guesser
from validation.limits import MIB, Limits
from validation.text import printable, size


class MemberReader:
    """One reader serves many files, so that text which repeats among them is parsed once."""

    def __init__(self, limits: Limits, hints: Hints) -> None:
        self._limits = limits
        self._hints = hints
        self._guesser = Guesser(hints)

    def read(self, file: IO[bytes], keys: Container[str]) -> dict[str, Any]:
        """Return the members with these keys, or raise `Fault`. Others may be of any size."""
        limits = self._limits
        longest = min(LONGEST_GUESS, limits.record_bytes, limits.record_values)
        # Asking for much more than a file holds makes the allocator map fresh memory each time.
        wanted = min(_bytes_left(file) + 1, longest)
        head = file.read(wanted)
        if len(head) < wanted:
            with suppress(ValueError):
                repeats = self._guesser.repeats_in(head)
                whole = self._guesser.parse(head, 0, len(head), repeats, limits.nesting)
                if type(whole) is dict:
                    return {key: value for key, value in whole.items() if key in keys}
        return self._stream(file, chain([head], iter(lambda: file.read(MIB), b"")), keys)

    def _stream(
        self, file: IO[bytes], chunks: Iterator[bytes], keys: Container[str]
    ) -> dict[str, Any]:
        members: dict[str, Any] = {}
        start = 0  # The member being read starts here, to within a chunk.
        for key, position, value, fault in read_entries(chunks, self._limits, self._hints):
            if fault:
                raise fault
            if key in keys and position is None:
                members[key] = value
                start = file.tell()
            elif key in keys:
                members[key].append(value)
                if file.tell() - start > self._limits.record_bytes:
                    limit = size(self._limits.record_bytes)
                    message = f"{printable(key, 40)} is past the limit of {limit} for one record."
                    raise Fault("limit_record", f"{message} Look for a runaway result in it.")
        return members


def _bytes_left(file: IO[bytes]) -> int:
    start = file.tell()
    end = file.seek(0, os.SEEK_END)
    file.seek(start)
    return end - start
