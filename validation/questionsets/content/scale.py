"""This module reads a recorded score, in any usual spelling, as a share of full marks."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from validation.files.tables import read_number
from validation.findings import wrong_value
from validation.questionsets.values import as_score

_RATIO = re.compile(r"(.+?)(?:/| out of )(.+)")
_TOPS = {"fraction": 1.0, "percent": 100.0}  # These are answers to the `score_scale` question.


@dataclass(frozen=True)
class Scale:
    maximum: float  # A plain number of this size is full marks.
    is_confirmed: bool = False  # If so, the submitter has said which scale the file uses.

    def share(self, value: Any) -> float | None:
        """Return the value's share of full marks, in range or not, or None if it is no score."""
        if (number := plain_number(value)) is not None:
            # Rounding keeps 7 of 10 equal to 0.7, and a sum such as 1.0000000000000002 in range.
            return round(number / self.maximum, 12)
        if type(value) is str and len(value) <= 40:
            with suppress(ValueError, ZeroDivisionError):
                if value.strip().endswith("%"):
                    return round(_number(value) / 100, 12)
                if ratio := _RATIO.fullmatch(value):
                    return round(_number(ratio[1]) / _number(ratio[2]), 12)
        return as_score(value)

    def score(self, value: Any) -> float:
        """Return the value's share of full marks, from 0 to 1, or raise `Fault`."""
        share = self.share(value)
        if share is not None and 0 <= share <= 1:
            return abs(share)  # JSON can hold -0.0.
        raise wrong_value(
            "The score",
            value,
            f"a number from 0 to {self.maximum:g}, or true or false,",
            "Correct it, or leave it blank if the judge failed.",
            code="score_unclear" if share is None else "score_out_of_range",
        )


def scale_for(maximum: float, fields: Mapping[str, str]) -> Scale:
    """Return the benchmark's scale, unless the submitter has said that the file uses another."""
    answer = fields.get("score_scale", "")
    return Scale(_TOPS.get(answer, maximum), is_confirmed=bool(answer))


def plain_number(value: Any) -> float | None:
    """Return a number that does not say what it is out of, as "50%", "1/2" and true do."""
    with suppress(ValueError, OverflowError):
        if type(value) in (int, float) and value == value:
            return float(value)
        if type(value) is str and len(value) <= 40 and "%" not in value:
            return _number(value)
    return None


def _number(text: str) -> float:
    return read_number(text.replace(",", "."))  # No score is large enough to group its digits.
