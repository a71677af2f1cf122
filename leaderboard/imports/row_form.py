"""Check one row of an import."""

import dataclasses
import re
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError

from leaderboard.models import Description, Trust
from validation.benchmark import Benchmark
from validation.files.tables import read_number
from validation.spreadsheets import FORMULA_STARTS
from validation.text import listing, printable, show

UNKNOWN = ("", "-", "–", "—", "n/a", "na", "none", "null", "unknown", "?")
TEXTS = {
    "memory": 120,
    "run_name": 120,
    "source": 1000,
    "link": 500,
    "note": 2000,
    "shown_with": 120,
}
AMOUNTS = ("cost_usd", "median_latency_seconds", "p95_latency_seconds")
REQUIRED = ("memory", "source", "harness")


@dataclasses.dataclass(frozen=True)
class PublishedRow:
    """A published row holds a result's figures as its source gives them."""

    description: Description
    source: str
    trust: str
    score: float
    items: int
    passes: int | None
    metrics: dict[str, float]
    cost: float | None
    median_latency: float | None
    p95_latency: float | None
    is_ceiling: bool
    shown_with: str  # a known harness, of which the declared one is a variant
    # The columns that its file does not have.
    left_out: frozenset[str] = dataclasses.field(default=frozenset(), compare=False)


class Cell(forms.Field):
    """Reads text as a spreadsheet or a JSON file gives it. Each error names the column."""

    def __init__(self, column: str, longest: int = 40, required: bool = False) -> None:
        super().__init__(required=required, error_messages={"required": f"{column} is empty"})
        self.column = column
        self.longest = longest

    def to_python(self, value: Any) -> Any:
        text = "" if value is None else " ".join(str(value).split())
        if text.startswith("'") and text[1:].startswith(FORMULA_STARTS):  # our export adds it
            text = text[1:]
        if len(text) > self.longest or isinstance(value, list | dict):
            raise self.unexpected(show(value), f"text of up to {self.longest:,} characters")
        return printable(text, self.longest)[: self.longest]

    def unexpected(self, found: str, expected: str) -> ValidationError:
        return ValidationError(f"{self.column} is {found}; {expected} is expected")


class ChoiceCell(Cell):
    """Reads one of a few choices. An empty cell means the first choice."""

    def __init__(self, column: str, *choices: str) -> None:
        super().__init__(column)
        self.choices = choices

    def to_python(self, value: Any) -> str:
        text = super().to_python(value).lower() or self.choices[0]
        if text not in self.choices:
            raise self.unexpected(show(text), f"one of {listing(self.choices[:2])}")
        return text


class NumberCell(Cell):
    def __init__(self, column: str, most: float) -> None:
        super().__init__(column)
        self.most = most

    def to_python(self, value: Any) -> float | None:
        text = super().to_python(value)
        if text.lower() in UNKNOWN:
            return None
        try:
            number = read_number(text)
        except ValueError as error:
            raise ValidationError(f"in {self.column}, {error}") from None
        if not 0 <= number <= self.most:
            raise self.unexpected(text, f"a number from 0 to {self.most:,.0f}")
        return number


class CountCell(NumberCell):
    def to_python(self, value: Any) -> int | None:
        text = str(value).strip()
        if re.fullmatch(r"[1-9][0-9]{0,2}[,.][0-9]{3}", text) and not text.endswith(".000"):
            return int(re.sub(r"\D", "", text))  # a count has no decimals, so those are thousands
        number = super().to_python(value)
        if number is None:
            return None
        if not number.is_integer():
            raise self.unexpected(text, "a whole number")
        return int(number)


class PublishedRowForm(forms.Form):
    """This form has a field for each column that an import for the benchmark may have."""

    def __init__(self, benchmark: Benchmark, cells: dict[str, Any] | None = None) -> None:
        super().__init__(cells)
        self.benchmark = benchmark
        fields = [
            *(Cell(name, longest, name in REQUIRED) for name, longest in TEXTS.items()),
            ChoiceCell("trust", Trust.REPORTED.value, Trust.OFFICIAL.value),
            NumberCell("score", most=100),
            CountCell("passes", most=1e6),
            CountCell("items", most=1e6),
            ChoiceCell("ceiling", "no", "yes", "false", "true", "0", "1"),
            *(NumberCell(name, most=1e9) for name in AMOUNTS),
            *(Cell(field.key, 120, field.key in REQUIRED) for field in benchmark.cohort_fields),
            *(NumberCell(metric.key, most=100) for metric in benchmark.metrics),
        ]
        self.fields = {field.column: field for field in fields}

    def clean_link(self) -> str:
        link = self.cleaned_data["link"]
        if link and not re.fullmatch(r"https?://\S+", link, re.I):
            raise ValidationError(f"link is {show(link)}; an http or https address is expected")
        return link

    def clean(self) -> None:
        if any(self.has_error(name) for name in ("score", "items", "passes")):
            return
        score = self.cleaned_data["score"]
        items = self.cleaned_data["items"]
        passes = self.cleaned_data["passes"]
        if not items:
            raise ValidationError("items, the number of tests or questions, is empty or 0")
        if passes is not None:
            self.cleaned_data["score"] = _score_from_passes(passes, items, score)
        elif score is None:
            raise ValidationError("it has neither score (in percent) nor passes")
        elif 0 < score <= 1 and "%" not in str(self.data["score"]):
            raise ValidationError(
                f"score is {score:g}, which could be a fraction; "
                f"write {score * 100:g} or {score:g}%"
            )

    def messages(self) -> list[str]:
        """Return the error messages in the order of the columns."""
        names = [*self.fields, NON_FIELD_ERRORS]
        return [str(message) for name in names for message in self.errors.get(name, ())]

    def row(self) -> PublishedRow:
        cells = self.cleaned_data
        description = Description(
            memory=cells["memory"],
            run_name=cells["run_name"],
            method=cells["note"],
            link=cells["link"],
            declared={field.key: cells[field.key] for field in self.benchmark.cohort_fields},
        )
        metrics = [metric.key for metric in self.benchmark.metrics]
        return PublishedRow(
            description=description,
            source=cells["source"],
            trust=cells["trust"],
            score=cells["score"],
            items=cells["items"],
            passes=cells["passes"],
            metrics={key: cells[key] for key in metrics if cells[key] is not None},
            cost=cells["cost_usd"],
            median_latency=cells["median_latency_seconds"],
            p95_latency=cells["p95_latency_seconds"],
            is_ceiling=cells["ceiling"] in ("yes", "true", "1"),
            shown_with=cells["shown_with"],
            left_out=frozenset(self.fields.keys() - self.data.keys()),
        )


def _score_from_passes(passes: int, items: int, stated: float | None) -> float:
    """Compute the score, and check it against a stated one that may be a whole percent."""
    if passes > items:
        raise ValidationError(f"passes is {passes}, which is more than its {items} items")
    score = 100 * passes / items
    if stated is not None and abs(stated - score) > 0.51:
        raise ValidationError(f"score is {stated:g}, but {passes} of {items} is {score:.2f}")
    return score
