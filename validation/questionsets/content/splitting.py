"""This module splits a listing that repeats its questions, by fields such as system or pass."""

import re
from collections import Counter, defaultdict
from typing import Any

from validation.findings import too_many
from validation.limits import Limits
from validation.questionsets import field_names
from validation.questionsets.content.flattening import MOST_SYSTEMS
from validation.questionsets.content.sheets import Entry
from validation.questionsets.coverage import check_passes
from validation.questionsets.values import as_score
from validation.text import printable

Groups = dict[tuple[str, ...], list[Entry]]  # A key is what the group adds to the listing's label.

MOST_SPLITS = 3
_MOST_GROUPS = 1_000
_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(?:[.,]0+)?")


def split(entries: list[Entry], columns: list[str], limits: Limits) -> Groups:
    groups: Groups = {(): entries}
    excess = _excess(groups)
    paths = sorted(columns, key=_turn) if excess else []
    splits = 0
    for path in paths:
        if not excess or splits == MOST_SPLITS:
            break
        if not _could_split(path, entries, excess):
            continue
        finer = _split_by(groups, path)
        if (left := _excess(finer)) < excess:
            if field_names.is_pass(path):
                check_passes(len({label[-1] for label in finer}), limits)
            groups = finer
            excess = left
            splits += 1
            if len(groups) > _MOST_GROUPS:
                raise too_many(f"{_MOST_GROUPS:,} runs and passes in one list")
    return groups


def _turn(path: str) -> int:
    """Return a field's place in the order of trial. Systems come first, since each has passes."""
    if field_names.is_system(path):
        return 0
    return 1 if field_names.is_pass(path) else 2


def _excess(groups: Groups) -> int:
    """Return how many rows repeat a question of an earlier row in their group."""
    excess = 0
    for entries in groups.values():
        counts = Counter(entry.candidates for entry in entries if entry.candidates)
        excess += sum(max(0, count - len(keys)) for keys, count in counts.items())
    return excess


def _could_split(path: str, entries: list[Entry], excess: int) -> bool:
    values = [entry.row.get(path) for entry in entries]
    if list in map(type, values):
        return False
    if field_names.is_pass(path):
        return True
    distinct = set(values)
    if len(distinct) > MOST_SYSTEMS:
        return False
    if field_names.is_system(path):
        return True
    # With no telling name, it must be a few labels that each go with many questions.
    is_label = all(type(value) is str and as_score(value) is None for value in distinct)
    return is_label and 3 * excess >= len(entries) >= 2 * len(distinct)


def _split_by(groups: Groups, path: str) -> Groups:
    finer: Groups = defaultdict(list)
    is_pass = field_names.is_pass(path)
    for label, entries in groups.items():
        for entry in entries:
            finer[(*label, _label(entry.row.get(path), is_pass))].append(entry)
    return finer


def _label(value: Any, is_pass: bool) -> str:
    if is_pass and value in (None, ""):
        value = 1
    if is_pass and (number := _WHOLE_NUMBER.fullmatch(str(value))):
        return f"pass {int(number[1])}"
    return printable(str(value), 60)
