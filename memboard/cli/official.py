"""The word `official` in place of a release's path."""

import os
from pathlib import Path

from memboard.exits import CommandError
from memboard.progress import tell
from validation.benchmark import OFFICIAL, Benchmark
from validation.indexes import cache_folder


def release_path(benchmark: Benchmark, given: Path | str, mirror: str = "") -> Path:
    """Downloads the official release, if that is what was given and the cache lacks it."""
    if given != OFFICIAL:
        if mirror:
            raise CommandError(f"--mirror needs “{OFFICIAL}” in place of the release's path.")
        return Path(given)
    # Here, so that a check with a path does not wait for the HTTP client to load.
    from memboard.downloads.releases import official_release

    if os.path.lexists(OFFICIAL):
        tell(f"“{OFFICIAL}” means the official download. For the one here, write ./{OFFICIAL}")
    return official_release(benchmark, cache_folder(), mirror)
