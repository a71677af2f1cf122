"""This module defines a layout, and the `Reading` that a layout's reader is given."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from validation.benchmark import Index
from validation.findings import Fault, Findings, Place, wrong_value
from validation.questionsets.content.catalogue import Candidates, Catalogue
from validation.questionsets.content.wordings import UNKNOWN, Match, match_rows, unknown_wording
from validation.questionsets.documents import Document
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row, mapping
from validation.text import printable, show

_Read = TypeVar("_Read")
_QUESTION_FIELDS = ("question", "Question", "query", "user_query")


@dataclass
class Reading:
    document: Document
    others: list[Document]  # These are the ZIP's other files.
    index: Index
    findings: Findings
    # Given the keys of the document's runs, this returns the one to read, or raises `Fault`.
    choose: Callable[[Iterable[str]], str]
    unknown_rows: list[Fault] = field(default_factory=list)  # These end up in the `Run`.

    def items(self, rows: Any, read: Callable[[Row], Item | None], label: str = "") -> list[Item]:
        return [item for item, _ in self.matched(rows, lambda row: (read(row), None), label)]

    def matched(
        self, rows: Any, read: Callable[[Row], tuple[Item | None, _Read]], label: str = ""
    ) -> list[tuple[Item, _Read]]:
        """Read each row into an item and one more value. A row's question text outweighs its id."""
        found = []
        for row, (item, more) in self.each(rows, lambda row: (row, read(row)), label):
            if item:
                item.rows = item.rows or [row]
                found.append((item, more, _question_text(row)))
        catalogue = Catalogue(self.index)
        ids = [catalogue.ids.get(item.id) for item, _, _ in found]
        matches = match_rows(ids, [text for _, _, text in found], catalogue)
        chosen = _choose_questions([item.id for item, _, _ in found], matches, catalogue)
        kept = []
        for (item, more, text), match in zip(found, matches, strict=True):
            if match.mismatch == UNKNOWN:
                where = f"questions/{printable(item.id, 80)}"
                self.unknown_rows.append(unknown_wording(text, where))
                continue
            item.id = chosen.get((item.id, match.candidates), item.id)
            item.mismatch = match.mismatch
            kept.append((item, more))
        return kept

    def each(self, rows: Any, read: Callable[[Row], _Read], label: str = "") -> Iterator[_Read]:
        """Yield what `read` makes of each row. A missing key or a wrong value becomes a problem."""
        if not isinstance(rows, list):
            raise wrong_value(label, rows, "a list of rows", "Export the run again.")
        for position, row in enumerate(rows):
            try:
                yield read(mapping(row, "The row"))
            except KeyError as error:
                message = f"The row lacks {show(error.args[0])}, which its layout has. Export it."
                self._at_row(label, position).problem("missing_key", message)
            except Fault as fault:
                self._at_row(label, position).problem(fault.code, fault.message)

    def _at_row(self, label: str, position: int) -> Place:
        if label:
            return self.findings.at(f"{self.document.name}: {label}[{position}]")
        return self.findings.at(self.document.where(position))


def _question_text(row: Row) -> Any:
    return next((row[name] for name in _QUESTION_FIELDS if name in row), None)


def _choose_questions(
    ids: list[str], matches: list[Match], catalogue: Catalogue
) -> dict[tuple[str, Candidates], str]:
    """Return the question for each id in the file and its candidates.

    Questions that share a wording go to their rows in turn, within the conversation of the id.
    """
    chosen: dict[tuple[str, Candidates], str] = {}
    taken = set()
    for written, (candidates, _) in zip(ids, matches, strict=True):
        if not candidates or (written, candidates) in chosen:
            continue
        home = catalogue.homes.get(catalogue.ids.get(written, ""))
        key = min(candidates, key=lambda one: (catalogue.homes.get(one) != home, one in taken))
        chosen[written, candidates] = key
        taken.add(key)
    return chosen


@dataclass(frozen=True)
class Layout:
    """A layout is the way in which one harness writes its results."""

    name: str
    recognises: Callable[[Document], bool]
    read: Callable[[Reading], Run]
