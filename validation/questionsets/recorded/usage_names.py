"""This module tells from a field's name which usage it records, in which unit, and whose."""

from typing import Literal, NamedTuple

from validation.questionsets import field_names
from validation.questionsets.field_names import vocabulary

Measure = Literal["latency", "input_tokens", "output_tokens", "cost"]
# The step of the work that a field is about. It is "unnamed" for a field such as `latency_ms`.
Step = Literal["total", "unnamed", "answer", "retrieval", "judge"]

MILLISECONDS = vocabulary("ms msec millis millisecond")
_SECONDS = vocabulary("s sec second")
_TIME = vocabulary("latency time timing duration elapsed")
_DOLLARS = vocabulary("usd dollar")
_INPUT = vocabulary("input prompt in context ctx")
_OUTPUT = vocabulary("output completion out")
_STEPS: dict[Step, frozenset[str]] = {
    "judge": field_names.JUDGE | vocabulary("scoring scorer"),
    "retrieval": vocabulary("retrieval retrieve retrieved search recall query context ctx"),
    "answer": vocabulary(
        "answer answering answerer response hypothesis prediction generation generate gen reader "
        "inference"
    ),
    "total": vocabulary("total e2 e end to"),  # "e2e" is split into two words
}
# These words add nothing to what a field means.
_NEUTRAL = vocabulary(
    "usage metric stat meta metadata perf performance result llm model api num n count used "
    "approx est estimate estimated wall cost token in"
)
_KNOWN = _NEUTRAL.union(*_STEPS.values())


class UsageName(NamedTuple):
    measure: Measure
    step: Step


def usage_name(words: frozenset[str]) -> UsageName | None:
    """Return what the words of a field's path plainly say, or None.

    Every word must be known, since any other can change the meaning: `cached_input_tokens`,
    `max_context_tokens` and `ingest_ms` are not what a question's answer used.
    """
    if "end" in words and "to" not in words:
        return None  # `end_time_s` is a clock's reading.
    step: Step = next((step for step, own in _STEPS.items() if words & own), "unnamed")
    rest = words - _KNOWN if step != "judge" else words
    if "token" in words and not words & (MILLISECONDS | _SECONDS | _DOLLARS | {"cost"}):
        if words & _OUTPUT and (rest <= _OUTPUT or step == "judge"):
            return UsageName("output_tokens", step)
        if words & _INPUT and (rest <= _INPUT or step == "judge"):
            return UsageName("input_tokens", step)
    elif words & _DOLLARS:
        if rest <= _DOLLARS or step == "judge":
            return UsageName("cost", step)
    elif _is_latency(words, rest, step):
        return UsageName("latency", step)
    return None


def _is_latency(words: frozenset[str], rest: frozenset[str], step: Step) -> bool:
    units = words & (MILLISECONDS | _SECONDS)
    if len(units) != 1 or "token" in words:
        return False
    if step == "unnamed" and not words & (_TIME - {"timing"} | {"second"}):
        return False  # A bare `ms` or `timing_ms` does not say what was timed.
    return step == "judge" or rest <= _TIME | units
