"""This module checks the format's basic types, and reports a value of the wrong one."""

import sys
from collections.abc import Collection
from typing import Any

from validation.findings import Place
from validation.text import listing, printable, show

NUMBER = "a number of at least 0"


def is_amount(value: Any) -> bool:
    """Return whether the value is a number of at least 0 that a float can hold."""
    return type(value) in (int, float) and 0 <= value <= sys.float_info.max


def is_count(value: Any, least: int = 0) -> bool:
    return type(value) is int and value >= least


def wrong(place: Place, label: str, value: Any, expected: str, code: str = "wrong_type") -> None:
    message = f"{label} is {show(value)}; {expected} is expected. Correct the code that writes it."
    last_key = label.rpartition(".")[2].partition("[")[0]
    place.problem(code, message, kind=last_key)


def has_keys(
    place: Place, label: str, value: Any, required: Collection[str], optional: Collection[str] = ()
) -> bool:
    """Return whether the value is an object with the required keys, and report it if it is not.

    Unknown keys are reported too, but do not stop the reading.
    """
    if type(value) is not dict:
        wrong(place, label, value, "an object")
        return False
    if tuple(value) == required:
        return True
    if unknown := [key for key in value if key not in required and key not in optional]:
        allowed = ", ".join([*required, *optional])
        place.problem(
            "unknown_key",
            f"{label} has {listing(unknown)}, which the format does not know. "
            f"The keys allowed are {allowed}. Leave the rest out.",
            kind=printable(unknown[0], 40),
        )
    if lacking := [key for key in required if key not in value]:
        place.problem(
            "missing_key",
            f"{label} lacks {listing(lacking)}. "
            f"It must have {', '.join(required)}: export them all.",
            kind=lacking[0],
        )
    return not lacking
