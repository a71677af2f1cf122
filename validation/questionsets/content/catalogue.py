"""This module looks up a release's questions by an id or a wording, as harnesses spell them."""

import re
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from typing import Any

from validation.benchmark import Index
from validation.questionsets.index import homes_of, whole_question
from validation.questionsets.recorded.retrieved import Unit
from validation.questionsets.values import Row, folded

Candidates = tuple[str, ...]  # A row could stand for any of these ids, which share a wording.
RowTest = Callable[[Row], bool]

LONGEST_ID = 120
LONGEST_QUESTION = 4000
# A wording that was cut short, or had an instruction added, is known by this many letters.
OPENING = 20
_MARKS = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"[0-9]{1,20}(?:[.,][0-9]{1,20})?(?:e\+?[0-9]{1,6})?", re.I)
_TWO_NUMBERS = re.compile(r"(?<![0-9])([0-9]{1,4})(?!.?conv)[^0-9\s.]{1,12}([0-9]{1,5})$")


class Catalogue:
    def __init__(
        self, index: Index, says_unscored: RowTest | None = None, units: tuple[Unit, ...] = ()
    ) -> None:
        self.units = units  # If there are any, a run is scored by its retrieved ids.
        self.says_unscored = says_unscored  # See `QuestionSet.says_unscored`.
        self.questions = index["questions"]
        self.unscored = set(index["unscored"])
        # Where ids are only positions, each conversation lists its questions as [id, wording,
        # whether it is scored].
        self.conversations: list[list[list[Any]]] = index.get("conversations", [])
        own = {key: key for key in (*self.questions, *self.unscored)}
        self.ids: dict[str, str] = own | index["aliases"]

    def by_id(self, value: Any) -> str | None:
        """Return the release's id for this one, ignoring case, punctuation and any prefix."""
        if type(value) is not str or len(value) > LONGEST_ID:
            return None
        value = value.strip()
        if value in self.ids or " " in value:
            return self.ids.get(value)
        pieces = _MARKS.split(value.lower())
        for start in range(min(len(pieces), 4)):
            if key := self._respelled_ids.get("_".join(pieces[start:])):
                return key
        return None

    def by_number(self, value: Any) -> str | None:
        """Return the id that a spreadsheet would have turned into this number, if only one fits."""
        if type(value) not in (str, int, float) or not _NUMBER.fullmatch(written := str(value)):
            return None
        number = Decimal(written.replace(",", "."))
        # 7.26E+05 is rounded, and stands for any id that rounds to it.
        shape = f".{len(number.as_tuple().digits) - 1}e" if "e" in written.lower() else ".20e"
        shown = format(number, shape)
        fitting = [key for key, own in self._numeric_ids if format(own, shape) == shown]
        return fitting[0] if len(fitting) == 1 else None

    def by_text(self, value: Any) -> Candidates:
        if type(value) is not str or len(value) > LONGEST_QUESTION:
            return ()
        return self._wordings.get(folded(value), ())

    def by_opening(self, value: Any) -> Candidates:
        """Return the questions that this text words, though it may be cut or inside a prompt."""
        if type(value) is not str or len(value) > LONGEST_QUESTION:
            return ()
        letters = _MARKS.sub("", folded(value))
        similar = self._openings.get(letters[:OPENING])
        if similar is None:
            return self._inside(letters)
        if letters in similar:
            return similar[letters]
        if longer := [own for own in similar if own.startswith(letters)]:
            return similar[longer[0]] if len(longer) == 1 else ()
        return similar.get(max(filter(letters.startswith, similar), key=len, default=""), ())

    def _inside(self, letters: str) -> Candidates:
        """Return the question that a prompt has after its instructions, if it has only one."""
        found = {
            keys
            for start in range(1, len(letters) - OPENING + 1)
            for own, keys in self._openings.get(letters[start : start + OPENING], {}).items()
            if letters.startswith(own, start)
        }
        return found.pop() if len(found) == 1 else ()

    def numbers_in(self, value: Any) -> tuple[int, int] | None:
        """Return the conversation's number and the question's, from an id like `conv-26-q0`."""
        if not self.conversations or type(value) is not str or len(value) > LONGEST_ID:
            return None
        match = _TWO_NUMBERS.search(value)
        return (int(match[1]), int(match[2])) if match else None

    def names_question(self, value: Any) -> bool:
        if self.by_id(value) or self.by_text(value):
            return True
        return bool(self.numbers_in(value)) and "conv" in value.lower()

    def gold(self, key: str) -> list[str]:
        return self.questions[key]["gold"] if key in self.questions else []

    @cached_property
    def golds(self) -> set[str]:
        return {gold for entry in self.questions.values() for gold in entry["gold"]}

    @cached_property
    def homes(self) -> dict[str, Any]:
        return homes_of(self.questions, self.conversations)

    @cached_property
    def _respelled_ids(self) -> dict[str, str]:
        if self.conversations:  # Such ids are read by `numbers_in`.
            return {}
        return {_MARKS.sub("_", alias.lower()): key for alias, key in self.ids.items()}

    @cached_property
    def _numeric_ids(self) -> list[tuple[str, Decimal]]:
        numeric = [key for key in self.questions if _NUMBER.fullmatch(key)]
        return [(key, Decimal(key.replace(",", "."))) for key in numeric]

    @cached_property
    def _wordings(self) -> dict[str, Candidates]:
        if self.conversations:
            pairs = [(key, text) for listed in self.conversations for key, text, _ in listed]
        else:
            pairs = [(key, folded(whole_question(one))) for key, one in self.questions.items()]
        wordings: dict[str, Candidates] = {}
        for key, wording in pairs:
            wordings[wording] = (*wordings.get(wording, ()), key)
        wordings.pop("", None)
        return wordings

    @cached_property
    def _openings(self) -> dict[str, dict[str, Candidates]]:
        openings: dict[str, dict[str, Candidates]] = defaultdict(dict)
        for wording, keys in self._wordings.items():
            if letters := _MARKS.sub("", wording):
                similar = openings[letters[:OPENING]]
                similar[letters] = (*similar.get(letters, ()), *keys)
        return dict(openings)
