"""This module reads a multiple-choice question's options, and finds which of them are right."""

import ast
import re
from string import ascii_lowercase
from typing import Any

from validation.findings import Fault
from validation.questionsets.values import Row, folded, text
from validation.text import listing, show

Options = dict[str, str]  # This has each option's text, by its letter in lower case.

_LIST_COLUMNS = ("options", "choices", "all_options")
_LONGEST_LIST = 100_000  # A submitter writes such cells too, and parsing one takes much memory.
_OWN_COLUMN = re.compile(r"(?:(?:option|choice)_?)?([a-z])")
_LETTER = re.compile(r"(?:option |choice )?[(\[]?([a-z])(?:[)\]]?[.:]?$|[.:)\]]\s)", re.I)
_LETTER_IN_TEXT = re.compile(r"(?<!\S)(?:\(([a-z])\)|([a-z])[.):](?=\s))", re.I)


def read_options(row: Row) -> Options:
    """Return the options from the row's list, its columns or its question, if it has any."""
    listed = next((row[name] for name in _LIST_COLUMNS if row.get(name)), None)
    if listed is None:
        return _in_columns(row) or _in_text(text(row["question"], "The question"))
    if type(listed) is str:
        listed = _from_cell(listed)
    if type(listed) is dict:
        options = _in_columns({str(key).strip("(). ").lower(): one for key, one in listed.items()})
    else:
        options = _in_list(listed) if type(listed) is list else {}
    if not options:
        message = f"its options are {show(listed)}. A list of 2 to 26 texts is expected."
        raise Fault("options_unclear", message)
    return options


def right_letter(gold: str, options: Options) -> str:
    """Return the letter of the option that a gold names, by its letter or by its text."""
    match = _LETTER.match(gold)
    letter = match[1].lower() if match else ""
    is_letter = bool(letter) and (letter in options or not options)
    if is_letter and len(gold) <= len("(a)."):
        return letter
    same = [own for own, option in options.items() if folded(option) == folded(gold)]
    if len(same) == 1:
        return same[0]
    if is_letter:
        return letter
    expected = 'A letter such as "c" is expected, since the question lists no options'
    if options:
        expected = f"One of {listing(options, 26)}, or one option's text, is expected"
    raise Fault("gold_unclear", f"its answer, {show(gold)}, names no option. {expected}.")


def _from_cell(cell: str) -> Any:
    """Read the options in one cell of a table: as code writes a list, or lettered, or with bars."""
    if cell.lstrip().startswith(("[", "{")) and len(cell) <= _LONGEST_LIST:
        try:
            return ast.literal_eval(cell.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return cell
    if "|" in cell:
        return cell.split("|")
    return _in_text(cell) or cell.splitlines()


def _in_list(values: list[Any]) -> Options:
    if not 2 <= len(values) <= len(ascii_lowercase):
        return {}
    texts = [text(value, "An option").strip() for value in values]
    matches = [match for one in texts if (match := _LETTER.match(one)) and one[match.end() :]]
    letters = [match[1].lower() for match in matches]
    if sorted(letters) == list(ascii_lowercase[: len(texts)]):
        return {match[1].lower(): match.string[match.end() :].strip() for match in matches}
    return dict(zip(ascii_lowercase, texts, strict=False))


def _in_columns(row: Row) -> Options:
    options = {}
    for name, value in row.items():
        if (match := _OWN_COLUMN.fullmatch(name)) and value not in (None, ""):
            options[match[1]] = text(value, "An option").strip()
    return options if {"a", "b"} <= options.keys() else {}


def _in_text(question: str) -> Options:
    """Return the last series of options in the text whose letters run a, b, c and so on."""
    series: list[list[re.Match[str]]] = []
    for match in _LETTER_IN_TEXT.finditer(question):
        position = ascii_lowercase.find((match[1] or match[2]).lower())
        if position == 0:
            series.append([match])
        elif series and position == len(series[-1]):
            series[-1].append(match)
    marks = next((marks for marks in reversed(series) if len(marks) > 1), [])
    ends = [*(mark.start() for mark in marks[1:]), len(question)]
    texts = (question[mark.end() : end] for mark, end in zip(marks, ends, strict=False))
    first_lines = (one.strip().partition("\n")[0].strip(" ,;\r") for one in texts)
    return dict(zip(ascii_lowercase, first_lines, strict=False))
