"""This module finds the rows anywhere in a document. A row is an object that names a question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeVar

from validation.findings import too_many
from validation.questionsets import field_names
from validation.questionsets.content import conversations
from validation.questionsets.content.catalogue import Catalogue
from validation.questionsets.documents import MOST_ROWS, Document
from validation.questionsets.values import Row
from validation.text import printable

KEY = "(key)"  # Where rows are the members of an object, each row's key becomes this field.
SAMPLED = 20  # This many elements are looked at, to tell whether a list holds rows.
DEEPEST_NAME = 2  # A row's question is looked for this many levels inside it.
MOST_LISTS = 10_000
_Element = TypeVar("_Element")


@dataclass(frozen=True)
class Spot:
    """A spot is a place in an upload: a document, and a path inside it."""

    document: Document
    path: str = ""  # Messages show this path.
    label: tuple[str, ...] = ()  # These keys and names lead to it, and may name its run.
    around: tuple[Row, ...] = ()  # These objects enclose it.
    conversation: str = ""  # The nearest object, key or file name that names one gives this.

    def inside(self, parent: Row, key: str) -> "Spot":
        name = printable(key, 60)
        path = f"{self.path}.{name}" if self.path else name
        conversation = (
            conversations.named_by_key(key, self.label[-1] if self.label else "")
            or self.conversation
        )
        return Spot(self.document, path, (*self.label, name), (*self.around, parent), conversation)

    def where(self, position: int) -> str:
        if self.path:
            return f"{self.document.name}: {self.path}[{position}]"
        return self.document.where(position)


@dataclass
class Listing:
    spot: Spot
    rows: list[Any]
    is_known: bool = True  # This is false if no row names a question of the release.


def spread(values: Sequence[_Element], most: int) -> Sequence[_Element]:
    """Return about `most` of the values, taken at even steps."""
    return values[:: max(1, len(values) // most)]


class RowFinder:
    """A finder serves all of an upload's documents, so that its limits apply to them together."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._lists = 0
        self._rows = 0

    def listings(self, document: Document) -> list[Listing]:
        spot = Spot(document, conversation=conversations.named_by(document.name))
        if document.rows:
            found = list(self._in_list(document.rows, spot))
        else:
            found = list(self._in_object(document.fields, spot))
        # Some harnesses write one file for each question.
        is_single = all(len(listing.rows) == 1 for listing in found if listing.is_known)
        if is_single and self._names_question(document.fields):
            return [Listing(spot, [document.fields])]
        return found

    def _in_object(self, members: Row, spot: Spot) -> Iterator[Listing]:
        keys = list(islice(members, SAMPLED))
        if 2 * sum(map(self._catalogue.names_question, keys)) > len(keys):
            yield self._listing(spot, _keyed_rows(members, spot))
        elif 2 * sum(self._is_row(members[key]) for key in keys) > max(len(keys), 2):
            yield self._listing(spot, list(members.values()))
        else:
            if conversation := conversations.named_in(members):
                spot = replace(spot, conversation=conversation)
            for key, value in members.items():
                if value and type(value) is dict:
                    yield from self._in_object(value, spot.inside(members, key))
                elif value and type(value) is list:
                    yield from self._in_list(value, spot.inside(members, key))

    def _in_list(self, elements: list[Any], spot: Spot) -> Iterator[Listing]:
        if any(map(self._is_row, spread(elements, SAMPLED))):
            yield self._listing(spot, elements)
            return
        if spot.conversation and self._catalogue.conversations:
            sample = conversations.with_conversation(spread(elements, SAMPLED), spot.conversation)
            if any(map(self._is_row, sample)):
                rows = conversations.with_conversation(elements, spot.conversation)
                yield self._listing(spot, rows)
                return
        has_rows = False
        names = list(map(_own_names, elements)) if any(map(_has_containers, elements)) else []
        are_distinct = len(set(names)) == len(names)
        for position, element in enumerate(elements if names else ()):
            if not _has_containers(element):
                continue
            label = (*spot.label, *names[position])
            if not are_distinct:
                label += (_position_label(spot, position),)
            own = replace(spot, path=f"{spot.path}[{position}]", label=label)
            search = self._in_object if type(element) is dict else self._in_list
            for listing in search(element, own):
                has_rows |= listing.is_known
                yield listing
        first = elements[0]
        if not has_rows and type(first) is dict and any(map(_is_naming_key, first)):
            yield Listing(spot, elements, is_known=False)

    def _listing(self, spot: Spot, rows: list[Any]) -> Listing:
        self._lists += 1
        self._rows += len(rows)
        if self._lists > MOST_LISTS or self._rows > MOST_ROWS:
            raise too_many(f"{MOST_ROWS:,} rows, in at most {MOST_LISTS:,} lists")
        return Listing(spot, rows)

    def _is_row(self, value: Any) -> bool:
        if type(value) is not dict:
            return False
        if self._names_question(value):
            return True
        # An object of rows names many questions further in. A row has at most an id and a wording.
        named = set()
        for text in _nested_texts(value, DEEPEST_NAME):
            if self._catalogue.names_question(text):
                named.add(text)
                if len(named) > 2:
                    return False
        wordings = [text for text in named if self._catalogue.by_text(text)]
        return bool(named) and len(wordings) <= 1 and len(named) - len(wordings) <= 1

    def _names_question(self, row: Row) -> bool:
        catalogue = self._catalogue
        if any(catalogue.names_question(value) for value in row.values() if type(value) is str):
            return True
        ids = [value for key, value in row.items() if field_names.is_question_id(key)]
        if any(map(catalogue.numbers_in, ids)) or any(map(catalogue.by_number, ids)):
            return True
        is_numbered = bool(catalogue.conversations and ids) and any(
            map(field_names.is_conversation, row)
        )
        has_result = is_numbered and (bool(catalogue.units) or _has_result(row))
        return has_result and not _has_rows_inside(row)


def _position_label(spot: Spot, position: int) -> str:
    """Return a label for an element of a list whose elements' own names do not tell them apart."""
    is_pass = bool(spot.label) and field_names.head(spot.label[-1]) in field_names.PASS
    return f"pass {position}" if is_pass else str(position)


def _own_names(element: Any) -> tuple[str, ...]:
    found = []
    for key, value in islice(element.items(), 100) if type(element) is dict else ():
        if type(value) is int and field_names.is_pass(key):
            found.append(f"pass {value}")
        elif type(value) in (str, int) and (
            field_names.is_system(key) or field_names.is_conversation(key)
        ):
            found.append(printable(str(value), 60))
    return tuple(found[:4])


def _is_naming_key(key: str) -> bool:
    return field_names.is_question_id(key) or field_names.head(key) in ("question", "query")


def _has_containers(value: Any) -> bool:
    if type(value) not in (dict, list):
        return False
    return (type(value) is dict and bool(value)) or any(type(one) in (dict, list) for one in value)


def _has_result(row: Row) -> bool:
    return any(field_names.is_result(key) or field_names.is_answer(key) for key in row)


def _has_rows_inside(row: Row) -> bool:
    return any(type(value) is list and _has_containers(value) for value in row.values())


def _nested_texts(members: Row, depth: int) -> Iterator[str]:
    for inner in members.values():
        if type(inner) is dict:
            yield from (value for value in inner.values() if type(value) is str)
            if depth > 1:
                yield from _nested_texts(inner, depth - 1)


def _keyed_rows(members: Row, spot: Spot) -> list[Any]:
    name = spot.label[-1] if spot.label else "value"
    rows = []
    for key, value in members.items():
        is_rows = type(value) is list and _has_containers(value)
        for row in value if is_rows else [value]:
            rows.append({KEY: key, **row} if type(row) is dict else {KEY: key, name: row})
    return rows
