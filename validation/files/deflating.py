"""This module writes a ZIP's entry with Deflate on several cores, as pigz does."""

import os
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import IO

# At this level zlib-ng is quicker than zlib is at its default of 6, and its output is smaller.
_LEVEL = 7
_BLOCK_BYTES = 1 << 20
_WINDOW_BYTES = 1 << zlib.MAX_WBITS  # Deflate can refer this far back.
_MOST_THREADS = 8
# zlib-ng has no wheel for some machines, which get the slower zlib.
_library = import_module("zlib_ng.zlib_ng") if find_spec("zlib_ng") else zlib


@contextmanager
def open_deflated(archive: zipfile.ZipFile, name: str) -> Iterator[IO[bytes]]:
    """Add an entry to an archive that was opened with `ZIP_DEFLATED`."""
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool, archive.open(name, "w", force_zip64=True) as entry:
        # zipfile has no public way to be given a compressor. If this attribute is ever renamed,
        # its own compressor writes the entry, which is only slower.
        entry._compressor = _Compressor(pool, 2 * threads)  # type: ignore[attr-defined]
        yield entry


class _Compressor:
    """This stands in for `zlib.compressobj` in zipfile, and deflates blocks in threads."""

    def __init__(self, pool: ThreadPoolExecutor, most_pending: int) -> None:
        self._pool = pool
        self._most_pending = most_pending
        self._pending: deque[Future[bytes]] = deque()
        self._block = bytearray()
        self._window = b""

    def compress(self, data: bytes) -> bytes:
        self._block += data
        if len(self._block) >= _BLOCK_BYTES:
            self._start_block(zlib.Z_SYNC_FLUSH)
        if len(self._pending) > self._most_pending:
            return self._pending.popleft().result()
        return b""

    def flush(self) -> bytes:
        self._start_block(zlib.Z_FINISH)
        return b"".join(block.result() for block in self._pending)

    def _start_block(self, ending: int) -> None:
        self._pending.append(self._pool.submit(_deflate, self._block, self._window, ending))
        self._window = bytes(self._block[-_WINDOW_BYTES:])
        self._block = bytearray()


def _deflate(block: bytearray, window: bytes, ending: int) -> bytes:
    """Deflate a block, which may refer to the `window` before it, so that the blocks join up."""
    stream = _library.compressobj(_LEVEL, zlib.DEFLATED, -zlib.MAX_WBITS, zdict=window)
    return stream.compress(block) + stream.flush(ending)
