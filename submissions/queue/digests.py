"""Hashes an archive and checks the hashes of its parts, in one reading."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from validation.limits import MIB


@dataclass
class Digest:
    """An archive's hashes. Another thread can see damaged parts as soon as they are found."""

    part_size: int
    declared: dict[int, str]  # This maps a part's number to the SHA-256 that the client gave.
    damaged: list[int] = field(default_factory=list)
    sha256: str = ""
    length: int = 0

    def read(self, descriptor: int) -> None:
        whole = hashlib.sha256()
        starts = range(0, os.fstat(descriptor).st_size, self.part_size)
        for number, start in enumerate(starts, 1):
            declared = self.declared.get(number)
            part = hashlib.sha256()
            for block in _blocks(descriptor, start, start + self.part_size):
                self.length += len(block)
                whole.update(block)
                if declared:
                    part.update(block)
            if declared and part.hexdigest() != declared:
                self.damaged.append(number)
        self.sha256 = whole.hexdigest()


def _blocks(descriptor: int, start: int, end: int) -> Iterator[bytes]:
    """Read by offset, since the validator is using the same file descriptor."""
    while block := os.pread(descriptor, min(MIB, end - start), start):
        start += len(block)
        yield block
