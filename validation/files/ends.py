"""This module checks a file's two ends, so that a hopeless upload is refused before it is sent."""

import io
from typing import Any

from validation.benchmark import Benchmark
from validation.findings import Fault
from validation.limits import Limits
from validation.report import Problem

HEAD_BYTES = 1024
TAIL_BYTES = 128 * 1024  # This holds a ZIP's longest comment and a fair-sized directory.


class _BetweenEnds(Exception):
    pass


class _Ends(io.RawIOBase):
    def __init__(self, length: int, head: bytes, tail: bytes) -> None:
        self._length = length
        self._at = 0
        self._pieces = ((0, head), (length - len(tail), tail))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._at, io.SEEK_END: self._length}
        at = origins[whence] + offset
        if at < 0:
            raise OSError("before the start of the file")
        self._at = at
        return at

    def read(self, count: int | None = -1) -> bytes:
        start = min(self._at, self._length)
        self._at = self._length if count is None or count < 0 else min(start + count, self._length)
        for offset, piece in self._pieces:
            if offset <= start and self._at <= offset + len(piece):
                return piece[start - offset : self._at - offset]
        raise _BetweenEnds


def inspect_ends(
    benchmark: Benchmark, name: str, size: int, head: bytes, tail: bytes, limits: Limits
) -> Problem | None:
    """Return a problem that full validation would be sure to report, if the ends show one."""
    file: Any = _Ends(size, head, tail)
    try:
        benchmark.engine().inspect(file, limits)
    except Fault as fault:
        where = fault.where or name
        return Problem(fault.code, where, fault.message, examples=[where])
    except _BetweenEnds:
        pass
    return None
