"""Let a command take a folder in place of a file."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from memboard.progress import progress_bar
from validation.benchmark import Benchmark, FolderForm
from validation.files.folders import zip_folder
from validation.limits import Limits
from validation.text import printable


def name_of(path: Path) -> str:
    return printable(path.resolve().name if path.is_dir() else path.name)


def runner_form(benchmark: Benchmark, path: Path) -> FolderForm | None:
    """Return the reader for the path if the benchmark's own runner wrote it, or else None."""
    if not path.is_dir() or benchmark.folder_form is None:
        return None
    form = benchmark.folder_form()
    return form if form.holds_run(path) else None


@contextmanager
def as_file(
    benchmark: Benchmark, path: Path, compacted: bool = False, partial: bool = False
) -> Iterator[IO[bytes]]:
    """Yield the open file, or a folder's temporary ZIP. Raise `Fault` if packing fails."""
    if not path.is_dir():
        with path.open("rb") as file:
            yield file
        return
    limits = Limits.from_environment()
    with tempfile.TemporaryFile() as packed:
        if form := runner_form(benchmark, path):
            with progress_bar("Packing") as progress:
                form.pack(path, packed, limits, progress, compacted, partial)
        else:
            zip_folder(path, packed, limits)
        packed.seek(0)
        yield packed
