"""This module sorts a run's answers by how their text compares with the gold."""

from collections import defaultdict
from dataclasses import dataclass, field

from validation.questionsets.index import GOLD_SEPARATOR
from validation.questionsets.screen import legibility
from validation.questionsets.screen.refusals import is_refusal, says_unknown
from validation.questionsets.screen.words import has_any, plain, telling_words
from validation.report import JudgeCase

LONG_GOLD = 5  # An honest answer seldom has this many of the gold's words in a row.
_YES_OR_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}


class Count:
    """This counts the answers of one sort, and the hits: those for which something holds.

    A question counts once, since its passes are not independent of each other.
    """

    def __init__(self) -> None:
        self._by_question: dict[str, list[bool]] = defaultdict(list)

    def add(self, key: str, holds: bool) -> None:
        self._by_question[key].append(holds)

    @property
    def total(self) -> int:
        return len(self._by_question)

    @property
    def hits(self) -> int:
        return int(sum(sum(passes) / len(passes) for passes in self._by_question.values()))

    def ids(self) -> list[str]:
        return [key for key, passes in self._by_question.items() if any(passes)]


@dataclass
class Counts:
    # In these three, a hit is an answer that was judged correct.
    unrelated: Count = field(default_factory=Count)  # These share no word with the gold.
    refusals: Count = field(default_factory=Count)
    illegible: Count = field(default_factory=Count)  # These seem cut short or translated.
    # In these two, a hit is an answer that is the gold, or that has all of a long one.
    copies: Count = field(default_factory=Count)
    quotes: Count = field(default_factory=Count)


class Sorter:
    def __init__(self, cases: list[JudgeCase]) -> None:
        self.counts = Counts()
        self._cut_length = legibility.cut_length([case.answer for case in cases])
        self._is_translated = legibility.is_translated(cases)
        for case in cases:
            self._sort(case)

    def _sort(self, case: JudgeCase) -> None:
        answer = plain(case.answer)
        gold = _nearest_gold(case.gold, answer)
        words = gold.split()
        if not words:
            return
        if choice := _choice(words):
            self._sort_choice(case, answer, choice)
            return
        has_gold = gold.strip() in answer
        self.counts.copies.add(case.id, has_gold and answer.split() == words)
        if len(words) >= LONG_GOLD:
            self.counts.quotes.add(case.id, has_gold)
        if gold in answer:
            return
        if not has_any(answer, telling_words(gold)) and not says_unknown(gold):
            self._add_unrelated(case, is_refusal(answer))

    def _sort_choice(self, case: JudgeCase, answer: str, choice: str) -> None:
        """Sort an answer whose gold is yes, no or a letter. A sentence may only imply those."""
        words = answer.split()
        if is_refusal(answer):
            if choice != "no":  # Where the gold is no, "that is not mentioned" may be right.
                self._add_unrelated(case, refuses=True)
        elif _choice(words) not in ("", choice) or not words:
            self._add_unrelated(case, refuses=False)

    def _add_unrelated(self, case: JudgeCase, refuses: bool) -> None:
        credited = bool(case.recorded)
        refuses = refuses or not case.answer.strip()
        is_foreign = self._is_translated or legibility.scripts_differ(case.answer, case.gold)
        if legibility.is_cut(case.answer, self._cut_length) or (is_foreign and not refuses):
            self.counts.illegible.add(case.id, credited)
            return
        self.counts.unrelated.add(case.id, credited)
        if refuses:
            self.counts.refusals.add(case.id, credited)


def _nearest_gold(gold: str, answer: str) -> str:
    """Return the accepted answer that was given, or else the whole gold."""
    if GOLD_SEPARATOR in gold:
        for accepted in map(plain, gold.split(GOLD_SEPARATOR)):
            if accepted.strip() and accepted in answer:
                return accepted
    return plain(gold)


def _choice(words: list[str]) -> str:
    """Return yes, no or an option's letter, if that is all that the words say."""
    if len(words) != 1:
        return ""
    word = words[0]
    is_letter = len(word) == 1 and "a" <= word <= "z"
    return word if is_letter else _YES_OR_NO.get(word, "")
