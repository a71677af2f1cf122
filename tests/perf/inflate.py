"""The floor: ISA-L inflating a ZIP's files and nothing else."""

import struct
import sys
import zipfile
from pathlib import Path

from isal import isal_zlib

bytes(
    30 << 20
)  # the validator's own hint to the allocator, without which this would take twice as long
with Path(sys.argv[1]).open("rb") as file:
    for entry in zipfile.ZipFile(file).infolist():
        file.seek(entry.header_offset + 26)
        file.seek(sum(struct.unpack("<HH", file.read(4))), 1)
        inflater = isal_zlib.decompressobj(-15)
        while not inflater.eof:
            inflater.decompress(file.read(64 * 1024))
