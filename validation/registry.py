"""The benchmarks, in the order in which pages list them."""

from validation.benchmark import Benchmark
from validation.dolphinbench import DOLPHINBENCH
from validation.questionsets.declarations import QUESTION_SETS

BENCHMARKS: dict[str, Benchmark] = {
    benchmark.key: benchmark for benchmark in (DOLPHINBENCH, *QUESTION_SETS)
}
DEFAULT_BENCHMARK = DOLPHINBENCH.key
