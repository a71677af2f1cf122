"""Choosing what to read in an upload: which document, in which layout, and which of its runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from validation.findings import Fault, Unclear
from validation.questionsets.documents import Document
from validation.questionsets.reading import Layout
from validation.text import listing, show


@dataclass
class Choice:
    """A run is named DOCUMENT:KEY, less whichever part there is no choice of."""

    document: Document
    layout: Layout
    asked: str  # the name that the submitter gave, if any
    prefix: str  # "DOCUMENT:", if the upload has several documents with runs
    among_several: bool = False  # whether the document turned out to hold several runs

    @property
    def run_name(self) -> str:
        return self.asked if self.among_several else self.prefix.removesuffix(":")

    def choose_run(self, keys: Iterable[str]) -> str:
        """The key of the run to read, of those that the document has."""
        keys_by_name = {self.prefix + key: key for key in keys}
        if self.asked in keys_by_name:
            self.among_several = len(keys_by_name) > 1
            return keys_by_name[self.asked]
        if len(keys_by_name) <= 1 and self.asked == self.run_name:
            return next(iter(keys_by_name.values()), "")
        raise _which_run(self.asked, keys_by_name)


def choose_document(
    documents: list[Document], unread: list[Fault], layouts: tuple[Layout, ...], asked: str
) -> Choice:
    """`unread` has the faults of files that could not be read, which matter if no other will do."""
    known = {}
    for document in documents:
        if layout := _layout_of(document, layouts):
            known[document.name] = Choice(document, layout, asked, prefix="")
    if not known:
        raise unread[0] if unread else _unknown_layout(documents, layouts)
    judged = {name: choice for name, choice in known.items() if not choice.layout.unjudged}
    choices = judged or known
    if len(choices) == 1:
        return next(iter(choices.values()))
    for name, choice in choices.items():
        if asked == name or asked.startswith(f"{name}:"):
            choice.prefix = f"{name}:"
            return choice
    raise _which_run(asked, choices)


def _layout_of(document: Document, layouts: tuple[Layout, ...]) -> Layout | None:
    return next((layout for layout in layouts if layout.recognises(document)), None)


def _unknown_layout(documents: list[Document], layouts: tuple[Layout, ...]) -> Fault:
    row = _first_row(documents)
    found = (
        f"It has the keys {listing(row)}" if isinstance(row, dict) else "It has no rows with keys"
    )
    names = ", ".join(layout.name for layout in layouts if not layout.unjudged)
    return Fault(
        "layout_unknown",
        f"The file is in no layout known for this benchmark ({names}). {found}. "
        "Check the benchmark, or write CSV with id, answer and verdict.",
    )


def _first_row(documents: list[Document]) -> Any:
    for document in documents:
        if document.fields or document.rows:
            return document.fields or document.rows[0]
    return None


def _which_run(asked: str, choices: Iterable[str]) -> Fault:
    found = f"The file has no run called {show(asked)}" if asked else "The file holds several runs"
    return Unclear(
        "run_unclear",
        f"{found}. Pick one with --run, or the form's Run field: {listing(choices, 30)}.",
        "run",
        dict.fromkeys(choices, ()),
    )
