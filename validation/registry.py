"""This module lists the built-in benchmarks, in the order in which pages show them."""

from validation.benchmark import Benchmark
from validation.dolphinbench import DOLPHINBENCH
from validation.questionsets.emobench import EMO_BENCH
from validation.questionsets.esmemeval import ES_MEMEVAL
from validation.questionsets.lifebench import LIFEBENCH
from validation.questionsets.locomo import LOCOMO
from validation.questionsets.longmemeval import LONGMEMEVAL
from validation.questionsets.retrieval import LOCOMO_RETRIEVAL, LONGMEMEVAL_RETRIEVAL
from validation.questionsets.wirecat import WIRECAT

QUESTION_SETS = (LOCOMO, LONGMEMEVAL, LIFEBENCH, WIRECAT, EMO_BENCH, ES_MEMEVAL)
_RETRIEVAL_SETS = (LOCOMO_RETRIEVAL, LONGMEMEVAL_RETRIEVAL)
BENCHMARKS: dict[str, Benchmark] = {
    benchmark.key: benchmark for benchmark in (DOLPHINBENCH, *QUESTION_SETS, *_RETRIEVAL_SETS)
}
DEFAULT_BENCHMARK = DOLPHINBENCH.key
