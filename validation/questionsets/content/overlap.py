"""This module finds which text a mark, which is a field of true and false, is the verdict on.

A verdict tends to be true where its answer has the gold's words. A set of sampled rows is held as
the bits of one number, so comparing two fields costs little.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from statistics import median_low
from typing import Any

from validation.questionsets import field_names
from validation.questionsets.values import Row, as_score

_WORD = re.compile(r"\w+")
_LONGEST_USUAL_ANSWER = 1_000  # A field with more characters holds what was retrieved.
_FEWEST_ROWS = 5  # A text needs this many rows with the gold, and as many without it.
_MOST_TEXTS = 20  # Each mark is compared with at most this many texts.
# A mark's lead is how much more often it credits a text that has the gold than one that lacks it.
_CLEAR_LEAD = 0.5
_SLIGHT_LEAD = 0.3


class Overlap:
    def __init__(self, sample: list[tuple[Row, list[str]]], texts: list[str]) -> None:
        """`sample` has rows, each with its gold, and `texts` are the fields that hold text."""
        self._rows = [row for row, _ in sample]
        self._golds = [words_of(gold[0]) if gold else set() for _, gold in sample]
        self._texts = texts
        self._rows_with_gold: dict[str, int] = {}
        self._string_matches: dict[str, int] = {}

    def credits_only_matches(self, mark: str, text: str) -> bool:
        """Tell whether each credited text has all the gold's words, or none but the gold's."""
        if text not in self._string_matches:
            self._string_matches[text] = _as_bits(
                given <= gold or gold <= given for given, gold in self._words_in(text)
            )
        return not self._credited(mark) & ~self._string_matches[text]

    def followed_by(self, mark: str) -> str:
        """Return the field of answers that this mark clearly credits where they have the gold."""
        credited = self._credited(mark)
        leads = {text: self._lead(credited, text) for text in self._possible_answers}
        best = max(leads, key=leads.__getitem__, default="")
        if not best or leads[best] < _CLEAR_LEAD:
            return ""
        # A retrieval hit follows what was retrieved in the same way.
        best_words = field_names.words(best)
        own_words = [word for word in field_names.words(mark) if word not in best_words]
        return "" if field_names.is_other_measure("_".join(own_words)) else best

    def suits(self, mark: str, text: str) -> bool:
        """Tell whether the mark could be about this text, for all that the gold can show."""
        if not self._is_mixed(text):
            return True
        return self._lead(self._credited(mark), text) >= _SLIGHT_LEAD

    def differ(self, text: str, other: str) -> bool:
        """Tell whether the two fields have the gold in different rows."""
        return (self._with_gold(text) ^ self._with_gold(other)).bit_count() >= _FEWEST_ROWS

    @cached_property
    def _possible_answers(self) -> list[str]:
        found = []
        for text in self._texts if len(self._rows) >= 2 * _FEWEST_ROWS else ():
            length = median_low(len(first_text(row.get(text))) for row in self._rows)
            is_reason = field_names.head(text) in field_names.REASON
            is_judges = is_reason and field_names.has(text, field_names.JUDGE)
            if length <= _LONGEST_USUAL_ANSWER and not is_judges and self._is_mixed(text):
                found.append(text)
            if len(found) == _MOST_TEXTS:
                break
        return found

    def _is_mixed(self, text: str) -> bool:
        count = self._with_gold(text).bit_count()
        return _FEWEST_ROWS <= count <= len(self._rows) - _FEWEST_ROWS

    def _lead(self, credited: int, text: str) -> float:
        with_gold = self._with_gold(text)
        count = with_gold.bit_count()
        share_with = (credited & with_gold).bit_count() / count
        share_without = (credited & ~with_gold).bit_count() / (len(self._rows) - count)
        return share_with - share_without

    def _with_gold(self, text: str) -> int:
        """Return the rows in which the text has most of the gold's words."""
        if text not in self._rows_with_gold:
            self._rows_with_gold[text] = _as_bits(
                2 * len(given & gold) > len(gold) for given, gold in self._words_in(text)
            )
        return self._rows_with_gold[text]

    def _words_in(self, text: str) -> Iterable[tuple[set[str], set[str]]]:
        given = (words_of(first_text(row.get(text))) for row in self._rows)
        return zip(given, self._golds, strict=True)

    def _credited(self, mark: str) -> int:
        return _as_bits(bool(as_score(row.get(mark))) for row in self._rows)


def first_text(value: Any) -> str:
    """Return a field's text, or the first of its texts if it has several."""
    if type(value) is list and value:
        value = value[0]
    return str(value).strip() if type(value) in (str, int, float) else ""


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text[:2000].lower()))


def _as_bits(flags: Iterable[bool]) -> int:
    return sum(1 << position for position, flag in enumerate(flags) if flag)
