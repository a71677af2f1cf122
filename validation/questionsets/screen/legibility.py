"""This module finds answers that are cut short or translated, and so may lack the gold's words."""

import unicodedata
from collections import Counter

from validation.questionsets.screen.words import COMMON, has_any, is_unspaced, plain, telling_words
from validation.report import JudgeCase

SHORTEST_CUT = 40  # No answer is taken to be cut at fewer characters.
CUT_SLACK = 3  # A harness may trim the spaces at a cut, or add dots.
SAMPLE = 60  # A run's language is told from this many answers.
LEAST_KNOWN = 0.3  # Answers in the questions' language have this share of known words.


def cut_length(answers: list[str]) -> int | None:
    """Return the length at which answers were cut off, if many different ones end there."""
    length = max(map(len, answers)) - CUT_SLACK
    longest = {answer for answer in answers if len(answer) >= length}
    is_cut = length >= SHORTEST_CUT and len(longest) >= max(5, len(answers) / 50)
    return length if is_cut else None


def is_cut(answer: str, length: int | None) -> bool:
    if length and len(answer) >= length:
        return True
    return len(answer) >= SHORTEST_CUT and answer.endswith(("...", "…"))


def scripts_differ(answer: str, gold: str) -> bool:
    """Return whether the texts are in different scripts, as Chinese and English are."""
    if answer.isascii() and gold.isascii():
        return False
    scripts = {_script(answer), _script(gold)}
    return len(scripts - {""}) == 2


def _script(text: str) -> str:
    letters = [letter for letter in text[:60] if letter.isalpha()]
    if any(map(is_unspaced, letters)):  # These scripts mix with each other, and with Latin names.
        return "unspaced"
    counts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in letters)
    return max(counts, key=counts.__getitem__, default="")


def is_translated(cases: list[JudgeCase]) -> bool:
    """Return whether a run answers in another language than it was asked in.

    Few of its words are then in the questions or their gold. Unlike nonsense, some of its answers
    still have the gold's names and numbers.
    """
    sample = cases[:: max(1, len(cases) // SAMPLE)]
    answers = [plain(case.answer[:150]) for case in sample]
    known = set(plain(" ".join(f"{case.question} {case.gold}" for case in sample)).split()) | COMMON
    words = [word for answer in answers for word in answer.split() if word.isalpha()]
    if sum(map(known.__contains__, words)) >= LEAST_KNOWN * len(words):
        return False
    # Chinese has no words to count, and goes by `scripts_differ`.
    if 2 * sum(map(is_unspaced, words)) > len(words):
        return False
    pairs = zip(answers, sample, strict=True)
    related = sum(has_any(answer, telling_words(plain(case.gold))) for answer, case in pairs)
    return related >= len(sample) / 10
