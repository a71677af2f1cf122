"""The JSON rules, read plainly: `json.loads`, less repeated keys, numbers that are not finite and deep nesting."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from validation.findings import Fault
from validation.text import show


def loads(text: str, nesting: int) -> Any:
    """Raises `Fault` for a broken rule, and `json.JSONDecodeError` for text that is not JSON."""
    try:
        value = json.loads(text, object_pairs_hook=_unique, parse_constant=_refuse_constant)
    except RecursionError:
        raise too_deep(nesting) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise Fault("json_number", "An integer has more than 4,300 digits. Write it as a string.") from None
    if depth_of(value) > nesting:
        raise too_deep(nesting)
    return value


def depth_of(value: Any) -> int:
    return sum(1 for _ in levels(value))


def levels(value: Any) -> Iterator[list[Any]]:
    """The containers of a parsed value, level by level. Raises `Fault` at a number that overflowed.

    A level's children are gathered before it is yielded, so what the caller puts into it is not walked.
    """
    children = [value]
    while True:
        level = []
        for child in children:
            kind = type(child)
            if kind is dict or kind is list:
                level.append(child)
            elif kind is float and math.isinf(child):
                raise Fault("json_number", "A number is too large for a float; a finite one is expected. Correct it.")
        if not level:
            return
        children = []
        for container in level:
            children += container.values() if type(container) is dict else container
        yield level


def too_deep(nesting: int) -> Fault:
    message = f"Lists and objects are nested past the limit of {nesting} levels."
    return Fault("limit_nesting", f"{message} Store the deep value as a string.")


def repeated_key(key: str) -> Fault:
    return Fault("json_repeated_key", f"The key {show(key)} appears twice in one object. Keep one of them.")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) != len(pairs):
        raise repeated_key(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return value


def _refuse_constant(name: str) -> None:
    raise Fault("json_number", f"Found {name}, which JSON does not have. Write a finite number or null.")
