"""Write a board's table as Markdown, in which every user's words are in a code span."""

from django.utils.text import capfirst

from leaderboard.tables.content import UNKNOWN, BoardTable, Note, TableRow
from leaderboard.tables.notes import caption_of, listed_notes, origin_of
from validation.markdown import code, escaped, table_row


def as_markdown(table: BoardTable, url: str) -> str:
    headings = _headings(table)
    parts = [
        caption_of(table, escaped, code),
        "",
        table_row([escaped(heading) for heading, _ in headings]),
        table_row([alignment for _, alignment in headings]),
        *(table_row(_cells(table, row)) for row in table.rows),
        "",
        *(f"- {_line(note, rows)}" for note, rows in listed_notes(table, table.rows)),
        f"- {escaped(origin_of(table.edition))} <{url}>",
    ]
    return "\n".join(parts) + "\n"


def _headings(table: BoardTable) -> list[tuple[str, str]]:
    """Return each column's heading, with the rule that aligns it."""
    return [
        *([("Rank", "--:")] if table.is_ranked else []),
        ("Memory system", "---"),
        *((column.heading, "--:") for column in table.columns),
        *([("Conditions", "---")] if table.has_conditions else []),
        ("Standing", "---"),
    ]


def _cells(table: BoardTable, row: TableRow) -> list[str]:
    return [
        *([str(row.rank or UNKNOWN)] if table.is_ranked else []),
        code(row.name),
        *(escaped(row.figure(column)) for column in table.columns),
        *([code(row.conditions or UNKNOWN)] if table.has_conditions else []),
        escaped(row.standing),
    ]


def _line(note: Note, rows: list[TableRow]) -> str:
    text = code(note.text) if note.is_quoted else escaped(note.text)
    names = f" for {', '.join(code(row.name) for row in rows)}" if rows else ""
    return f"{escaped(capfirst(note.label))}{names}: {text}" if note.label else text
