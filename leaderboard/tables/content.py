"""These values hold a board's table as plain data, which every export reads.

A snapshot stores them as JSON. A field that is added here needs a default, and none may be
renamed, or else the stored snapshots would no longer open.
"""

from dataclasses import dataclass, field
from datetime import date

UNKNOWN = "–"
METRIC = "metric "  # The key of a column for one of the benchmark's metrics starts with this.
LIFT = "lift"  # This is the key of the column that depends on another row.

Record = dict[str, str | bool | int | float | None]  # It maps a CSV file's columns to one line.


@dataclass(frozen=True)
class Edition:
    """An edition says which board a table was taken from, and when."""

    site: str
    benchmark: str  # This is the benchmark's name.
    score_label: str
    coverage: str  # This says what validation establishes on this benchmark.
    release: str
    release_sha256: str
    is_synthetic: bool
    taken_on: date
    snapshot: str = ""  # This is the snapshot's name. A live table has none.


@dataclass(frozen=True)
class Note:
    """A note says something about a whole table, or about the rows that carry it."""

    label: str
    text: str
    is_quoted: bool = False  # If so, the text holds a user's words.


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    meaning: str = ""  # This is a whole sentence, where the heading does not explain itself.


@dataclass(frozen=True)
class TableRow:
    id: str  # This is the result's id.
    run_id: str
    name: str
    rank: int | None = None
    figures: dict[str, str] = field(default_factory=dict)  # It maps a column's key to its text.
    marks: list[Note] = field(default_factory=list)  # The trust level comes before the caveats.
    why_unranked: str = ""
    source: str = ""  # This says where a published figure comes from.
    conditions: str = ""  # Only a run that is shown apart has conditions of its own.
    is_baseline: bool = False
    is_disputed: bool = False
    metrics: dict[str, float] = field(default_factory=dict)
    record: Record = field(default_factory=dict)
    # These say what has happened to the run since a snapshot was taken. They are never stored.
    since: list[Note] = field(default_factory=list)

    @property
    def standing(self) -> str:
        """Return the labels of the row's marks, as in "validated, provisional"."""
        return ", ".join(mark.label for mark in (*self.marks, *self.since))

    def figure(self, column: Column) -> str:
        return self.figures.get(column.key, UNKNOWN)


@dataclass(frozen=True)
class BoardTable:
    """This is one cohort's table, or that of the runs which are shown apart."""

    edition: Edition
    key: str
    label: str  # This is the cohort's label. It is empty for the runs that are shown apart.
    is_ranked: bool
    site_judge: str  # This names the site judge. It is empty for the runs' own verdicts.
    columns: list[Column]  # These are the columns of figures, from the score onwards.
    rows: list[TableRow]
    notes: list[Note]  # These say how the rows were chosen and ordered.
    score_label: str = ""  # This is given only where it is more exact than the edition's.

    @property
    def has_conditions(self) -> bool:
        return any(row.conditions for row in self.rows)
