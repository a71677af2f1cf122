"""Reading published figures from a CSV or JSON file, with an error for each line that needs mending."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from leaderboard.models import Trust
from validation.benchmark import Benchmark
from validation.files.tables import column_key, read_number, read_table
from validation.findings import Fault
from validation.text import listing, printable, show

MOST_BYTES, MOST_ROWS = 1 << 20, 1000
TEXTS = {
    "memory": 120,
    "run_name": 120,
    "source": 1000,
    "link": 500,
    "note": 2000,
    "shown_with": 120,
}
AMOUNTS = {
    "cost_usd": "cost",
    "median_latency_seconds": "median_latency",
    "p95_latency_seconds": "p95_latency",
}
UNKNOWN = ("", "-", "–", "—", "n/a", "na", "none", "null", "unknown", "?")


@dataclass
class Figures:
    rows: list[tuple[int, dict[str, Any]]] = field(
        default_factory=list
    )  # line, and the fields of a result
    errors: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # columns


def columns(benchmark: Benchmark) -> list[str]:
    own = [part.key for part in benchmark.cohort_fields] + [
        metric.key for metric in benchmark.metrics
    ]
    return [*TEXTS, "trust", "score", "passes", "items", "ceiling", *AMOUNTS, *own]


def read_figures(benchmark: Benchmark, text: str) -> Figures:
    try:
        return parse_rows(
            benchmark, _json_rows(text) if text.lstrip().startswith(("[", "{")) else _csv_rows(text)
        )
    except Fault as fault:
        return Figures(errors=[fault.message])


def parse_rows(benchmark: Benchmark, rows: Iterable[tuple[int, dict[str, Any]]]) -> Figures:
    figures, known = Figures(), set(columns(benchmark))
    for count, (line, cells) in enumerate(rows, 1):
        if count > MOST_ROWS:
            return Figures(
                errors=[
                    f"The file has more than the limit of {MOST_ROWS:,} rows. Import it in pieces."
                ]
            )
        figures.ignored += [key for key in cells if key not in known and key not in figures.ignored]
        row = _Row(cells)
        figures.rows.append((line, row.fields(benchmark)))
        figures.errors += [f"Line {line}: {error}." for error in row.errors]
    if not figures.rows:
        figures.errors.append("The file has no rows.")
    return figures


def _csv_rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    rows = read_table(text, lambda keys: {"memory", "harness"} <= keys)
    if rows is None:
        raise Fault(
            "table_header",
            "No line near the top has the column names memory and harness. Add a header.",
        )
    return rows


def _json_rows(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """A list of objects, or one object after another."""
    decoder, between = json.JSONDecoder(), re.compile(r"[\s,\[\]]*")
    at, line = 0, 1
    while (start := between.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            row, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise Fault(
                "json_syntax", f"Line {getattr(error, 'lineno', line)}: the JSON cannot be read."
            ) from None
        if not isinstance(row, dict):
            raise Fault(
                "wrong_type",
                f"Line {line}: found {show(row)}; an object for each result is expected.",
            )
        yield line, {column_key(key): value for key, value in row.items()}
        line += text.count("\n", start, at)
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        raise Fault(
            "json_cut_off",
            f"Line {line}: the list is not closed, so the file may have been cut off.",
        )


class _Row:
    def __init__(self, cells: dict[str, Any]) -> None:
        self._cells, self.errors = cells, list[str]()

    def fields(self, benchmark: Benchmark) -> dict[str, Any]:
        texts = {key: self._text(key, most) for key, most in TEXTS.items()}
        declared = {part.key: self._text(part.key, 120) for part in benchmark.cohort_fields}
        self.errors += [
            f"{key} is empty"
            for key in ("memory", "source", "harness")
            if not (texts | declared)[key]
        ]
        if texts["link"] and not re.fullmatch(r"https?://\S+", texts["link"], re.I):
            self.errors.append(
                f"link is {show(texts['link'])}; an http or https address is expected"
            )
        trust = self._choice("trust", (Trust.REPORTED, Trust.OFFICIAL))
        metrics = {metric.key: self._number(metric.key, 100) for metric in benchmark.metrics}
        score, items, passes = self._score()
        summary = {"metrics": {key: value for key, value in metrics.items() if value is not None}}
        return {
            **{key: texts[key] for key in ("memory", "run_name", "source", "link")},
            **{name: self._number(key, 1e9) for key, name in AMOUNTS.items()},
            "method": texts["note"],
            **(
                {"placed_harness": texts["shown_with"]} if texts["shown_with"] else {}
            ),  # or a correction is undone
            "declared": declared,
            "trust": trust,
            "score": score,
            "items": items,
            "summary": summary if passes is None else {**summary, "passes": passes},
            "is_ceiling": self._choice("ceiling", ("no", "yes", "false", "true", "0", "1"))
            in ("yes", "true", "1"),
        }

    def _score(self) -> tuple[float, int, int | None]:
        before = len(self.errors)
        score, items, passes = (
            self._number("score", 100),
            self._count("items"),
            self._count("passes"),
        )
        if len(self.errors) > before:
            pass
        elif not items:
            self.errors.append("items, the number of tests or questions, is empty or 0")
        elif passes is not None and passes > items:
            self.errors.append(f"passes is {passes}, which is more than its {items} items")
        elif passes is not None:
            if score is not None and abs(score - 100 * passes / items) > 0.51:
                self.errors.append(
                    f"score is {score:g}, but {passes} of {items} is {100 * passes / items:.2f}"
                )
            return 100 * passes / items, items, passes
        elif score is None:
            self.errors.append("it has neither score (in percent) nor passes")
        elif 0 < score <= 1 and "%" not in self._text("score", 40):
            self.errors.append(
                f"score is {score:g}, which could be a fraction; write {score * 100:g} or {score:g}%"
            )
        return score or 0, items or 1, None

    def _text(self, key: str, most: int) -> str:
        value = self._cells.get(key)
        text = "" if value is None else " ".join(str(value).split())
        if len(text) > most or isinstance(value, list | dict):
            self.errors.append(
                f"{key} is {show(value)}; text of up to {most:,} characters is expected"
            )
        return printable(text, most)[:most]

    def _choice(self, key: str, choices: tuple[str, ...]) -> str:
        """The first choice is the default."""
        text = self._text(key, 40).lower() or str(choices[0])
        if text not in choices:
            self.errors.append(
                f"{key} is {show(text)}; one of {listing(map(str, choices[:2]))} is expected"
            )
        return text

    def _number(self, key: str, most: float) -> float | None:
        text = self._text(key, 40)
        if text.lower() in UNKNOWN:
            return None
        try:
            number = read_number(text)
        except ValueError as error:
            self.errors.append(f"in {key}, {error}")
            return None
        if not 0 <= number <= most:
            self.errors.append(f"{key} is {text}; a number from 0 to {most:,.0f} is expected")
        return number

    def _count(self, key: str) -> int | None:
        text = self._text(key, 40)
        if re.fullmatch(r"[1-9][0-9]{0,2}([,.][0-9]{3})", text) and not text.endswith(".000"):
            return int(
                re.sub(r"\D", "", text)
            )  # a count has no decimals, so this mark separates thousands
        number = self._number(key, 1e6)
        if number is not None and not number.is_integer():
            self.errors.append(f"{key} is {text}; a whole number is expected")
        return None if number is None else int(number)
