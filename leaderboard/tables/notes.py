"""Word a table's caption and notes. Each note is said once, and only if it is true of a row."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from leaderboard.models import Trust
from leaderboard.tables.content import BoardTable, Edition, Note, TableRow

_CONDITIONS = "conditions"
_NO_RANK = "no rank"
_RESCORED_HERE = (Trust.VALIDATED, Trust.VERIFIED)


def caption_of(table: BoardTable, words: Callable[[str], str], name: Callable[[str], str]) -> str:
    """Write the caption, with `words` to escape the site's own text and `name` for a user's."""
    edition = table.edition
    synthetic = " (synthetic data)" if edition.is_synthetic else ""
    board = words(f"{edition.benchmark}, release {edition.release}{synthetic}")
    scores = words(f"{table.score_label or edition.score_label}, in percent.")
    if table.label:
        return f"{board}, under {name(table.label)}. {scores}"
    judged = f", as judged by {name(table.site_judge)}" if table.site_judge else ""
    return f"{board}: runs under differing conditions, with no rank{judged}. {scores}"


def notes_on_rows(rows: list[TableRow]) -> dict[Note, list[TableRow]]:
    """Map each note to the rows that it is true of. Notes on every row come first."""
    carriers = defaultdict(list)
    for row in rows:
        for note in _notes_on(row):
            carriers[note].append(row)
    return dict(sorted(carriers.items(), key=lambda item: len(item[1]) < len(rows)))


def _notes_on(row: TableRow) -> Iterator[Note]:
    for mark in row.marks:
        label = mark.label.removeprefix("with a ")  # A row is "with a note", which is a "note".
        if mark.text == row.why_unranked:
            label += f", {_NO_RANK}"
        yield replace(mark, label=label)
    yield from row.since
    # The meaning of the trust level "reported" says that such a row has no rank.
    is_said = any(
        mark.text == row.why_unranked or mark.label == Trust.REPORTED for mark in row.marks
    )
    if row.why_unranked and not is_said:
        yield Note(_NO_RANK, row.why_unranked)
    if row.conditions:
        yield Note(_CONDITIONS, row.conditions, is_quoted=True)
    if row.source:
        yield Note("source", row.source, is_quoted=True)


def notes_on_table(table: BoardTable) -> list[Note]:
    sentences = []
    if table.is_ranked:
        sentences.append("Ranks hold only among the runs under these conditions.")
    if not table.label:
        sentences.append("A higher score here does not show a better memory system.")
    elif len(table.rows) > 1:
        sentences.append("Rows whose intervals overlap may not differ.")
    sentences += dict.fromkeys(column.meaning for column in table.columns if column.meaning)
    notes = [*table.notes, Note("", " ".join(sentences))] if sentences else [*table.notes]
    trusts = {row.marks[0].label for row in table.rows if row.marks}
    if rescored := [trust for trust in _RESCORED_HERE if trust in trusts]:
        notes.append(Note(f"for {' and '.join(rescored)} rows", table.edition.coverage))
    return notes


def listed_notes(table: BoardTable, shown: list[TableRow]) -> list[tuple[Note, list[TableRow]]]:
    """List the notes for a format whose rows show their marks and their conditions in words.

    Each note comes with the rows that it must name, because a reader could not tell otherwise.
    """
    listed = []
    for note, rows in notes_on_rows(shown).items():
        is_on_its_rows = note in (*rows[0].marks, *rows[0].since) and not note.is_quoted
        needs_names = not is_on_its_rows and len(rows) < len(shown)
        if note.label != _CONDITIONS:
            listed.append((note, rows if needs_names else []))
    return listed + [(note, []) for note in notes_on_table(table)]


def origin_of(edition: Edition) -> str:
    """Return a sentence that says when the table was taken. Its address should follow."""
    sha256 = edition.release_sha256
    release = f"The release's SHA-256 begins with {sha256[:12]}. " if sha256 else ""
    board = f"snapshot “{edition.snapshot}” of" if edition.snapshot else "live board of"
    return f"{release}This table is from the {board} {edition.site}, taken on {edition.taken_on}:"
