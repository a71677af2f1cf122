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
    """Return the first benchmark that can read the release, or the default one for `official`.

    LifeBench can read some of LoCoMo's files, and not the other way round.
    """
    default = BENCHMARKS[DEFAULT_BENCHMARK]
    if not isinstance(release, Path):
        return default
    candidates = []
    for benchmark in BENCHMARKS.values():
        if benchmark.uses_questions_of:
            continue
        with suppress(ReleaseError), reading_release():
            sha256, _ = benchmark.engine().identify(release)
            # A large file is slow to compile, so what is known of its hash comes first.
            is_official = benchmark.download and benchmark.download.sha256 == sha256
            if benchmark is default or is_official or is_cached(benchmark, sha256):
                return benchmark
            candidates.append(benchmark)
    for benchmark in candidates:
        with suppress(ReleaseError):
            cached_index(benchmark, release)
            return benchmark
    if release.is_file():
        raise CommandError(f"No benchmark can read {release}. Add --benchmark to learn why.")
    return default  # Its own error says what the folder lacks.
