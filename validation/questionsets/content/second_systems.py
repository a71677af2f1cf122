"""This module notices that a row may hold another system's results beside those to be read.

A word in a system's name, such as "search", can make its fields look like those of retrieval. So
the signs here do not depend on what a system is called, and any of them leads to a question.
"""

from validation.questionsets import field_names
from validation.questionsets.content.answers import Texts
from validation.questionsets.content.verdicts import Column, Marks


def has_other_answers(verdict: str, answer: str, marks: Marks, texts: Texts) -> bool:
    """Tell whether some answers carry another system's name, though they have no verdicts."""
    system = field_names.system_in(verdict)
    for fraction in marks.fractions:
        is_another_score = field_names.system_in(fraction) != system and field_names.is_result(
            fraction
        )
        own_answers = texts.of_system(fraction)
        if is_another_score and own_answers and texts.differ(own_answers[0], answer):
            return True
    if not system or field_names.system_in(answer) != system:
        return False
    return any(
        field_names.system_in(path) not in (system, frozenset()) and texts.differ(path, answer)
        for path in texts.worded_as_answers
        if field_names.without_system(path) == field_names.without_system(answer)
        and field_names.head(path) not in field_names.REASON
    )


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
