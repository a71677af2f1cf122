"""Finding a run's two files in its ZIP, and reading them as streams of entries."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from typing import IO

from validation.files.archive import Archive, is_clutter
from validation.files.readahead import read_ahead
from validation.findings import Fault, Place
from validation.jsonstream import Entry, Hints, read_entries
from validation.limits import Limits
from validation.text import listing

INGESTION, TESTS = FILES = ("ingestion.json", "tests.json")
HINTS = Hints(
    ("persona", "session_id", "test_id", "duration_ms", "messages", "app_calls", "grading"),
    "settings",
)
REPACK = "Pack just the two files: python -m zipfile -c submission.zip ingestion.json tests.json"


class RunArchive:
    """Raises `Fault` unless the ZIP holds one run."""

    def __init__(
        self,
        file: IO[bytes],
        limits: Limits,
        progress: Callable[[float], None] = lambda share: None,
    ) -> None:
        self._limits, self._progress = limits, progress
        try:
            self._archive = Archive(file, limits)
            self._files = _locate(self._archive.entries)
        except Fault as fault:
            if fault.code not in ("not_a_zip", "file_missing"):
                raise
            advice = "If this is not a DolphinBench run, choose its own benchmark."
            raise Fault(fault.code, f"{fault.message}. {advice}") from None
        self._archive.check_readable(list(self._files.values()))
        self._read, self._total = 0, sum(entry.compress_size for entry in self._files.values())

    def note_departures(self, place: Place) -> None:
        """Notes are public and the archive is not, so they give no names."""
        if folder := _split(self._files[TESTS])[0]:
            place.departure(
                "wrapping_folder",
                "The two files are inside a folder, not at the ZIP's root.",
                REPACK,
            )
        others = [entry for entry in self._archive.entries if entry not in self._files.values()]
        if count := sum(not (folder and folder.startswith(entry.filename)) for entry in others):
            found = f"The ZIP has {count} other {'entry, which was' if count == 1 else 'entries, which were'} not read."
            place.departure("other_files", found, REPACK)

    @contextmanager
    def entries(self, name: str, with_progress: bool = True) -> Iterator[Iterator[Entry]]:
        on_read = self._advance if with_progress else lambda count: None
        with read_ahead(self._archive.chunks(self._files[name], on_read)) as chunks:
            try:
                yield read_entries(chunks, self._limits, HINTS)
            except Fault as fault:
                if fault.code in ("json_syntax", "json_encoding"):
                    for _ in (
                        chunks
                    ):  # a damaged ZIP garbles its JSON: let a wrong CRC name the true cause
                        pass
                raise

    def _advance(self, count: int) -> None:
        self._read += count
        self._progress(self._read / self._total)


def _split(entry: zipfile.ZipInfo) -> tuple[str, str]:
    folder, slash, name = entry.filename.replace("\\", "/").rpartition("/")
    return folder + slash, name


def _locate(entries: list[zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    entries = [
        entry
        for entry in entries
        if not entry.filename.endswith("/") and not is_clutter(entry.filename)
    ]
    found = {name: [entry for entry in entries if _split(entry)[1] == name] for name in FILES}
    if lacking := [name for name in FILES if not found[name]]:
        held = listing(entry.filename for entry in entries) or "no file"
        raise Fault(
            "file_missing", f"The ZIP lacks {' and '.join(lacking)}: it holds {held}. {REPACK}"
        )
    paths = listing(entry.filename for name in FILES for entry in found[name])
    pairs = [pair for pair in product(*found.values()) if _split(pair[0])[0] == _split(pair[1])[0]]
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
