"""Download the records of a benchmark's official runs."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from memboard.downloads.addresses import address_of
from memboard.downloads.transfer import DownloadError, NotFound, connection, receive, shown
from memboard.progress import progress_bar, tell
from validation.benchmark import Benchmark, OfficialRuns
from validation.text import counted


def download_runs(
    benchmark: Benchmark,
    runs: OfficialRuns,
    checkout: Path,
    mirror: str = "",
    cache: Path | None = None,
) -> list[str]:
    """Download the runs into the empty folder `checkout`, and return a message for each failure.

    A run is left whole or not at all. Files stay in the `cache` only so that an unfinished download
    can resume, since without hashes a wrong file could not be told from a right one later.
    """
    home = shown(address_of(benchmark, "", runs.address, mirror))
    tell(f"Downloading the official runs from {home}")
    source = hashlib.sha256(home.encode()).hexdigest()[:16]
    arrived = (cache or checkout) / "downloads" / f"unfinished-runs-{source}"
    failures = []
    with (
        connection() as http,
        progress_bar(f"Downloading {counted(len(runs.files), 'run')}") as bar,
    ):
        for done, paths in enumerate(runs.files, 1):
            try:
                for path in paths:
                    if _copy_whole(arrived / path, checkout / path):
                        continue
                    address = address_of(benchmark, path, runs.address, mirror)
                    (checkout / path).parent.mkdir(parents=True, exist_ok=True)
                    with (checkout / path).open("wb") as file:
                        receive(http, address, file, runs.most_bytes)
                    _copy_whole(checkout / path, arrived / path)
            except DownloadError as error:
                failures.append(str(error))
                for path in paths:
                    (checkout / path).unlink(missing_ok=True)
                if not isinstance(error, NotFound):  # the other runs would fail likewise
                    return failures
            bar(done / len(runs.files))
    shutil.rmtree(arrived, ignore_errors=True)
    return failures


def _copy_whole(source: Path, target: Path) -> bool:
    """Return whether the file was copied. Another command may clear the cache at any moment."""
    with suppress(OSError):
        content = source.read_bytes()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as own_folder:
            draft = Path(own_folder, "draft")
            draft.write_bytes(content)
            draft.replace(target)
        return True
    return False
