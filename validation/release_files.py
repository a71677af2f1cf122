"""This module keeps a release's files as one ZIP, so that its index can be compiled again."""

import io
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from validation.benchmark import Benchmark, Index, ReleaseError
from validation.indexes import reading_release
from validation.limits import MIB

_UNZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def pack_release(benchmark: Benchmark, path: Path) -> bytes:
    """Return a ZIP of the files that compiling reads. The same files give the same bytes."""
    packed = io.BytesIO()
    # This is the quickest level, since a question file can have hundreds of megabytes.
    archive = zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with reading_release(), archive:
        for name, file in benchmark.engine().release_files(path).items():
            with file.open("rb") as source, archive.open(name, "w", force_zip64=True) as target:
                shutil.copyfileobj(source, target, MIB)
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
