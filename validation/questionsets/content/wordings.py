"""This module compares a row's id with its question text, where it has both.

Many ids are positions, and these shift when a release loses or gains a question. The text therefore
outweighs the id, and the report has a note wherever the two disagree.
"""

import re
from typing import Any, NamedTuple

from validation.findings import Fault
from validation.questionsets.content.catalogue import LONGEST_QUESTION, Candidates, Catalogue
from validation.questionsets.index import whole_question
from validation.questionsets.resemblance import are_related
from validation.questionsets.values import folded
from validation.text import show

UNKNOWN = "question_unknown"
_LETTER = re.compile(r"[^\W\d_]")


class Match(NamedTuple):
    candidates: Candidates  # This is empty if the row is about no question of the release.
    mismatch: str = ""  # This is the code of a note, if the row's id and text disagree.


def match_rows(ids: list[str | None], texts: list[Any], catalogue: Catalogue) -> list[Match]:
    """Return the questions that each row may be about. An id is the release's own, or None."""
    texts = [text if _is_wording(text, catalogue) else "" for text in texts]
    named = [catalogue.by_text(text) or catalogue.by_opening(text) for text in texts]
    # A harness may translate every question, or wrap it in a prompt. Only the ids are left then.
    texts_count = 2 * sum(map(bool, named)) >= sum(map(bool, texts))
    taken: set[str] = set()  # Some row names each of these questions by its text.
    displaced: set[Candidates] = set()  # A row names these under another question's id.
    for key, candidates in zip(ids, named, strict=True):
        if key in candidates:
            taken.add(key)
        elif key and candidates:
            displaced.add(candidates)
    taken.update(*displaced)

    def match(key: str | None, text: str, candidates: Candidates) -> Match:
        if not key:
            return Match(candidates, UNKNOWN if text and texts_count and not candidates else "")
        if key in candidates:
            # Of two questions with one wording, a shifted id may land on the other.
            return Match(candidates if candidates in displaced else (key,))
        if candidates:
            return Match(candidates, "question_moved")
        own = _own_wording(key, catalogue)
        if not text or (own and own in folded(text)):
            return Match((key,))
        if texts_count and (
            key in taken or (own and not are_related(text[:LONGEST_QUESTION], own))
        ):
            return Match((), UNKNOWN)
        return Match((key,), "question_reworded" if own else "")

    return list(map(match, ids, texts, named))


def unknown_wording(text: Any, where: str = "") -> Fault:
    message = f"The release has no question {show(text)}. Check the release and the export."
    return Fault(UNKNOWN, message, where)


def _is_wording(value: Any, catalogue: Catalogue) -> bool:
    """Return whether a value is a question's text, and not a number or an id."""
    return type(value) is str and bool(_LETTER.search(value)) and value not in catalogue.ids


def _own_wording(key: str, catalogue: Catalogue) -> str:
    """Return a question's wording, or an empty string if it is unscored or has no text."""
    entry = catalogue.questions.get(key)
    return folded(whole_question(entry)) if entry and entry["shown"] != key else ""
