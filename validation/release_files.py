"""This module keeps a release's files as one ZIP, so that its index can be compiled again."""

import io
import tempfile
import zipfile
import zlib
from pathlib import Path

from validation.benchmark import Benchmark, Index, ReleaseError
from validation.files.folders import zip_files
from validation.indexes import reading_release

_UNZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def pack_release(benchmark: Benchmark, path: Path) -> bytes:
    """Return a ZIP of the files that compiling reads. The same files give the same bytes."""
    packed = io.BytesIO()
    with reading_release():
        zip_files(benchmark.engine().release_files(path), packed)
    return packed.getvalue()


def compile_packed(benchmark: Benchmark, packed: bytes) -> tuple[str, Index]:
    """Return the hash and the index that `compile_release` gives for the path that was packed."""
    with reading_release(), tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(io.BytesIO(packed)) as archive:
                archive.extractall(folder)
        except _UNZIP_ERRORS as error:
            raise ReleaseError(f"The release's stored files are damaged: {error}.") from None
        return benchmark.engine().compile_unpacked(Path(folder))
