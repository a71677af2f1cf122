from validation.benchmark import Benchmark
from validation.registry import BENCHMARKS


def benchmark_for(key: str, declaration: str = "") -> Benchmark:
    """Return the benchmark that the declaration's text describes, or else the built-in one."""
    if not declaration:
        return BENCHMARKS[key]
    from validation.declared import declared_benchmark  # Pydantic is slow to import.

    return declared_benchmark(declaration)
