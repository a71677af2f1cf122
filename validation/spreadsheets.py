"""This module keeps users' text as text in a CSV file that a spreadsheet may open."""

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


def inert(value: object) -> object:
    """Put an apostrophe before text that starts like a formula, so that no spreadsheet runs it."""
    if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS):
        return f"'{value}"
    return value
