"""This module scores an answer against a gold text, from 0 to 1, as SQuAD's evaluation does."""

import re
import unicodedata
from collections import Counter

from validation.questionsets.values import folded

ARTICLES = ("a", "an", "the")
# Setting punctuation aside turns -2 into 2, and both 1.5 and 1/5 into 15.
_NUMBER_WITH_PUNCTUATION = re.compile(r"(?<!\w)[-–][$€£]?\d|(?<![^\W\d])\.\d|\d/\d|\d,\d\d?(?!\d)")


def _words(text: str) -> list[str]:
    marks = {ord(mark): None for mark in set(text) if unicodedata.category(mark).startswith("P")}
    words = folded(text.translate(marks)).split()
    # A gold of "A", as in multiple choice, would otherwise equal an empty answer.
    return [word for word in words if word not in ARTICLES] or words or text.split()


def loses_sign_or_point(gold: str) -> bool:
    """Return whether another number would match this gold, once punctuation is set aside."""
    return bool(_NUMBER_WITH_PUNCTUATION.search(gold))


def exact_match(answer: str, gold: str) -> float:
    return float(_words(answer) == _words(gold))


def token_f1(answer: str, gold: str) -> float:
    given = Counter(_words(answer))
    wanted = Counter(_words(gold))
    shared = (given & wanted).total()
    return 2 * shared / (given.total() + wanted.total()) if shared else 0.0
