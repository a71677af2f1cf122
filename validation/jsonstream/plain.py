"""This module parses JSON in the plain way, which sets the rules for the quicker ways.

The rules are those of `json.loads`, but refuse repeated keys, numbers that are not finite and deep
nesting.
"""

import gc
import json
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from validation.findings import Fault
from validation.text import show


def loads(text: str, nesting: int) -> Any:
    """Parse the text. Raise `Fault` for a broken rule, or `JSONDecodeError` if it is not JSON."""
    try:
        value = json.loads(text, object_pairs_hook=_unique, parse_constant=_refuse_constant)
    except RecursionError:
        raise too_deep(nesting) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise Fault(
            "json_number", "An integer has more than 4,300 digits. Write it as a string."
        ) from None
    if depth_of(value) > nesting:
        raise too_deep(nesting)
    return value


def depth_of(value: Any) -> int:
    return sum(1 for _ in levels(value))


def levels(value: Any) -> Iterator[list[Any]]:
    """Yield the values at each level that has a container. Raise `Fault` at an infinite number.

    The next level is gathered before this one is yielded, so what the caller adds is not walked.
    """
    children = [value]
    while True:
        kinds = set(map(type, children))
        if float in kinds and (math.inf in children or -math.inf in children):
            raise Fault(
                "json_number",
                "A number is too large for a float; a finite one is expected. Correct it.",
            )
        if dict not in kinds and list not in kinds:
            return
        level = children
        # CPython's lists and dicts give the collector all their values, far faster than a loop.
        children = gc.get_referents(*level)
        yield level


def too_deep(nesting: int) -> Fault:
    message = f"Lists and objects are nested past the limit of {nesting} levels."
    return Fault("limit_nesting", f"{message} Store the deep value as a string.")


def repeated_key(key: str) -> Fault:
    return Fault(
        "json_repeated_key", f"The key {show(key)} appears twice in one object. Keep one of them."
    )


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) != len(pairs):
        raise repeated_key(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return value


def _refuse_constant(name: str) -> None:
    raise Fault(
        "json_number", f"Found {name}, which JSON does not have. Write a finite number or null."
    )
