"""This module reads the values in a row. A value of the wrong type raises a `Fault`."""

import re
import unicodedata
from typing import Any, NoReturn

from validation.findings import wrong_value

Row = dict[str, Any]

# These include TRUE and FALSE as spreadsheets write them in other languages.
_RIGHT = (
    "true 1 yes y correct right pass passed ✓ ✔ ✅ "
    "wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda pravda igaz doğru истина"
)
_WRONG = (
    "false 0 no n wrong incorrect fail failed ✗ ✘ ❌ "
    "falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis yanlış yanliş ложь"
)
_SCORES = dict.fromkeys(_RIGHT.split(), 1.0) | dict.fromkeys(_WRONG.split(), 0.0)
# A judge that fails leaves such a verdict, which counts as wrong.
ERROR_VERDICT = re.compile(r"\W{0,4}(?:(?:judge|parse|api|llm|eval)[ _])?error(?::|\W{0,4}$)", re.I)
_ZERO_DECIMALS = re.compile(r"(?<=^[01])(?:[.,]0+)?(?:[eE][+-]?0+)?$")


def _refuse(value: Any, name: str, expected: str) -> NoReturn:
    raise wrong_value(name, value, expected, "Correct the code that writes it.")


def mapping(value: Any, name: str) -> Row:
    return value if type(value) is dict else _refuse(value, name, "an object")


def sequence(value: Any, name: str) -> list[Any]:
    return value if type(value) is list else _refuse(value, name, "a list")


def text(value: Any, name: str = "The answer") -> str:
    """Return the value as text, since some answers and ids are JSON numbers."""
    if type(value) is str:
        return value
    if value is None:
        return ""
    if type(value) in (int, float, bool):
        return str(value)
    return _refuse(value, name, "text")


def lowered(words: str) -> str:
    """Return the text in lower case, with each accent joined to its letter."""
    return unicodedata.normalize("NFC", words).lower()


def folded(words: str) -> str:
    """Return the text in a form that ignores case, spacing and how accents are stored."""
    return " ".join(unicodedata.normalize("NFC", words).casefold().split())


def number(value: Any, name: str, most: float) -> float:
    if type(value) not in (int, float) or not 0 <= value <= most:
        raise wrong_value(name, value, f"a number from 0 to {most:g}")
    return float(value)


def answer(row: Row, key: str) -> list[str]:
    """Return the row's answer as an item's `answers`, which are empty if it has none."""
    return [text(row[key], key)] if key in row else []


def as_score(value: Any) -> float | None:
    """Return 1 or 0 if the value is a verdict in any usual spelling, or else None."""
    if type(value) is str:
        word = value.strip(" \t\r\n.!*\"'").lower() if len(value) < 30 else ""
        if word[:1].isdigit():  # A number's point must not be stripped as a full stop.
            word = _ZERO_DECIMALS.sub("", value.strip())
        return 0.0 if ERROR_VERDICT.match(value) else _SCORES.get(word)
    if type(value) in (bool, int, float) and value in (0, 1):
        return float(value)
    return None


def verdict(value: Any) -> list[float]:
    """Return a verdict as an item's `scores`, which are empty if the value is blank."""
    if value is None or value == "":
        return []
    if (score := as_score(value)) is not None:
        return [score]
    raise wrong_value("The verdict", value, "true or false, or 1 or 0,", code="verdict_unclear")


def part(value: Any, *path: str) -> Any:
    """Return the value at this path of keys, or None if any of them is missing."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
