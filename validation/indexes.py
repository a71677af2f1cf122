"""This module compiles each release once, and caches its index by its hash."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import jiter
import platformdirs

from validation.benchmark import Benchmark, Index, ReleaseError
from validation.version import validator_version


def cache_folder() -> Path:
    return Path(os.environ.get("MEMBOARD_CACHE_DIR") or platformdirs.user_cache_dir("memboard"))


def compile_release(benchmark: Benchmark, path: Path) -> tuple[str, Index]:
    """Verify every file of a release, and return its hash and its index."""
    engine = benchmark.engine()
    with reading_release():
        sha256, _ = engine.identify(path)
        return sha256, engine.compile_release(path)


def cached_index(benchmark: Benchmark, path: Path) -> Index:
    """Return a release's index, compiling it again only if a file or the code has changed."""
    with reading_release():
        sha256, files = benchmark.engine().identify(path)
        stamp = _stamp(benchmark, files)
    entry = _cache_entry(benchmark, sha256)
    folder = entry.parent
    with suppress(OSError, ValueError, KeyError, TypeError):
        cached = jiter.from_json(entry.read_bytes(), cache_mode="keys")
        if cached["stamp"] == stamp:
            return cached["index"]
    _, index = compile_release(benchmark, path)
    with suppress(OSError):  # Without a cache, the next check is only slower.
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as out:
            out.write(json.dumps({"stamp": stamp, "index": index}))
        Path(out.name).replace(entry)
    return index


def is_cached(benchmark: Benchmark, sha256: str) -> bool:
    """Return whether this machine has compiled a release with this hash for this benchmark."""
    return _cache_entry(benchmark, sha256).exists()


def _cache_entry(benchmark: Benchmark, sha256: str) -> Path:
    return cache_folder() / "releases" / f"{benchmark.key}-{sha256}.json"


@contextmanager
def reading_release() -> Iterator[None]:
    """Turn a failure to read a file into a `ReleaseError`."""
    try:
        yield
    except OSError as error:
        raise ReleaseError(
            f"Cannot read {error.filename}: {error.strerror}. "
            "A whole, unchanged release is expected."
        ) from None


def _stamp(benchmark: Benchmark, files: list[Path]) -> str:
    states = [(state.st_size, state.st_mtime_ns) for state in map(Path.stat, files)]
    return hashlib.sha256(repr((validator_version(benchmark), states)).encode()).hexdigest()
