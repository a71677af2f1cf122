"""This module notices that a row may hold another system's results beside those to be read.

A word in a system's name, such as "search", can make its fields look like those of retrieval. So
the signs here do not depend on what a system is called, and any of them leads to a question.
"""

from typing import NamedTuple

from validation.questionsets import field_names
from validation.questionsets.content.answers import Texts
from validation.questionsets.content.verdicts import Column, Marks


class _Pair(NamedTuple):
    """A pair has the paths of a field of answers and of a field that scores them."""

    answer: str
    score: str

    def is_apart_from(self, other: "_Pair") -> bool:
        """Return whether both names have a word, such as "zep", that the other two do not share."""
        shared = _words(self.answer) & _words(self.score)
        shared -= _words(other.answer) & _words(other.score)
        # `answer_prompt` and `answer_f1` share a word, but it names no system.
        return not all(map(field_names.mentions_answer, shared))


def other_results(verdict: str, answer: str, marks: Marks, texts: Texts) -> list[str]:
    """Return the fields of any further answers, and of their scores, which may be fractions."""
    own = _Pair(answer, verdict)
    for other in _other_pairs(own, marks, texts):
        has_no_name = own.is_apart_from(other) and field_names.is_answer(other.answer)
        if other.is_apart_from(own) or has_no_name or _is_crossed(own, other):
            return list(other)
    system = field_names.system_in(verdict)
    if not system or field_names.system_in(answer) != system:
        return []
    return [
        path
        for path in texts.worded_as_answers
        if field_names.system_in(path) not in (system, frozenset())
        and texts.differ(path, answer)
        and field_names.without_system(path) == field_names.without_system(answer)
        and field_names.head(path) not in field_names.REASON
    ]


def answers_named_like(verdict: str, answer: str, marks: Marks, texts: Texts) -> list[str]:
    """Return other answers that go with the verdict by name, if `answer` has a score of its own."""
    own = _Pair(answer, verdict)
    return [other.answer for other in _other_pairs(own, marks, texts) if _is_crossed(own, other)]


def _other_pairs(own: _Pair, marks: Marks, texts: Texts) -> list[_Pair]:
    scores = marks.scores_beside(own.score)
    answers = texts.other_answers(own.answer) if scores else []
    return [_Pair(answer, score) for answer in answers for score in scores]


def _is_crossed(own: _Pair, other: _Pair) -> bool:
    """Return whether each pair's answers seem to go with the other pair's score."""
    with_verdict = _Pair(other.answer, own.score)
    with_answer = _Pair(own.answer, other.score)
    if not with_verdict.is_apart_from(with_answer) or own.is_apart_from(other):
        return False
    may_be_judges_reply = field_names.has(other.answer, field_names.JUDGE | {"llm"})
    if not may_be_judges_reply or _words(other.score) < _words(own.score):
        return True
    return with_answer.is_apart_from(with_verdict)


def _words(path: str) -> set[str]:
    return set(field_names.words(path))


def other_verdicts(verdict: Column, answer: str, marks: Marks, texts: Texts) -> list[str]:
    """Return the fields that may be the verdicts of a system other than this verdict's."""
    own_answers = texts.overlap.followed_by(verdict.path) or answer
    found = []
    for column in marks.columns:
        if not column.differences(verdict) or marks.is_pass_number(column):
            continue
        followed = texts.overlap.followed_by(column.path)
        follows_others = bool(followed) and texts.overlap.differ(followed, own_answers)
        has_own_answers = bool(texts.of_system(column.path))
        if follows_others or has_own_answers or _is_named_alike(column.path, verdict.path):
            found.append(column.path)
    return found


def _is_named_alike(path: str, verdict: str) -> bool:
    """Return whether two verdicts differ only in their system, as `zep_correct`, `rag_correct`."""
    if not field_names.system_in(verdict):
        return False
    role = field_names.without_system(path)
    return role == field_names.without_system(verdict) and field_names.is_judgment(role)
