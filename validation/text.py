"""This module quotes what a file holds, so that it is safe in a terminal, a page and a database."""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any

# Control characters drive terminals, and PostgreSQL stores neither NUL nor half a surrogate pair.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)

# In a subset's name, this comes before the part of the history that an unfinished run was given.
SUBSET_AFTER = " after "


def printable(text: str, limit: int = 200) -> str:
    if len(text) <= limit and text.isprintable():
        return text
    shortened = text if len(text) <= limit else text[:limit] + "…"
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", shortened)


def show(value: Any, limit: int = 80) -> str:
    """Return the start of a value, as JSON that is safe to print."""
    text = ""
    for piece in _ENCODER.iterencode(value[: limit + 1] if isinstance(value, str) else value):
        text += piece[: limit + 1]
        if len(text) > limit:
            break
    return printable(text, limit)


def listing(values: Iterable[Any], most: int = 8) -> str:
    values = list(values)
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(show, values[:most])) + rest


def counted(count: int, noun: str) -> str:
    """Return a phrase such as "1 row" or "1,200 rows", for a noun whose plural adds an s."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def subset_name(ids: list[str], total: int, noun: str) -> str:
    """Return a name for a subset, which is the same for the same ids and for no others."""
    digest = hashlib.sha256(repr(sorted(ids)).encode()).hexdigest()[:8]
    return f"{len(ids):,} of {total:,} {noun}s (set {digest})"


def size(count: float) -> str:
    for unit in ("bytes", "KiB", "MiB", "GiB"):
        if count < 1024:
            return f"{count:,.1f}".removesuffix(".0") + f" {unit}"
        count /= 1024
    return f"{count:,.1f} TiB"


def first_difference(found: str, expected: str, quotes_expected: bool = True) -> str:
    """Return a phrase that says where two texts first differ, and quotes a little of each."""
    shorter = min(len(found), len(expected))
    at = next((n for n in range(shorter) if found[n] != expected[n]), shorter)
    around = slice(max(0, at - 20), at + 40)
    wanted = show(expected[around]) if quotes_expected else "other text"
    return f"at character {at + 1:,} it reads {show(found[around])} where {wanted} is expected"
