"""The floor: ISA-L inflating a ZIP's files and nothing else."""

import struct
import sys
import zipfile
from pathlib import Path

from isal import isal_zlib

# The validator's own hint to the allocator, without which this would take twice as long.
bytes(30 << 20)
with Path(sys.argv[1]).open("rb") as file:
    for entry in zipfile.ZipFile(file).infolist():
        file.seek(entry.header_offset + 26)
        name_length, extra_length = struct.unpack("<HH", file.read(4))
        file.seek(name_length + extra_length, 1)
        inflater = isal_zlib.decompressobj(-15)
        while not inflater.eof:
            inflater.decompress(file.read(64 * 1024))
