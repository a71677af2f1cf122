"""This module flattens a row's nested fields into one level, each under its dotted path."""

from collections import defaultdict
from typing import Any

from validation.findings import too_wide
from validation.limits import Limits
from validation.questionsets import field_names
from validation.questionsets.hits import ids_of_hits
from validation.questionsets.values import Row

EACH = "*"  # In a path, this stands for the number of a pass or a vote. The value is then a list.
LONGEST_PATH = 150
MOST_PATHS = 100_000  # Some keys are data, such as the ids of retrieved sessions.
MOST_SYSTEMS = 100


class Flattener:
    """A flattener serves all of an upload's rows, so that each path is stored only once."""

    def __init__(
        self, limits: Limits, keeps_ids: bool = False, keeps_rubrics: bool = False
    ) -> None:
        self._limits = limits
        self._keeps_ids = keeps_ids  # If so, a list of hits gives a list of their ids.
        self._keeps_rubrics = keeps_rubrics  # If so, a rubric's items give a list of their scores.
        self._paths: dict[str, dict[str, str]] = defaultdict(dict)  # It is keyed by parent and key.
        self._count = 0

    def flatten(self, row: Row) -> Row:
        if len(row) > self._limits.columns:
            raise too_wide(f"{self._limits.columns:,} fields in a row")
        flat: Row = {}
        self._add(row, "", flat)
        return flat

    def _add(self, members: Row, parent: str, flat: Row) -> None:
        paths = self._paths[parent]
        for key, value in members.items():
            path = paths.get(key) or self._new_path(parent, key)
            kind = type(value)
            if kind is dict:
                self._add(value, path, flat)
            elif kind is list and self._keeps_rubrics and _is_rubric(path, value):
                self._add_rubric(value, path, flat)
            elif kind is list and value and type(value[0]) is dict:
                self._add_list(value, path, flat)
                if self._keeps_ids and not _holds_repeats(path):
                    self._add(ids_of_hits(value), path, flat)
            elif EACH in path:
                flat.setdefault(path, []).append(value)
            elif self._keeps_ids and kind is list and all(map(_is_scored_id, value)):
                flat[path] = [pair[0] for pair in value]
            elif self._keeps_ids and kind is list and list(map(type, value)) == [list]:
                flat[path] = value[0]  # A vector store answers with a list for each query.
            else:
                flat[path] = value

    def _add_list(self, elements: list[Any], path: str, flat: Row) -> None:
        """Add a list of systems, passes or votes. Skip any other, such as what was retrieved."""
        is_repeats = _holds_repeats(path)
        if not is_repeats and len(elements) > MOST_SYSTEMS:
            return
        naming = next(filter(field_names.is_system, elements[0]), "")
        if not naming and not is_repeats and len(elements) > 1:
            naming = _label_of_result(elements[0])
        if not is_repeats and not naming and len(elements) > 1:
            return
        objects = [element for element in elements if type(element) is dict]
        labels = [str(element.get(naming)) for element in objects]
        is_votes = field_names.head(path) in field_names.VOTE
        if len(set(labels)) > 1 and not is_votes:
            if any(map(field_names.is_result, elements[0])):
                for label, element in zip(labels, objects, strict=True):
                    self._add({label: element}, path, flat)
        elif is_repeats:
            for element in objects:
                self._add({EACH: element}, path, flat)
        elif len(elements) == 1:
            self._add(elements[0], path, flat)

    def _add_rubric(self, items: list[Any], path: str, flat: Row) -> None:
        items = [item for item in items if type(item) is dict]
        for key in filter(field_names.is_score, items[0]):
            for item in items:
                self._add({EACH: {key: item.get(key)}}, path, flat)

    def _new_path(self, parent: str, key: str) -> str:
        self._count += 1
        if self._count > MOST_PATHS:
            raise too_wide(f"{MOST_PATHS:,} different fields")
        name = key[:LONGEST_PATH]
        if name.isdecimal() and _holds_repeats(parent):
            name = EACH
        for numbered in (field_names.NUMBERED_PASS, field_names.NUMBERED_VOTE):
            name = numbered.sub(rf"\1_{EACH}", name)
        path = (f"{parent}.{name}" if parent else name)[-LONGEST_PATH:] or "(no name)"
        self._paths[parent][key] = path
        return path


def _is_rubric(path: str, elements: list[Any]) -> bool:
    """Return whether the list has an object for each point on which one answer was judged."""
    if not elements or type(elements[0]) is not dict or _holds_repeats(path):
        return False
    if field_names.has(field_names.leaf(path), field_names.RUBRIC):
        return True
    is_judges = field_names.has(field_names.leaf(path), field_names.JUDGE | field_names.SCORE)
    return is_judges and not any(map(field_names.is_answer, elements[0]))


def _is_scored_id(value: Any) -> bool:
    """Tell whether a value is a pair of an id and its score, as JSON writes a Python tuple."""
    return type(value) is list and len(value) == 2 and type(value[1]) in (int, float)


def _label_of_result(element: Row) -> str:
    """If the element has an answer and a verdict, return a field that may say whose they are."""
    has_answer = any(map(field_names.is_answer, element))
    if not has_answer or not any(map(field_names.is_judgment, element)):
        return ""
    for key, value in element.items():
        is_word = type(value) is str and len(value) <= 40 and " " not in value
        if is_word and not field_names.is_answer(key) and not field_names.is_result(key):
            return key
    return ""


def _holds_repeats(path: str) -> bool:
    word = field_names.head(path)
    return word in field_names.PASS or word in field_names.VOTE
