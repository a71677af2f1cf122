"""This module has the parts that question sets' declarations share. It imports no parser."""

from collections.abc import Mapping
from dataclasses import replace

from validation.benchmark import SUBSET_KEY, Benchmark, CohortField, Metric

JUDGED = "recorded judge"
RECOMPUTED = "recomputed"
FILE_HINT = (
    "Send your harness's result file, or a CSV of id, answer and verdict. It may be gzipped or "
    "zipped."
)
F1_MEANING = "How far the answer and the gold answer use the same words, with no judge involved."
SCORE_LABEL = "Judged correct"
SCORE_MEANING = "the share of its answers that {judge} marked correct"
ROWS_ARE_ADDED_UP = (
    "We check every row of a file against the benchmark's questions, and add the rows up. "
    "We ignore any total that the file gives."
)
RESTS_ON_THE_JUDGE = "rests on the verdicts of the submitter's judge, which we take as recorded"


def judged(labels: dict[str, str], column: bool = True) -> tuple[Metric, ...]:
    """Return metrics that rest on the submitter's judge, given each one's label by its key."""
    return tuple(Metric(key, label, column, basis=JUDGED) for key, label in labels.items())


def recomputed(labels: dict[str, str], column: bool = True) -> tuple[Metric, ...]:
    """Return metrics that are worked out from the answers, given each one's label by its key."""
    return tuple(Metric(key, label, column, basis=RECOMPUTED) for key, label in labels.items())


def asked(
    key: str, label: str, phrase: str, *choices: str, hint: str = "", of_judging: bool = False
) -> CohortField:
    return CohortField(
        key, label, asked=True, phrase=phrase, choices=choices, hint=hint, of_judging=of_judging
    )


def question_set(benchmark: Benchmark, meanings: Mapping[str, str] | None = None) -> Benchmark:
    """Return the benchmark with the metrics and the cohort field that every question set has."""
    meanings = meanings or {}
    metrics = [replace(one, meaning=meanings.get(one.key, "")) for one in benchmark.metrics]
    return replace(
        benchmark,
        metrics=(*metrics, *SPREAD),
        cohort_fields=(*benchmark.cohort_fields, SUBSET),
        has_runs=True,
    )


SPREAD = (
    Metric(
        "deviation",
        "Deviation over passes",
        unit=" points",
        meaning="The sample standard deviation of the score over repeated runs.",
    ),
    Metric(
        "judge_deviation",
        "Deviation over judge runs",
        unit=" points",
        meaning="The standard deviation of the score when the same answers are judged again.",
    ),
)
SUBSET = CohortField(SUBSET_KEY, "Set of questions", absent="all", phrase=", {}", quiet=True)
HARNESS = CohortField(
    "harness",
    "Harness or protocol",
    vocabulary="harness",
    asked=True,
    hint="Name the code that ran the benchmark, or the protocol that you followed.",
)
READER = CohortField(
    "model",
    "Reader model",
    vocabulary="model",
    asked=True,
    phrase=" with {}",
    hint="This model answered the questions.",
)
JUDGE = CohortField(
    "judge",
    "Judge model",
    vocabulary="model",
    asked=True,
    phrase=", judged by {}",
    hint="This model marked the answers.",
    of_judging=True,
)
_PROMPT_HINT = "Give the prompt's usual name, not its text."
READER_PROMPT = asked("reader_prompt", "Reader prompt", ", reader prompt {}", hint=_PROMPT_HINT)
JUDGE_PROMPT = asked(
    "judge_prompt", "Judge prompt", ", judge prompt {}", hint=_PROMPT_HINT, of_judging=True
)
USUAL_FIELDS = (HARNESS, READER, JUDGE, READER_PROMPT, JUDGE_PROMPT)
