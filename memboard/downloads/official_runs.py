"""Downloading the records of a benchmark's official runs."""

from pathlib import Path

from memboard.cli.output import progress_bar, tell
from memboard.downloads.addresses import address_of
from memboard.downloads.transfer import DownloadError, NotFound, connection, receive, shown
from validation.benchmark import Benchmark, OfficialRuns
from validation.text import counted


def download_runs(
    benchmark: Benchmark, runs: OfficialRuns, checkout: Path, mirror: str = ""
) -> list[str]:
    """Fills an empty folder as a checkout has them. Gives what went wrong, if anything.

    Nothing is cached, since without hashes a wrong file could not be told from a right one later.
    A run is left whole or not at all.
    """
    home = shown(address_of(benchmark, "", runs.address, mirror))
    tell(f"Downloading the official runs from {home}")
    failures = []
    with (
        connection() as http,
        progress_bar(f"Downloading {counted(len(runs.files), 'run')}") as bar,
    ):
        for done, paths in enumerate(runs.files, 1):
            try:
                for path in paths:
                    address = address_of(benchmark, path, runs.address, mirror)
                    (checkout / path).parent.mkdir(parents=True, exist_ok=True)
                    with (checkout / path).open("wb") as file:
                        receive(http, address, file, runs.most_bytes)
            except DownloadError as error:
                failures.append(str(error))
                for path in paths:
                    (checkout / path).unlink(missing_ok=True)
                if not isinstance(error, NotFound):  # the other runs would fail likewise
                    break
            bar(done / len(runs.files))
    return failures
