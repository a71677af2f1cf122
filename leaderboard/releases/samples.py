"""Knowing a demo release's samples by their bytes."""

import hashlib
from functools import cache

from leaderboard.models import Release
from validation.registry import BENCHMARKS


def is_sample(release: Release, sha256: str) -> bool:
    """Every visitor uploads the same bytes, and each gets a row of their own on the demo."""
    return release.is_demo and sha256 in _sample_hashes(release.benchmark)


@cache
def _sample_hashes(benchmark: str) -> set[str]:
    demo = BENCHMARKS[benchmark].demo
    files = [demo().build_sample(name) for name in demo().samples] if demo else []
    return {hashlib.sha256(file).hexdigest() for file in files}
