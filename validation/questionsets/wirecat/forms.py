"""This module finds the amount, date or count in an answer, to compare it with the key."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from validation.questionsets.values import folded

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_AMOUNT = re.compile(r"([0-9](?:[, ]*[0-9]){0,60}(?:\.[0-9]{1,60})?) ?(k\b)?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TIME = re.compile(r"(?<![0-9])([0-9]{1,2}):([0-9]{2})")
_COUNT = re.compile(rf"[0-9]{{1,60}}|\b(?:{'|'.join(COUNTS)})\b")


def _amount(words: str) -> str | None:
    if not (match := _AMOUNT.search(words)):
        return None
    amount = Decimal(match[1].replace(",", "").replace(" ", ""))
    if match[2]:
        amount *= 1000
    return str(amount.normalize())


def _date(words: str) -> str | None:
    match = _DATE.search(words)
    return match[0] if match else None


def _datetime(words: str) -> str | None:
    if not (day := _DATE.search(words)):
        return None
    time = _TIME.search(words, day.end())
    return f"{day[0]} {int(time[1])}:{time[2]}" if time else None


def _weekday(words: str) -> str | None:
    return next((day for day in DAYS if day in words), None)


def _count(words: str) -> str | None:
    if not (match := _COUNT.search(words)):
        return None
    if match[0] in COUNTS:
        return str(COUNTS.index(match[0]))
    return str(int(match[0]))


FORMS: dict[str, Callable[[str], str | None]] = {
    "amount": _amount,
    "datetime": _datetime,
    "date": _date,
    "weekday": _weekday,
    "count": _count,
    "": lambda words: None,
}


class Comparable(NamedTuple):
    strict: str  # The strict metric compares this form of an answer.
    usual: str  # The score compares this form.


def comparable(given: str, form: str) -> Comparable:
    strict = folded(given)
    words = strict.partition(" ")[2] if strict.startswith(("the ", "an ", "a ")) else strict
    return Comparable(strict, FORMS[form](words) or words)
