"""This module averages items' scores into a benchmark's metrics."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from validation.questionsets.run import Item

Metrics = dict[str, float | None]  # A metric that is None is left out of the summary.


def mean(values: Iterable[float]) -> float | None:
    values = list(values)
    return sum(values) / len(values) if values else None


def percent(values: Iterable[float]) -> float | None:
    values = list(values)
    return 100 * sum(values) / len(values) if values else None


def score_of(item: Item) -> float:
    return sum(item.scores) / len(item.scores)


def rate_by(items: list[Item], groups_of: Callable[[Item], Iterable[str]]) -> dict[str, float]:
    """Return each group's score in percent. An item counts in every group that it is in."""
    scores = defaultdict(list)
    for item in items:
        for group in groups_of(item):
            scores[group].append(score_of(item))
    return {group: 100 * sum(values) / len(values) for group, values in scores.items()}
