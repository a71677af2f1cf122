"""This module writes Markdown in which users' text stays text."""

import re

# These include @ and #, which GitHub reads as mentions and references.
_MARKS = re.compile(r"[\\`*_\[\]<>|~&$#!@]")


def escaped(text: str) -> str:
    """Escape the site's own words. GitHub may still link a part, so a user's words need `code`."""
    return _MARKS.sub(r"\\\g<0>", " ".join(text.split()))


def code(text: str) -> str:
    """Return a code span that the text cannot end, and in which nothing is a link or a mention."""
    line = " ".join(text.split())
    longest = max(map(len, re.findall("`+", line)), default=0)
    fence = "`" * (longest + 1)
    padding = " " if longest or not line else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def table_line(cells: list[str]) -> str:
    return table_row([escaped(cell) for cell in cells])


def table_row(cells: list[str]) -> str:
    """Join cells that `escaped` or `code` wrote. A bar ends a cell even inside a code span."""
    guarded = [cell.replace("|", r"\|") if cell.startswith("`") else cell for cell in cells]
    return f"| {' | '.join(guarded)} |"
