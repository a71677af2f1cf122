"""Writing Markdown in which users' text stays text."""

import re

# With @ and #, which GitHub reads as mentions and references.
_MARKS = re.compile(r"[\\`*_\[\]<>|~&$#!@]")


def escaped(text: str) -> str:
    return _MARKS.sub(r"\\\g<0>", " ".join(text.split()))


def table_line(cells: list[str]) -> str:
    return f"| {' | '.join(map(escaped, cells))} |"
