"""Finding a release's benchmark, whether it is built in or declared."""

from validation.benchmark import Benchmark
from validation.registry import BENCHMARKS


def benchmark_for(key: str, declaration: str = "") -> Benchmark:
    """A built-in benchmark, or the one that the text of a declaration file describes."""
    if not declaration:
        return BENCHMARKS[key]
    from validation.declared import declared_benchmark  # pydantic is slow to import

    return declared_benchmark(declaration)
