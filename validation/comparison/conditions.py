"""This module finds the conditions in which two runs of one benchmark differ."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from validation.benchmark import SUBSET_KEY, CohortField
from validation.spelling import bare_name, spelling_key, usual_spelling
from validation.text import SUBSET_AFTER

_NOT_STATED = "not stated"


class DifferingCondition(NamedTuple):
    label: str
    run: str
    baseline: str

    def __str__(self) -> str:
        return f"{self.label}: {self.run} against {self.baseline}"


def stated_conditions(
    fields: Iterable[CohortField], in_file: Mapping[str, list[str]]
) -> dict[str, str]:
    """Return each condition as a report states it, in the spelling that a board would show."""
    stated = {}
    for field in fields:
        values = [usual_spelling(field.spellings, value) for value in in_file.get(field.key, [])]
        names = [bare_name(field.vocabulary, value) or field.absent for value in values]
        stated[field.key] = ", ".join(names) or field.absent
    return stated


def find_differing(
    fields: Iterable[CohortField], run: Mapping[str, str], baseline: Mapping[str, str]
) -> list[DifferingCondition]:
    differing = []
    for field in fields:
        ours = run.get(field.key, "")
        theirs = baseline.get(field.key, "")
        if spelling_key(ours) != spelling_key(theirs):
            condition = DifferingCondition(field.label, ours or _NOT_STATED, theirs or _NOT_STATED)
            differing.append(condition)
    return differing


def only_questions_differ(
    fields: Iterable[CohortField], differing: Iterable[DifferingCondition]
) -> bool:
    """Return whether the runs were made alike, apart from which questions they were asked."""
    allowed = [field.label for field in fields if field.key == SUBSET_KEY]
    return all(
        label in allowed and _history_given(ours) == _history_given(theirs)
        for label, ours, theirs in differing
    )


def _history_given(subset: str) -> str:
    """Return how much of the history a subset's run was given, or nothing if it had it all."""
    return subset.partition(SUBSET_AFTER)[2]
