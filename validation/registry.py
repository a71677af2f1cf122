"""The benchmarks, in the order in which pages list them."""

from validation.benchmark import Benchmark
from validation.dolphinbench import DOLPHINBENCH

BENCHMARKS: dict[str, Benchmark] = {benchmark.key: benchmark for benchmark in (DOLPHINBENCH,)}
DEFAULT_BENCHMARK = DOLPHINBENCH.key
