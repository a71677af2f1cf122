"""This module defines a question set's index. Databases keep indexes, so it may only gain keys.

questions   id to entry, in the release's order
aliases     other ids that harnesses use, to the question's own
unscored    ids of questions that are left out of the score
"""

from collections.abc import Iterable
from typing import Any

from validation.findings import Fault
from validation.questionsets.values import text
from validation.text import printable, show

# An entry is stored as JSON. It has the keys that `index_entry` gives it, and the benchmark's own.
IndexEntry = dict[str, Any]

GOLD_SEPARATOR = " | "  # This goes between the answers that a question accepts.


def index_entry(asked: Any, gold: Iterable[Any], group: str, **own: Any) -> IndexEntry:
    answers = [text(one).strip() for one in gold]
    entry = {
        "gold": answers,
        "group": printable(group, 60),
        "shown": printable(text(asked), 1000),
        "gold_shown": printable(GOLD_SEPARATOR.join(answers), 1000),
        **own,
    }
    if entry["shown"] != text(asked):
        entry["whole_question"] = text(asked)
    return entry


def whole_question(entry: IndexEntry) -> str:
    """Return a question's whole text, or its shown text if the index is too old to have more."""
    return entry.get("whole_question") or entry["shown"]


def by_id(entries: Iterable[tuple[str, IndexEntry]]) -> dict[str, IndexEntry]:
    questions: dict[str, IndexEntry] = {}
    for key, entry in entries:
        if key in questions or printable(key) != key:
            raise Fault("id_unusable", f"the id {show(key)} is there twice, or is not plain text.")
        questions[key] = entry
    return questions


def homes_of(questions: dict[str, IndexEntry], conversations: list[Any]) -> dict[str, Any]:
    """Return each question's conversation, or its group if the release lists no conversations."""
    homes: dict[str, Any] = {key: entry["group"] for key, entry in questions.items()}
    for position, listed in enumerate(conversations):
        homes |= {key: position for key, _, _ in listed}
    return homes
