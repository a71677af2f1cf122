"""This module reads the latency, input tokens and cost that rows record for each question."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

from validation.files.tables import read_number
from validation.questionsets import field_names
from validation.questionsets.recorded.row_fields import RowFields, values_of
from validation.questionsets.recorded.usage_names import MILLISECONDS, Measure, Step, usage_name
from validation.questionsets.run import JUDGES_FILE, Item
from validation.report import NO_FIELD, Costs, ItemUsage, UsageRole
from validation.sums import percentile
from validation.text import listing, printable, show

_LARGEST = 1e9  # A larger number is a time of day or an id, and no amount.
_MOST_CANDIDATES = 24
_RISING_BY_CHANCE = 10  # This many different amounts may be in order by chance, but no more.
_CACHED = ("cache_read_input_tokens", "cache_creation_input_tokens")
_ALIKE = 0.05  # Two fields whose means are this close record the same thing.
# This share of the rows must have a field. A total that lacks many rows would be too low.
_LEAST_SHARE: dict[UsageRole, float] = {"latency": 0.5, "input_tokens": 0.5, "cost": 0.95}
# Each unit has how many of it make a second, and its words in a field's name.
_TIME_UNITS: dict[str, tuple[float, frozenset[str]]] = {
    "milliseconds": (1e3, MILLISECONDS),
    "microseconds": (1e6, field_names.vocabulary("us usec micro microsecond")),
    "minutes": (1 / 60, field_names.vocabulary("min minute")),
    "seconds": (1, frozenset()),
}
# Chinese and Japanese are written without spaces, so each of their characters counts as a word.
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True)
class _Column:
    """A column has one field's amounts, in seconds, tokens or dollars."""

    path: str
    step: Step
    by_question: dict[str, list[float]]
    amounts: list[float]
    share: float  # of the rows that have an amount


class Usage:
    """This class chooses a field for each role, unless `fields` names one, and reads it."""

    def __init__(self, rows: RowFields, fields: Mapping[str, str]) -> None:
        self._rows = rows
        self._columns: dict[UsageRole, _Column] = {}
        self._doubtful: list[str] = []
        self._declined = [role for role in _LEAST_SHARE if fields.get(role) == NO_FIELD]
        self._candidates = self._find_candidates()
        self._doubts_unnamed = self._is_unnamed_the_judge()
        for role in _LEAST_SHARE:
            if role in self._declined:
                continue
            column = self._named(role, fields[role]) if role in fields else self._choose(role)
            if column:
                self._columns[role] = column

    def figures(self, of_layout: Costs) -> Costs:
        """Return the run's figures. `of_layout` has those that its layout keeps in another file."""
        figures = of_layout.copy()
        if "latency" in self._declined:
            figures.pop("median_latency_seconds", None)
            figures.pop("p95_latency_seconds", None)
        if "cost" in self._declined:
            figures.pop("total_cost_usd", None)
        if latency := self._columns.get("latency"):
            figures["median_latency_seconds"] = median(latency.amounts)
            figures["p95_latency_seconds"] = percentile(latency.amounts, 0.95)
        if tokens := self._columns.get("input_tokens"):
            figures["median_input_tokens"] = median(tokens.amounts)
        if cost := self._columns.get("cost"):
            figures["total_cost_usd"] = math.fsum(cost.amounts)
        if self._columns:
            figures["usage_fields"] = {role: _shown(one) for role, one in self._columns.items()}
        return figures

    def of_question(self, key: str) -> ItemUsage:
        """Return the mean latency and tokens of the question's passes, and the cost of them all."""
        usage: ItemUsage = {}
        for role, column in self._columns.items():
            if amounts := column.by_question[key]:
                usage[role] = math.fsum(amounts) / (1 if role == "cost" else len(amounts))
        return usage

    def evidence(self) -> dict[str, str]:
        """Say which fields were read and which were left out, under a heading each."""
        evidence = {}
        if self._columns:
            read = (_described(role, column) for role, column in self._columns.items())
            evidence["Usage read"] = ", ".join(read)
        if self._doubtful:
            evidence["Usage left out"] = (
                f"{listing(self._doubtful)}. Such a field may be the judge's own, cover only some "
                "rows or disagree with another. To read one, name it with --map latency=FIELD, "
                "input_tokens=FIELD or cost=FIELD."
            )
        return evidence

    def _find_candidates(self) -> dict[Measure, list[_Column]]:
        candidates: dict[Measure, list[_Column]] = {}
        for path, words in self._rows.own_fields():
            name = usage_name(words - field_names.PASS if "*" in path else words)
            if name and sum(map(len, candidates.values())) < _MOST_CANDIDATES:
                column = self._read(name.measure, path, name.step)
                if any(column.amounts):  # A harness writes 0 for what it does not measure.
                    candidates.setdefault(name.measure, []).append(column)
        return candidates

    def _is_unnamed_the_judge(self) -> bool:
        """Tell whether the judge's script added fields such as `cost_usd` without naming itself.

        They then record less than answering alone took, or too few tokens to write the answers.
        """
        for measure, columns in self._candidates.items():
            unnamed = [fmean(one.amounts) for one in columns if one.step == "unnamed"]
            if not unnamed:
                continue
            least = [fmean(one.amounts) for one in columns if one.step == "answer"]
            if measure == "output_tokens":
                least.append(median_answer_words(self._rows.items) or 0)
            if max(unnamed) < max(least, default=0) / 2:
                return True
        return False

    def _choose(self, role: UsageRole) -> _Column | None:
        columns = self._candidates.get(role, [])
        steps: tuple[Step, ...] = ("total", "unnamed", "answer", "retrieval")
        if any(column.step == "judge" for column in columns):
            steps = ("answer", "unnamed", "retrieval")  # A total may include the judge's share.
        for step in steps:
            rivals = [column for column in columns if column.step == step]
            usable = [column for column in rivals if self._is_usable(role, column)]
            means = [fmean(column.amounts) for column in usable]
            if usable and max(means) - min(means) <= _ALIKE * max(means):
                return usable[0]
            self._doubtful += map(_shown, rivals)
        return None

    def _is_usable(self, role: UsageRole, column: _Column) -> bool:
        if column.share < _LEAST_SHARE[role] or (column.step == "unnamed" and self._doubts_unnamed):
            return False
        may_add_up = column.step == "total" or len(set(column.amounts)) > _RISING_BY_CHANCE
        if may_add_up and column.amounts == sorted(column.amounts):
            return False  # It is a running total, or the whole run's figure in every row.
        if column.step == "total" and self._has_other_work(role, column):
            return False
        return column.step != "retrieval" if role == "cost" else median(column.amounts) > 0

    def _has_other_work(self, role: UsageRole, total: _Column) -> bool:
        """Tell whether a total is far above answering and retrieval, as it is with ingestion."""
        parts = [one for one in self._candidates[role] if one.step in ("answer", "retrieval")]
        has_answering = any(one.step == "answer" for one in parts)
        return has_answering and median(total.amounts) > 3 * sum(
            median(one.amounts) for one in parts
        )

    def _named(self, role: UsageRole, name: str) -> _Column:
        column = self._read(role, self._rows.named(role, name), "unnamed")
        if not column.amounts:
            raise self._rows.question(role, f"No row has a number from 0 up in {show(name)}.")
        return column

    def _read(self, measure: Measure, path: str, step: Step) -> _Column:
        divisor = _TIME_UNITS[_time_unit(path)][0] if measure == "latency" else 1
        by_question = {}
        count = 0
        for item in self._rows.items:
            values = _each_pass(item, path)
            count += len(values)
            found = [_amount(value, measure, divisor) for value in values]
            # Anthropic's API leaves cached tokens out of `input_tokens`, and lists them beside it.
            for name in _CACHED if field_names.leaf(path) == "input_tokens" else ():
                cached = _each_pass(item, path.removesuffix("input_tokens") + name)
                more = iter([_amount(value, measure, divisor) or 0 for value in cached])
                found = [None if own is None else own + next(more, 0) for own in found]
            by_question[item.id] = [amount for amount in found if amount is not None]
        if measure == "cost" and self._repeats_answers(by_question):
            count //= max(map(len, by_question.values()))
            by_question = {key: amounts[:1] for key, amounts in by_question.items()}
        amounts = [amount for own in by_question.values() for amount in own]
        return _Column(path, step, by_question, amounts, len(amounts) / max(count, 1))

    def _repeats_answers(self, costs: dict[str, list[float]]) -> bool:
        """Tell whether each pass judges the same answers again, and copies what they cost."""
        has_one_answer = all(len(set(item.answers)) <= 1 for item in self._rows.items)
        return has_one_answer and {len(set(own)) for own in costs.values()} - {0} == {1}


def median_answer_words(items: list[Item]) -> float | None:
    """Return the median length of the answers, or None if the run has none."""
    lengths = [_count_words(given) for item in items for given in item.answers]
    return median(lengths) if any(lengths) else None


def _count_words(text: str) -> int:
    return len((text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)).split())


def _each_pass(item: Item, path: str) -> list[Any]:
    """A row that lists an answer for each pass may list an amount for each in the same way."""
    values = values_of(item, path)
    if len(values) == 1 and type(values[0]) is list and len(values[0]) == len(item.answers):
        return values[0]
    return values


def _amount(value: Any, measure: Measure, divisor: float) -> float | None:
    if type(value) is str and len(value) < 50:
        if measure in ("latency", "cost") and divisor <= 1:
            value = value.replace(",", ".")  # No question takes thousands of seconds or dollars.
        with suppress(ValueError):
            is_count = measure.endswith("tokens") and re.fullmatch(r"\d{1,3}([,.]\d{3})+", value)
            value = read_number(re.sub("[,.]", "", value) if is_count else value)
    return value / divisor if type(value) in (int, float) and 0 <= value < _LARGEST else None


def _time_unit(path: str) -> str:
    named = (unit for unit, (_, words) in _TIME_UNITS.items() if field_names.has(path, words))
    return next(named, "seconds")


def _shown(column: _Column) -> str:
    return printable(column.path.removeprefix(JUDGES_FILE), 100)


def _described(role: UsageRole, column: _Column) -> str:
    remarks = []
    if role == "latency":
        remarks.append(_time_unit(column.path))
        if column.step == "retrieval":
            remarks.append("the search alone")
    if column.share < 1:
        remarks.append(f"in {math.floor(100 * column.share)}% of the rows")
    described = f"{role}={_shown(column)}"
    return f"{described} ({', '.join(remarks)})" if remarks else described
