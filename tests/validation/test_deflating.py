"""A ZIP entry that is deflated in blocks, on several cores."""

import io
import random
import zipfile
import zlib

import pytest

from tests.perf.make_run import Prose
from validation.files import deflating


def packed(pieces):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        deflating.open_deflated(archive, "entry") as entry,
    ):
        for piece in pieces:
            entry.write(piece)
    return zipfile.ZipFile(file)


@pytest.mark.parametrize("library", [deflating._library, zlib])
@pytest.mark.parametrize("lengths", [[], [0], [100], [99, 1, 1], [70_000, 5, 200], [60] * 300])
def test_blocks_join_up_wherever_they_end(monkeypatch, library, lengths):
    monkeypatch.setattr(deflating, "_library", library)
    monkeypatch.setattr(deflating, "_BLOCK_BYTES", 100)
    rng = random.Random(1)
    pieces = [bytes(rng.choices(b"abc", k=length)) for length in lengths]
    assert packed(pieces).read("entry") == b"".join(pieces)


def test_entry_is_smaller_than_zipfiles_own():
    prose = Prose(random.Random(1))
    pieces = [prose(100_000).encode() for _ in range(25)]
    usual = zlib.compress(b"".join(pieces), wbits=-zlib.MAX_WBITS)
    assert packed(pieces).getinfo("entry").compress_size < len(usual)
