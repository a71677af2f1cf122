"""Let a command take the word `official` in place of a release's path."""

import os
from pathlib import Path

from memboard.exits import CommandError
from memboard.progress import tell
from validation.benchmark import OFFICIAL, Benchmark
from validation.indexes import cache_folder


def release_path(benchmark: Benchmark, given: Path | str, mirror: str = "") -> Path:
    """Return the release's path. For `official`, first download whatever the cache lacks."""
    if given != OFFICIAL:
        if mirror:
            raise CommandError(f"--mirror needs “{OFFICIAL}” in place of the release's path.")
        return Path(given)
    # This is imported late, so that a check with a path does not load the HTTP client.
    from memboard.downloads.releases import official_release

    if os.path.lexists(OFFICIAL):
        tell(f"“{OFFICIAL}” means the official download. For the one here, write ./{OFFICIAL}")
    return official_release(benchmark, cache_folder(), mirror)
