"""This module gives a comparison as JSON. `memboard compare` and the site's gate both answer so."""

from collections.abc import Iterable
from typing import Any

from validation.benchmark import Benchmark
from validation.comparison.conditions import DifferingCondition
from validation.comparison.pairing import Group, Pairing

GROUPS_CAUTION = (
    "Many groups invite false alarms, so their intervals are widened to allow for that."
)
# Each key of a summary that says what a run used, with its label and the format of its value.
_USAGE = {
    "median_latency_seconds": ("Median latency, as recorded", "{:,.2f} s"),
    "median_input_tokens": ("Median input tokens, as recorded", "{:,.0f}"),
    "total_cost_usd": ("Total cost, as recorded", "${:,.2f}"),
    "median_answer_words": ("Median answer length, in words", "{:,.0f}"),
}


def usage_of(pairing: Pairing) -> dict[str, tuple[float | None, float | None]]:
    """Return the run's and the baseline's value of each figure that at least one of them has."""
    both = {
        key: (pairing.run.summary.get(key), pairing.baseline.summary.get(key)) for key in _USAGE
    }
    passes = {len(side.summary.get("pass_scores", ())) for side in (pairing.run, pairing.baseline)}
    if pairing.is_on_some_questions or len(passes) > 1:
        del both["total_cost_usd"]  # The run that answered less would seem to be cheaper.
    return {key: values for key, values in both.items() if values != (None, None)}


def usage_lines(usage: dict[str, tuple[float | None, float | None]]) -> list[list[str]]:
    """Return a table's lines: a label, the run's value and the baseline's."""
    lines = []
    for key, (label, pattern) in _USAGE.items():
        if key in usage:
            cells = ["unknown" if value is None else pattern.format(value) for value in usage[key]]
            lines.append([label, *cells])
    return lines


def as_json(
    pairing: Pairing, differing: Iterable[DifferingCondition], hides_outcomes: bool = False
) -> dict[str, Any]:
    difference = pairing.difference
    identical = pairing.identical
    failures = [] if hides_outcomes else pairing.failures
    return {
        "worse": pairing.is_worse,
        "sentence": pairing.sentence,
        "difference": difference.points,
        "interval": (difference.low, difference.high),
        "p_value": difference.p_value,
        "questions": len(pairing.pairs),
        "groups": [_group(group, pairing.benchmark) for group in pairing.groups],
        "differing": [str(condition) for condition in differing],
        "identical_answers": None if identical is None else len(identical),
        "about_identical": pairing.about_identical,
        "usage": usage_of(pairing),
        "failures": {kind: (ours, theirs) for kind, ours, theirs in failures},
        "outcomes_hidden": hides_outcomes,
        "regressed": [] if hides_outcomes else [pair.run.id for pair in pairing.regressed],
        "improved": [] if hides_outcomes else [pair.run.id for pair in pairing.improved],
    }


def _group(group: Group, benchmark: Benchmark) -> dict[str, Any]:
    return {
        "name": group.name,
        "label": benchmark.label_of_group(group.name),
        "questions": group.questions,
        "score": group.score,
        "baseline_score": group.baseline_score,
        "difference": group.difference.points,
        "interval": (group.difference.low, group.difference.high),
        "finding": group.finding,
    }
