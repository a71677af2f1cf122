"""Find the benchmark that a command means: a built-in one, or one that a TOML file declares."""

from contextlib import suppress
from pathlib import Path

from memboard.exits import CommandError
from validation.benchmark import Benchmark, ReleaseError
from validation.indexes import cached_index, is_cached, reading_release
from validation.registry import BENCHMARKS, DEFAULT_BENCHMARK
from validation.text import show


def is_declaration(path: Path | str | None) -> bool:
    return isinstance(path, Path) and path.suffix.lower() == ".toml"


def benchmark_and_release(key: str, release: Path | str) -> tuple[Benchmark, Path | str]:
    """Return the benchmark and the release's path. Without a key, the release decides."""
    if is_declaration(release):
        # This is imported only when needed, because it is slow to load.
        from validation.declared import read_declaration

        benchmark, questions = read_declaration(Path(release))
        if key not in ("", benchmark.key, DEFAULT_BENCHMARK):
            raise CommandError(f"{release} has key = {show(benchmark.key)}, and not {show(key)}.")
        return benchmark, questions
    if not key:
        return _benchmark_of(release), release
    if key not in BENCHMARKS:
        raise CommandError(
            f"{show(key)} is not one of {', '.join(BENCHMARKS)}. "
            "For a declared benchmark, give its .toml file as the release."
        )
    return BENCHMARKS[key], release


def _benchmark_of(release: Path | str) -> Benchmark:
    """Tell a release's benchmark by its hash if that is known, or else by what can read it."""
    default = BENCHMARKS[DEFAULT_BENCHMARK]
    if not isinstance(release, Path):
        return default
    readable = []
    for benchmark in BENCHMARKS.values():
        with suppress(ReleaseError), reading_release():
            sha256, _ = benchmark.engine().identify(release)
            if benchmark is default or (benchmark.download and benchmark.download.sha256 == sha256):
                return benchmark
            readable.append((benchmark, sha256))
    fitting = [benchmark for benchmark, sha256 in readable if is_cached(benchmark, sha256)]
    fitting = fitting or [benchmark for benchmark, _ in readable if _compiles(benchmark, release)]
    if len(fitting) == 1:
        return fitting[0]
    if not fitting and not release.is_file():
        return default  # Its own error says what is missing.
    if not fitting:
        raise CommandError(f"No benchmark can read {release}. Add --benchmark to learn why.")
    keys = " or ".join(benchmark.key for benchmark in fitting)
    raise CommandError(f"{release} could be a release of {keys}. Say which with --benchmark.")


def _compiles(benchmark: Benchmark, release: Path) -> bool:
    with suppress(ReleaseError):
        return bool(cached_index(benchmark, release))
    return False
