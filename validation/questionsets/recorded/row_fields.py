"""This module lists the fields of the rows that a run was read from, in any layout."""

from collections.abc import Iterator
from typing import Any

from validation.files.tables import column_key
from validation.findings import Unclear
from validation.questionsets import field_names
from validation.questionsets.run import JUDGES_FILE, Item, Run
from validation.questionsets.values import Row, part
from validation.report import NO_FIELD, OptionalRole
from validation.text import listing, show

_SAMPLED_ROWS = 60
_DEEPEST = 4  # levels of objects inside a row
_MOST_FIELDS = 1_000


class RowFields:
    """This class lists the rows' fields by their dotted paths, and looks up their values."""

    def __init__(self, run: Run) -> None:
        self.items = run.items
        self._rows = [row for item in run.items for row in item.rows]
        self._sample: dict[str, Any] = {}  # one value of each field
        for row in self._rows[:: max(1, len(self._rows) // _SAMPLED_ROWS)]:
            for path, value in _leaves(row):
                if self._sample.get(path) is None and len(self._sample) < _MOST_FIELDS:
                    self._sample[path] = value
        self._own, self._rivals = _systems(run, list(self._sample))

    def own_fields(self) -> Iterator[tuple[str, frozenset[str]]]:
        """Yield each field of the run's own system, with the other words of its path."""
        for path in self._sample:
            words = frozenset(field_names.words(path))
            if self._own <= words and not any(rival <= words for rival in self._rivals):
                yield path, words - self._own

    def named(self, role: OptionalRole, name: str) -> str:
        """Return the path of the field that the submitter named, or raise `Unclear`."""
        for path in (name, column_key(name), JUDGES_FILE + name, JUDGES_FILE + column_key(name)):
            if any(_value_at(row, path) is not None for row in self._rows):
                return path
        raise self.question(role, f"No row has the field {show(name)}.")

    def question(self, role: OptionalRole, found: str) -> Unclear:
        """Return a fault that offers the rows' other fields for the role, or none of them."""
        kinds = (list,) if role == "retrieved" else (int, float)
        options = {NO_FIELD: ["No field is read for this."]}
        for path, value in self._sample.items():
            if type(value) in kinds:
                options[path.removeprefix(JUDGES_FILE)] = [show(value)]
        advice = f"Pick one with --map {role}=FIELD: {listing(options, 12)}."
        return Unclear("field_unknown", f"{found} {advice}", role, options)


def _systems(run: Run, paths: list[str]) -> tuple[frozenset[str], list[frozenset[str]]]:
    """Return the words that name the run's system, and each other system that shares its rows.

    Another system has an answer and a verdict that are named like the run's own. A row that has
    only one system gives no words at all.
    """
    fields = [field for field in (run.verdict_field, run.answer_field) if field]
    if not fields:
        return frozenset(), []
    own = frozenset.intersection(*map(field_names.system_in, fields))
    systems = set.intersection(*(_systems_with(field, own, paths) for field in fields))
    if systems <= {own}:
        return frozenset(), []
    return own, [words for words in systems if not words <= own]


def _systems_with(field: str, own: frozenset[str], paths: list[str]) -> set[frozenset[str]]:
    """Return the words of each system that has such a field, as `zep` has in `zep_correct`."""
    role = frozenset(field_names.words(field)) - own
    systems = set()
    for path in paths:
        words = frozenset(field_names.words(path))
        if role <= words and words - role <= field_names.system_in(path):
            systems.add(words - role)
    return systems


def _value_at(row: Row, path: str) -> Any:
    """Look in a row that may have been flattened already. Return None if it lacks the field."""
    return row[path] if path in row else part(row, *path.split("."))


def values_of(item: Item, path: str) -> list[Any]:
    """Return the field's value in each pass, also where one row holds all the passes."""
    values = [_value_at(row, path) for row in item.rows]
    if "*" not in path:
        return values
    return [one for passes in values for one in (passes if type(passes) is list else [passes])]


def _leaves(members: Row, prefix: str = "", depth: int = _DEEPEST) -> Iterator[tuple[str, Any]]:
    for key, value in members.items():
        if type(value) is not dict:
            yield prefix + key, value
        elif depth:
            yield from _leaves(value, f"{prefix}{key}.", depth - 1)
