"""This module reads a ZIP's directory, and streams its files' checked bytes without using disk."""

import io
import struct
import threading
import zipfile
from collections.abc import Callable, Iterator
from typing import IO, Any

from validation.files.inflating import Damaged, Inflater, crc32, new_inflater
from validation.findings import Fault
from validation.limits import MIB, Limits
from validation.text import printable, size

CHUNK = 4 * MIB
LOCAL_HEADER = struct.Struct("<4s22xHH")
DIRECTORY_BYTES_PER_ENTRY = 2048
REPACK = "Pack it again with: python -m zipfile -c submission.zip FILES"
_SHRINK = "Shrink it, or ask the maintainers to raise the limit."
OTHER_FORMATS = {
    "a 7z archive": (0, b"7z\xbc\xaf\x27\x1c"),
    "a RAR archive": (0, b"Rar!\x1a\x07"),
    "a gzip file, such as a .tar.gz": (0, b"\x1f\x8b"),
    "a bzip2 file": (0, b"BZh"),
    "an xz file": (0, b"\xfd7zXZ\0"),
    "a Zstandard file": (0, b"\x28\xb5\x2f\xfd"),
    "a tar archive": (257, b"ustar"),
    "bare JSON": (0, b"{"),
    "a web page, perhaps saved in place of a download": (0, b"<"),
    "a Git LFS pointer (git lfs pull fetches the file itself)": (0, b"version https://git-lfs"),
}
METHODS = {
    9: "Deflate64, which Windows uses for large files",
    12: "bzip2",
    14: "LZMA",
    93: "Zstandard",
    95: "xz",
}


class _DirectoryGuard:
    """This wrapper refuses a huge directory, which `zipfile` would load in a single read."""

    def __init__(self, file: IO[bytes], entries: int) -> None:
        self._file = file
        self._entries = entries
        self.seek = file.seek
        self.tell = file.tell

    def read(self, count: int = -1) -> bytes:
        if count > max(self._entries * DIRECTORY_BYTES_PER_ENTRY, MIB):
            raise _too_many_entries(f"a directory of {size(count)}", self._entries)
        return self._file.read(count)


def _too_many_entries(found: str, limit: int) -> Fault:
    return Fault(
        "limit_entries",
        f"The ZIP has {found}; the limit is {limit:,} entries. Pack only the run's files.",
    )


def check_size(length: int, limits: Limits) -> None:
    if length == 0:
        raise Fault("file_empty", "The file is empty. Export or copy it again.")
    if length > limits.archive_bytes:
        raise Fault(
            "limit_archive",
            f"The file is {size(length)}; the limit is {size(limits.archive_bytes)}. {_SHRINK}",
        )


def foreign_format(head: bytes) -> str | None:
    """Return the name of a format other than ZIP that a file's first 512 bytes show, or None."""
    return next(
        (name for name, (at, magic) in OTHER_FORMATS.items() if head.startswith(magic, at)), None
    )


def _not_a_zip(head: bytes) -> Fault:
    if head.startswith(b"PK"):
        return Fault(
            "zip_cut_off",
            "The file starts as a ZIP, but the directory at its end is missing or damaged: "
            "it was probably cut off in a download or copy. Compare sizes and copy it again.",
        )
    other = foreign_format(head)
    found = f"{other}, not a ZIP" if other else "not a ZIP"
    return Fault("not_a_zip", f"The file is {found}, whatever its name. {REPACK}")


class Archive:
    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        self._file = file
        self._limits = limits
        self._lock = threading.Lock()
        check_size(file.seek(0, io.SEEK_END), limits)
        guard: Any = _DirectoryGuard(file, limits.archive_entries)
        try:
            directory = zipfile.ZipFile(guard)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, struct.error, OverflowError):
            raise _not_a_zip(self._read(0, 512)) from None
        self.entries = directory.infolist()
        self._data_end = directory.start_dir
        if len(self.entries) > limits.archive_entries:
            raise _too_many_entries(f"{len(self.entries):,} entries", limits.archive_entries)

    def files(self) -> list[zipfile.ZipInfo]:
        """Return the entries, without folders and clutter."""
        return [
            entry
            for entry in self.entries
            if not entry.filename.endswith("/") and not is_clutter(entry.filename)
        ]

    def check_readable(self, entries: list[zipfile.ZipInfo]) -> None:
        """Raise `Fault` if the directory shows that the entries are unreadable or too large."""
        for entry in entries:
            name = printable(entry.filename)
            if entry.flag_bits & 0x41:
                raise Fault(
                    "zip_encrypted",
                    f"{name} is encrypted; a ZIP without a password is expected. {REPACK}",
                )
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                method = METHODS.get(entry.compress_type, f"method {entry.compress_type}")
                raise Fault(
                    "zip_method",
                    f"{name} is compressed with {method}; plain Deflate is expected. {REPACK}",
                )
            if (entry.external_attr >> 16) & 0o170000 not in (0, 0o100000):
                raise Fault(
                    "zip_not_regular",
                    f"{name} is a link or a device; the file itself is expected. {REPACK}",
                )
        total = sum(entry.file_size for entry in entries)
        limit = self._limits.inflated_bytes
        if total > limit:
            raise Fault(
                "limit_inflated",
                f"The ZIP inflates to {size(total)}; the limit is {size(limit)}. {_SHRINK}",
            )

    def chunks(
        self, entry: zipfile.ZipInfo, on_read: Callable[[int], None] = lambda count: None
    ) -> Iterator[bytes]:
        """Yield an entry's bytes. Raise `Fault` if its size or CRC differs from the directory's."""
        deflated = entry.compress_type == zipfile.ZIP_DEFLATED
        inflater = new_inflater()
        blocks = self._blocks(entry, on_read)
        length = crc = 0
        chunks = _inflate(inflater, blocks) if deflated else blocks
        for chunk in chunks:
            length += len(chunk)
            if length > entry.file_size:
                raise _damaged(
                    f"holds more than the {entry.file_size:,} bytes that the directory states"
                )
            crc = inflater.crc if deflated else crc32(chunk, crc)
            yield chunk
        if length != entry.file_size:
            raise _damaged(f"holds {length:,} bytes where the directory states {entry.file_size:,}")
        if crc != entry.CRC:
            raise _damaged(f"has CRC {crc:08x} where the directory states {entry.CRC:08x}")

    def _blocks(self, entry: zipfile.ZipInfo, on_read: Callable[[int], None]) -> Iterator[bytes]:
        start = self._data_start(entry)
        end = start + entry.compress_size
        others = [other.header_offset for other in self.entries if other is not entry]
        later = [offset for offset in others if offset >= entry.header_offset]
        if end > min([*later, self._data_end]):
            raise Fault(
                "zip_overlap", f"This file's data overlaps another part of the ZIP. {REPACK}"
            )
        for offset in range(start, end, MIB):
            block = self._read(offset, min(MIB, end - offset))
            on_read(len(block))
            yield block

    def _data_start(self, entry: zipfile.ZipInfo) -> int:
        if not 0 <= entry.header_offset <= self._data_end - LOCAL_HEADER.size:
            raise _damaged("lies outside the ZIP")
        magic, name_length, extra_length = LOCAL_HEADER.unpack(
            self._read(entry.header_offset, LOCAL_HEADER.size)
        )
        name = self._read(entry.header_offset + LOCAL_HEADER.size, name_length)
        encoding = "utf-8" if entry.flag_bits & 0x800 else "cp437"
        if magic != b"PK\3\4" or name.decode(encoding, "replace") != entry.orig_filename:
            raise Fault(
                "zip_overlap",
                f"The directory points this file at data that is not its own. {REPACK}",
            )
        return entry.header_offset + LOCAL_HEADER.size + name_length + extra_length

    def _read(self, offset: int, count: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(count)


def _inflate(inflater: Inflater, blocks: Iterator[bytes]) -> Iterator[bytes]:
    while not inflater.eof:
        block = next(blocks, None) if inflater.needs_input else b""
        try:
            chunk = inflater.decompress(block or b"", CHUNK)
        except Damaged:
            raise _damaged("cannot be inflated") from None
        if chunk:
            yield chunk
        elif block is None and not inflater.eof:
            raise _damaged("ends in the middle of its compressed data")


def _damaged(found: str) -> Fault:
    return Fault(
        "zip_damaged",
        f"The ZIP is damaged: this file {found}. Copy the ZIP again, or pack it afresh.",
    )


def is_clutter(name: str) -> bool:
    """Return whether this is a file that Finder or Explorer adds unasked."""
    parts = name.split("/")
    return (
        "__MACOSX" in parts or parts[-1] in (".DS_Store", "Thumbs.db") or parts[-1].startswith("._")
    )
