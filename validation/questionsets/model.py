"""What every layout is read into, and the tools for reading it."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

from validation.benchmark import Index
from validation.findings import Fault, Findings
from validation.questionsets.documents import Document
from validation.report import Costs
from validation.text import printable, show

Row = dict[str, Any]
Question = dict[str, Any]  # as `question` makes it

_WORDS = dict.fromkeys(
    ("true", "1", "1.0", "1,0", "yes", "y", "correct", "right", "pass", "passed"), 1.0
)
_WORDS |= dict.fromkeys(
    ("false", "0", "0.0", "0,0", "no", "n", "wrong", "incorrect", "fail", "failed", "error"), 0.0
)


@dataclass(slots=True)
class Item:
    """One question as a run answered it. Its lists have an element for each pass."""

    id: str
    answers: list[str] = field(default_factory=list)  # empty if the file leaves them out
    scores: list[float] = field(default_factory=list)  # from 0 to 1; empty if it was not judged
    reason: str = ""
    extra: dict[str, Any] = field(default_factory=dict)  # the benchmark's own


@dataclass
class Run:
    items: list[Item]
    conditions: dict[str, Any] = field(default_factory=dict)  # as far as the file states them
    claimed: Any = None  # the file's own overall score
    claimed_scale: int = 1  # what a perfect score is in that figure
    claimed_items: Any = None
    merged: int = 0  # rows that come from another run
    judge_repeats: bool = False  # its passes judge one answer several times
    ceiling: bool = False
    figures: Costs = field(default_factory=Costs)


@dataclass
class Reading:
    """What a layout's reader has to hand."""

    document: Document
    others: list[Document]  # the ZIP's other files
    index: Index
    findings: Findings
    choose: Callable[
        [Iterable[str]], str
    ]  # which of the file's runs to read; raises `Fault` if that is unclear

    def items(self, rows: Any, read: Callable[[Row], Item | None], label: str = "") -> list[Item]:
        """Reads each row. One that lacks a key or has a wrong value becomes a located problem."""
        return list(filter(None, self.each(rows, read, label)))

    def each(self, rows: Any, read: Callable[[Row], Any], label: str = "") -> Iterator[Any]:
        if not isinstance(rows, list):
            raise Fault(
                "wrong_type",
                f"{label} is {show(rows)}; a list of rows is expected. Export the run again.",
            )
        for position, row in enumerate(rows):
            try:
                yield read(mapping(row, "The row"))
                continue
            except KeyError as error:
                code, message = (
                    "missing_key",
                    f"The row lacks {show(error.args[0])}, which its layout has. Export it.",
                )
            except Fault as fault:
                code, message = fault.code, fault.message
            where = (
                f"{self.document.name}: {label}[{position}]"
                if label
                else self.document.where(position)
            )
            self.findings.at(where).problem(code, message)


@dataclass(frozen=True)
class Layout:
    name: str
    recognises: Callable[[Document], Any]
    read: Callable[[Reading], Run]


def _refuse(value: Any, name: str, expected: str) -> NoReturn:
    raise Fault(
        "wrong_type",
        f"{name} is {show(value)}; {expected} is expected. Correct the code that writes it.",
    )


def mapping(value: Any, name: str) -> Row:
    return value if type(value) is dict else _refuse(value, name, "an object")


def sequence(value: Any, name: str) -> list[Any]:
    return value if type(value) is list else _refuse(value, name, "a list")


def text(value: Any, name: str = "The answer") -> str:
    """Some answers and ids are JSON numbers."""
    if type(value) is str:
        return value
    return (
        ""
        if value is None
        else str(value)
        if type(value) in (int, float, bool)
        else _refuse(value, name, "text")
    )


def folded(words: str) -> str:
    """With case, spacing and the way that accents are stored set aside."""
    return " ".join(unicodedata.normalize("NFC", words).casefold().split())


def number(value: Any, name: str, most: float) -> float:
    if type(value) not in (int, float) or not 0 <= value <= most:
        raise Fault(
            "wrong_type",
            f"{name} is {show(value)}; a number from 0 to {most:g} is expected. Correct it.",
        )
    return float(value)


def question(asked: Any, gold: Iterable[Any], group: str, **own: Any) -> Question:
    """An index's entry."""
    texts = [text(one).strip() for one in gold]
    shown = {
        "shown": printable(text(asked), 1000),
        "gold_shown": printable(" | ".join(texts), 1000),
    }
    return {"gold": texts, "group": printable(group, 60), **shown, **own}


def by_id(entries: Iterable[tuple[str, Question]]) -> dict[str, Question]:
    questions: dict[str, Question] = {}
    for key, entry in entries:
        if questions.setdefault(key, entry) is not entry or printable(key) != key:
            raise Fault("id_unusable", f"the id {show(key)} is there twice, or is not plain text.")
    return questions


def answer(row: Row, key: str) -> list[str]:
    return [text(row[key], key)] if key in row else []


def verdict(value: Any) -> list[float]:
    """Empty if there is none."""
    if value is None or value == "":
        return []
    score = (
        _WORDS.get(str(value).strip().lower()) if type(value) in (str, int, float, bool) else None
    )
    if score is None:
        raise Fault(
            "verdict_unclear",
            f"The verdict is {show(value)}; true or false, or 1 or 0, is expected. Correct it.",
        )
    return [score]


def part(value: Any, *path: str) -> Any:
    """What lies at the path, or None: for the optional corners of a file."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def mean(values: Iterable[float]) -> float | None:
    values = list(values)
    return sum(values) / len(values) if values else None


def percent(values: Iterable[float]) -> float | None:
    values = list(values)
    return 100 * sum(values) / len(values) if values else None


def score_of(item: Item) -> float:
    return sum(item.scores) / len(item.scores)


def rate_by(items: list[Item], groups_of: Callable[[Item], Iterable[str]]) -> dict[str, float]:
    """The score in percent of each group. An item counts in every group that it is in."""
    scores = defaultdict(list)
    for item in items:
        for group in groups_of(item):
            scores[group].append(score_of(item))
    return {group: 100 * sum(values) / len(values) for group, values in scores.items()}
