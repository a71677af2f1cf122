"""Releases compiled once and cached by their hash."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import jiter
import platformdirs

from validation.benchmark import Benchmark, Index, ReleaseError
from validation.version import validator_version


def cache_folder() -> Path:
    return Path(os.environ.get("MEMBOARD_CACHE_DIR") or platformdirs.user_cache_dir("memboard"))


def compile_release(benchmark: Benchmark, path: Path) -> tuple[str, Index]:
    """Verifies every file of a release. Gives its hash and its index."""
    engine = benchmark.engine()
    try:
        return engine.identify(path)[0], engine.compile_release(path)
    except OSError as error:
        raise _unreadable(error) from None


def cached_index(benchmark: Benchmark, path: Path) -> Index:
    """The index of a release, verified again only if one of its files or the validator has changed."""
    try:
        sha256, files = benchmark.engine().identify(path)
        stamp = _stamp(files)
    except OSError as error:
        raise _unreadable(error) from None
    folder = cache_folder() / "releases"
    entry = folder / f"{benchmark.key}-{sha256}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        cached = jiter.from_json(entry.read_bytes(), cache_mode="keys")
        if cached["stamp"] == stamp:
            return cached["index"]
    _, index = compile_release(benchmark, path)
    with suppress(OSError):  # without a cache the next check is only slower
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as out:
            out.write(json.dumps({"stamp": stamp, "index": index}))
        Path(out.name).replace(entry)
    return index


def _stamp(files: list[Path]) -> str:
    states = [(state.st_size, state.st_mtime_ns) for state in map(Path.stat, files)]
    return hashlib.sha256(repr((validator_version(), states)).encode()).hexdigest()


def _unreadable(error: OSError) -> ReleaseError:
    return ReleaseError(
        f"Cannot read {error.filename}: {error.strerror}. A whole, unchanged release is expected."
    )
