"""This module finds a run's two files in its ZIP, and reads them as streams of entries."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import product
from typing import IO, NamedTuple, Protocol

from validation.files.archive import Archive
from validation.files.readahead import read_ahead
from validation.findings import Fault, Place
from validation.jsonstream import Entry, Hints, read_entries
from validation.limits import Limits
from validation.text import listing

INGESTION = "ingestion.json"
TESTS = "tests.json"
FILES = (INGESTION, TESTS)
HINTS = Hints(
    ("persona", "session_id", "test_id", "duration_ms", "messages", "app_calls", "grading"),
    "settings",
)
REPACK = "Pack just the two files: python -m zipfile -c submission.zip ingestion.json tests.json"


class RunSource(Protocol):
    """A source supplies a run's two files. It is a ZIP or a runner's folder."""

    def entries(
        self, name: str, with_progress: bool = True
    ) -> AbstractContextManager[Iterator[Entry]]: ...

    def origin(self, name: str, key: str) -> str:
        """Return the file to name for a fault in this top-level member."""


class RunArchive:
    """This class opens a ZIP of one run, or raises `Fault`. A `partial` run may lack its tests."""

    def __init__(
        self,
        file: IO[bytes],
        limits: Limits,
        progress: Callable[[float], None] = lambda share: None,
        partial: bool = False,
    ) -> None:
        self._limits = limits
        self._progress = progress
        try:
            self._archive = Archive(file, limits)
            self._files = _locate(self._archive.files(), partial)
        except Fault as fault:
            if fault.code not in ("not_a_zip", "file_missing"):
                raise
            advice = "If this is not a DolphinBench run, choose its own benchmark."
            raise Fault(fault.code, f"{fault.message}. {advice}") from None
        self._archive.check_readable(list(self._files.values()))
        self._read = 0
        self._total = sum(entry.compress_size for entry in self._files.values())

    def note_departures(self, place: Place) -> None:
        """Note a wrapping folder or extra files, without their names, since notes are public."""
        if folder := _split(self._files[INGESTION]).folder:
            place.departure(
                "wrapping_folder",
                "The two files are inside a folder, not at the ZIP's root.",
                REPACK,
            )
        others = [entry for entry in self._archive.entries if entry not in self._files.values()]
        if folder:
            others = [entry for entry in others if not folder.startswith(entry.filename)]
        if others:
            entries = "entry, which was" if len(others) == 1 else "entries, which were"
            found = f"The ZIP has {len(others)} other {entries} not read."
            place.departure("other_files", found, REPACK)

    def origin(self, name: str, key: str) -> str:
        return name

    @contextmanager
    def entries(self, name: str, with_progress: bool = True) -> Iterator[Iterator[Entry]]:
        if name not in self._files:
            yield iter(())
            return
        on_read = self._advance if with_progress else lambda count: None
        with read_ahead(self._archive.chunks(self._files[name], on_read)) as chunks:
            try:
                yield read_entries(chunks, self._limits, HINTS)
            except Fault as fault:
                if fault.code in ("json_syntax", "json_encoding"):
                    # A damaged ZIP garbles its JSON: let a wrong CRC name the true cause.
                    for _ in chunks:
                        pass
                raise

    def _advance(self, count: int) -> None:
        self._read += count
        self._progress(self._read / self._total)


class _Path(NamedTuple):
    folder: str  # This keeps its last slash.
    name: str


def _split(entry: zipfile.ZipInfo) -> _Path:
    folder, slash, name = entry.filename.replace("\\", "/").rpartition("/")
    return _Path(folder + slash, name)


def _locate(entries: list[zipfile.ZipInfo], partial: bool) -> dict[str, zipfile.ZipInfo]:
    found: dict[str, list[zipfile.ZipInfo]] = {}
    for name in FILES:
        found[name] = [entry for entry in entries if _split(entry).name == name]
    if lacking := [name for name in FILES if not found[name]]:
        held = listing(entry.filename for entry in entries) or "no file"
        message = f"The ZIP lacks {' and '.join(lacking)}: it holds {held}. {REPACK}"
        if len(found[INGESTION]) != 1 or not partial:
            raise Fault("file_missing", message)
        return {INGESTION: found[INGESTION][0]}
    paths = listing(entry.filename for entry in found[INGESTION] + found[TESTS])
    pairs = [
        (ingestion, tests)
        for ingestion, tests in product(found[INGESTION], found[TESTS])
        if _split(ingestion).folder == _split(tests).folder
    ]
    if len(pairs) > 1:
        raise Fault(
            "several_runs",
            f"The ZIP holds {paths}; one run is expected. Submit each by itself. {REPACK}",
        )
    if not pairs:
        raise Fault(
            "files_apart", f"The ZIP holds {paths}; the two are expected side by side. {REPACK}"
        )
    return dict(zip(FILES, pairs[0], strict=True))
