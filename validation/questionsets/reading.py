"""What a layout is, and what its reader is given."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from validation.benchmark import Index
from validation.findings import Fault, Findings, Place
from validation.questionsets.documents import Document
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row, mapping
from validation.text import show

_Read = TypeVar("_Read")


@dataclass
class Reading:
    document: Document
    others: list[Document]  # the ZIP's other files
    index: Index
    findings: Findings
    # Says which of the document's runs to read, given their keys. Raises `Fault` if it is unclear.
    choose: Callable[[Iterable[str]], str]

    def items(self, rows: Any, read: Callable[[Row], Item | None], label: str = "") -> list[Item]:
        return list(filter(None, self.each(rows, read, label)))

    def each(self, rows: Any, read: Callable[[Row], _Read], label: str = "") -> Iterator[_Read]:
        """Reads each row. One that lacks a key or has a wrong value becomes a located problem."""
        if not isinstance(rows, list):
            raise Fault(
                "wrong_type",
                f"{label} is {show(rows)}; a list of rows is expected. Export the run again.",
            )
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


@dataclass(frozen=True)
class Layout:
    """The way that one harness writes its results."""

    name: str
    recognises: Callable[[Document], bool]
    read: Callable[[Reading], Run]
