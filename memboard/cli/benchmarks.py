"""Find the benchmark that a command means: a built-in one, or one that a TOML file declares."""

from pathlib import Path

from memboard.exits import CommandError
from validation.benchmark import Benchmark
from validation.registry import BENCHMARKS, DEFAULT_BENCHMARK
from validation.text import show


def is_declaration(path: Path | str | None) -> bool:
    return isinstance(path, Path) and path.suffix.lower() == ".toml"


def benchmark_and_release(key: str, release: Path | str) -> tuple[Benchmark, Path | str]:
    """Return the benchmark and the release's path. A TOML declaration supplies both."""
    if is_declaration(release):
        # This is imported only when needed, because it is slow to load.
        from validation.declared import read_declaration

        benchmark, questions = read_declaration(Path(release))
        if key not in (benchmark.key, DEFAULT_BENCHMARK):
            raise CommandError(f"{release} has key = {show(benchmark.key)}, and not {show(key)}.")
        return benchmark, questions
    if key not in BENCHMARKS:
        raise CommandError(
            f"{show(key)} is not one of {', '.join(BENCHMARKS)}. "
            "For a declared benchmark, give its .toml file as the release."
        )
    return BENCHMARKS[key], release
