"""Recognise a demo release's sample files by their hashes."""

import hashlib
from functools import cache

from leaderboard.models import Release
from validation.registry import BENCHMARKS


def is_sample(release: Release, sha256: str) -> bool:
    """Return whether this is a demo sample, for which every uploader gets a row of their own."""
    return release.is_demo and sha256 in _sample_hashes(release.benchmark)


@cache
def _sample_hashes(benchmark: str) -> set[str]:
    demo = BENCHMARKS[benchmark].demo
    files = [demo().build_sample(name) for name in demo().samples] if demo else []
    return {hashlib.sha256(file).hexdigest() for file in files}
