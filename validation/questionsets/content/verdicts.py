"""This module finds the fields of a sheet that could be the judge's verdict."""

import re
from dataclasses import dataclass
from typing import Any

from validation.limits import Limits
from validation.questionsets import field_names
from validation.questionsets.content.rows import spread
from validation.questionsets.content.sheets import Entry, Sheet
from validation.questionsets.coverage import check_passes
from validation.questionsets.values import as_score

ROUNDING = 0.0051  # A score and its copy with two decimals differ by less than this.
_NO_VALUE = (None, "", "nan", "NaN", "null", "None")
_SPELLED_OUT = ("correct", "incorrect", "wrong")
_NUMBER = re.compile(r"[0-9]*[.,]?[0-9]+")
_WORD = "correct|incorrect|wrong|yes|no|true|false"
_IN_REPLY = re.compile(
    rf'^\W{{0,4}}({_WORD})\**(?:[.,:!\n]| -|$)|"(?:label|verdict|correct)": ?"?({_WORD})\b', re.I
)


@dataclass
class Column:
    """A column is a field whose values are true or false, at least in most rows."""

    path: str
    scores: list[float | None]  # Each scored row has one. A list of votes gives its majority.
    unclear: int  # This many rows have a value that is not a verdict.
    is_list: bool
    is_spelled_out: bool  # Values such as "correct" and "wrong" are verdicts under any name.

    @property
    def count(self) -> int:
        return len(self.scores) - self.scores.count(None)

    def differences(self, other: "Column") -> int:
        pairs = zip(self.scores, other.scores, strict=True)
        known = ((own, theirs) for own, theirs in pairs if own is not None and theirs is not None)
        return sum(abs(own - theirs) > ROUNDING for own, theirs in known)


def each(value: Any) -> list[Any]:
    """Return a field's values, of which it has several if there are several passes or votes."""
    return value if type(value) is list else [value]


def is_blank(value: Any) -> bool:
    return value in _NO_VALUE or value != value or value == []


def in_reply(value: Any) -> Any:
    """Return the verdict that opens a judge's reply or is in its JSON, or else the value itself."""
    match = _IN_REPLY.search(value) if type(value) is str else None
    return match[1] or match[2] if match else value


class Marks:
    """This class finds a sheet's marks, which are its fields of true and false or of fractions."""

    def __init__(self, sheet: Sheet, scored: list[Entry], taken: set[str], limits: Limits) -> None:
        self._rows = [entry.row for entry in scored]
        self._limits = limits
        self._paths = [path for path in sheet.columns if path not in taken]
        self.columns: list[Column] = []
        self.fractions: list[str] = []
        for path in self._paths:
            self._sort(path)

    def replies(self) -> list[str]:
        """Return the judge's fields in which most verdicts are part of a longer reply."""
        rows = spread(self._rows, 20)
        found = []
        for path in self._paths:
            if field_names.has(path, field_names.JUDGE) and field_names.is_result(path):
                values = [row.get(path) for row in rows]
                if 2 * sum(in_reply(value) != value for value in values if value) > len(rows):
                    found.append(path)
        return found

    def scores_beside(self, verdict: str) -> list[str]:
        """Return the fields that hold scores of any kind, unless the verdict is drawn from them."""
        found = []
        rows = spread(self._rows, 100)
        for path in self._paths:
            if path == verdict or not field_names.has(path, field_names.SCORE):
                continue
            scores = [(_number(row.get(path)), _score(row.get(verdict))) for row in rows]
            right = [score for score, mark in scores if score is not None and mark]
            wrong = [score for score, mark in scores if score is not None and not mark]
            is_threshold = bool(right and wrong) and max(wrong) < min(right)
            if (right or wrong) and not is_threshold:
                found.append(path)
        return found

    def _sort(self, path: str) -> None:
        is_named = field_names.is_result(path)
        rows = self._rows if is_named else spread(self._rows, 20)
        values = [row[path] for row in rows if path in row]
        if is_named:
            longest = max((len(value) for value in values if type(value) is list), default=0)
            if not field_names.is_other_measure(path):
                check_passes(longest, self._limits)
        elif not values or any(_score(value) is None and value for value in values):
            return
        column = self._column(path)
        is_fraction = any(map(_is_other_number, values)) if column.unclear else False
        # In the plain layout, a wrong value is a fault of its row.
        is_plain = field_names.words(path) == ("verdict",)
        if is_fraction and not is_plain:
            self.fractions.append(path)
        elif column.count > column.unclear or (is_plain and column.count + column.unclear):
            self.columns.append(column)

    def _column(self, path: str) -> Column:
        values = [row.get(path) for row in self._rows]
        scores = list(map(_score, values))
        pairs = zip(values, scores, strict=True)
        unclear = sum(not is_blank(value) for value, score in pairs if score is None)
        return Column(
            path,
            scores,
            unclear,
            is_list=list in map(type, values),
            is_spelled_out=any(str(value).lower() in _SPELLED_OUT for value in values[:20]),
        )

    def is_pass_number(self, column: Column) -> bool:
        """Return whether a field such as `pass` holds the number of a pass, and not a verdict."""
        if not field_names.is_pass(column.path):
            return False
        return any(str(row.get(column.path))[:1].isdigit() for row in self._rows)


def _score(value: Any) -> float | None:
    if type(value) is not list:
        return as_score(value)
    votes = [as_score(vote) for vote in value if vote is not None]
    if not votes or None in votes:
        return None
    return float(2 * votes.count(1.0) > len(votes))


def _number(value: Any) -> float | None:
    if type(value) is not list and _is_other_number(value):
        return float(value[:40].replace(",", ".")) if type(value) is str else value
    return _score(value)


def _is_other_number(value: Any) -> bool:
    if type(value) is list:
        return any(_is_other_number(one) for one in value if type(one) is not list)
    if as_score(value) is not None or is_blank(value):
        return False
    return type(value) in (int, float) or (
        type(value) is str and bool(_NUMBER.fullmatch(value[:40]))
    )
