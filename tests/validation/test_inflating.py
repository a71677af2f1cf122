"""The inflater that stands in for ISA-L."""

import io
import random

import pytest

from validation.dolphinbench.demo import pack
from validation.files import archive
from validation.files.inflating import ZlibInflater
from validation.limits import Limits


@pytest.mark.parametrize("length", [0, 1000, 4096, 300_000])
def test_zlib_gives_the_same_bytes_in_bounded_chunks(monkeypatch, length):
    monkeypatch.setattr(archive, "new_inflater", ZlibInflater)
    monkeypatch.setattr(archive, "CHUNK", 1024)
    monkeypatch.setattr(archive, "MIB", 500)
    content = random.Random(0).randbytes(length // 2) + bytes(length // 2)
    packed = archive.Archive(io.BytesIO(pack({"a": content})), Limits())
    chunks = list(packed.chunks(packed.entries[0]))
    assert b"".join(chunks) == content
    assert max(map(len, chunks), default=0) <= 1024
