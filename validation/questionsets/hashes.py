"""This module computes a question-set run's two hashes. They are stored, so it must not change."""

from collections.abc import Callable
from typing import Any

from validation.benchmark import Index
from validation.content_hash import hash_records
from validation.questionsets.run import Item, Run


def answers_hash(run: Run, index: Index) -> str:
    """Return the hash of `[id, answers]` for each question that has an answer."""
    twins = _first_twins(index)
    records = [(twins.get(item.id, item.id), _answers(item)) for item in run.items]
    return hash_records((key, answers) for key, answers in records if answers)


def content_hash(run: Run, index: Index, recorded: Callable[[Item], Any]) -> str:
    """Return the hash of `[id, answers, recorded]` for each question."""
    twins = _first_twins(index)
    return hash_records(
        (twins.get(item.id, item.id), _answers(item), recorded(item)) for item in run.items
    )


def recorded_verdicts(item: Item) -> list[float]:
    return sorted(map(float, item.scores))


def _answers(item: Item) -> list[str]:
    """Return each distinct answer once, since some layouts repeat an answer for every vote."""
    return sorted({" ".join(given.split()) for given in item.answers} - {""})


def _first_twins(index: Index) -> dict[str, str]:
    """Map each question to the first one in its conversation that has the same wording.

    Rows without ids take such questions in turn, so reordering a file swaps them.
    """
    twins = {}
    for conversation in index.get("conversations", []):
        first: dict[str, str] = {}
        for key, wording, is_scored in conversation:
            if is_scored:
                twins[key] = first.setdefault(wording, key)
    return twins
