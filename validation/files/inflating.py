"""This module inflates raw Deflate with ISA-L, or with the slower zlib where ISA-L has no wheel."""

import zlib
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any, Protocol


class Inflater(Protocol):
    eof: bool
    needs_input: bool
    crc: int  # This is the CRC of all its output so far.

    def decompress(self, data: bytes, max_length: int) -> bytes: ...


class ZlibInflater:
    def __init__(self) -> None:
        self._stream = zlib.decompressobj(-zlib.MAX_WBITS)
        self.eof = False
        self.needs_input = True
        self.crc = 0

    def decompress(self, data: bytes, max_length: int) -> bytes:
        chunk = self._stream.decompress(self._stream.unconsumed_tail + data, max_length)
        self.eof = self._stream.eof
        self.needs_input = len(chunk) < max_length
        self.crc = zlib.crc32(chunk, self.crc)
        return chunk


new_inflater: Callable[[], Inflater] = ZlibInflater
crc32: Callable[[bytes, int], int] = zlib.crc32
Damaged: Any = zlib.error

if find_spec("isal"):
    from isal import igzip_lib, isal_zlib

    # With this flag ISA-L reads raw Deflate and keeps the CRC-32 as it goes.
    new_inflater = partial(igzip_lib.IgzipDecompressor, flag=igzip_lib.DECOMP_GZIP_NO_HDR)
    crc32 = isal_zlib.crc32
    Damaged = igzip_lib.IsalError
