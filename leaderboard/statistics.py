"""The statistics that need only totals. Those of single questions are in `validation`."""

import math
from collections.abc import Iterable

from validation.statistics import Difference, wilson


def fisher(first: int, first_items: int, second: int, second_items: int) -> float:
    """The exact two-sided p-value for two counts of passes."""
    passes = first + second

    def log_ways(taken: int) -> float:
        parts = (taken, first_items - taken, passes - taken, second_items - passes + taken)
        return -sum(math.lgamma(part + 1) for part in parts)

    possible = range(max(0, passes - second_items), min(first_items, passes) + 1)
    logs = [log_ways(taken) for taken in possible]
    top = max(logs)
    seen = log_ways(first) + 1e-7  # so that rounding splits no tie
    as_extreme = sum(math.exp(log - top) for log in logs if log <= seen)
    return as_extreme / sum(math.exp(log - top) for log in logs)


def unpaired_difference(
    first: float, first_items: int, second: float, second_items: int
) -> Difference:
    """From two scores alone. The interval is Newcombe's, built from the two Wilson intervals."""
    first_low, first_high = wilson(first, first_items)
    second_low, second_high = wilson(second, second_items)
    first_passes = round(first * first_items / 100)
    second_passes = round(second * second_items / 100)
    points = first - second
    return Difference(
        points=points,
        low=points - math.hypot(first - first_low, second_high - second),
        high=points + math.hypot(first_high - first, second - second_low),
        p_value=fisher(first_passes, first_items, second_passes, second_items),
        test="Fisher’s exact test",
    ).reconciled()


def pareto_front(points: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """The (price, score) points that no other beats without losing on one, cheapest first."""
    front: list[tuple[float, float]] = []
    for price, score in sorted(set(points), key=lambda point: (point[0], -point[1])):
        if not front or score > front[-1][1]:
            front.append((price, score))
    return front
