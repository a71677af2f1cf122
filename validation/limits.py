"""This module sets the most that the validator reads. Input past a limit is quickly refused."""

import os
import re
from dataclasses import dataclass, fields
from typing import Self

MIB = 1 << 20
GIB = 1 << 30
_UNITS = {"": 1, "kib": 1 << 10, "mib": MIB, "gib": GIB, "tib": 1 << 40}
DEEPEST = 190  # The quick parser gives up at 200 levels.


class SettingError(Exception):
    """An environment variable has a value that cannot be used. The message names it."""


def amount_from_environment(
    name: str, default: int, least: int = 1, most: float = float("inf")
) -> int:
    """Return a variable's whole number, which may have a binary unit, as in `8GiB`."""
    text = os.environ.get(name, "").strip()
    if not text:
        return default
    if match := re.fullmatch(r"([0-9]{1,18}) *(|[kmgt]ib)", text.lower()):
        amount = int(match[1]) * _UNITS[match[2]]
        if least <= amount <= most:
            return amount
    span = f"from {least:,}" if most == float("inf") else f"from {least:,} to {most:,}"
    raise SettingError(
        f"{name} is {text!r}; a whole number {span} is expected. A size may end in KiB, MiB or GiB."
    )


@dataclass(frozen=True)
class Limits:
    archive_bytes: int = 8 * GIB
    inflated_bytes: int = 32 * GIB
    record_bytes: int = 64 * MIB
    # Tiny values take thirty times their size once parsed, so bytes alone do not bound memory.
    record_values: int = 2_000_000
    nesting: int = 128
    archive_entries: int = 1_000
    problems: int = 200
    calls_per_test: int = 1_000
    checked_text_bytes: int = MIB
    # Parsing Markdown takes up to a kilobyte for each line and mark, however short the text.
    markdown_marks: int = 100_000
    passes: int = 100
    columns: int = 1_000

    @classmethod
    def from_environment(cls) -> Self:
        """Return the limits as variables such as `MEMBOARD_LIMIT_NESTING` set them."""
        amounts = {}
        for field in fields(cls):
            most = DEEPEST if field.name == "nesting" else float("inf")
            name = f"MEMBOARD_LIMIT_{field.name.upper()}"
            amounts[field.name] = amount_from_environment(name, getattr(cls, field.name), most=most)
        return cls(**amounts)
