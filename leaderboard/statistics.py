"""Intervals and tests. Scores and their differences are in percent, and intervals are at 95%."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist

LEVEL = 0.05
Z = NormalDist().inv_cdf(1 - LEVEL / 2)


@dataclass(frozen=True)
class Difference:
    points: float
    low: float
    high: float
    p_value: float

    @property
    def is_significant(self) -> bool:
        return self.p_value < LEVEL


def wilson(score: float, items: int) -> tuple[float, float]:
    """With partial credit this errs on the wide side: no mean of values from 0 to 1 varies more."""
    share = score / 100
    centre = share + Z**2 / (2 * items)
    reach = Z * math.sqrt(max(0.0, share * (1 - share)) / items + Z**2 / (4 * items**2))
    scale = 100 / (1 + Z**2 / items)
    low = max(0.0, min(score, (centre - reach) * scale))
    high = min(100.0, max(score, (centre + reach) * scale))
    return low, high


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, from the items on which two runs differ."""
    count = only_first + only_second
    ways = tail = 1
    for fewer in range(min(only_first, only_second)):
        ways = ways * (count - fewer) // (fewer + 1)
        tail += ways
    return min(1.0, float(Fraction(2 * tail, 2**count)))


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


def paired_difference(pairs: Sequence[tuple[float, float]]) -> Difference:
    """From each item's two scores.

    The interval is Agresti and Min's: half an item is added to each of four cells.
    """
    gaps = [first - second for first, second in pairs]
    count = len(gaps) + 2
    mean = math.fsum(gaps) / count
    reach = Z * math.sqrt(((math.fsum(gap**2 for gap in gaps) + 1) / count - mean**2) / count)
    return Difference(
        points=100 * math.fsum(gaps) / len(gaps),
        low=max(-100, 100 * (mean - reach)),
        high=min(100, 100 * (mean + reach)),
        p_value=mcnemar(sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)),
    )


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
    )


def pareto_front(points: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """The (price, score) points that no other beats without losing on one, cheapest first."""
    front: list[tuple[float, float]] = []
    for price, score in sorted(set(points), key=lambda point: (point[0], -point[1])):
        if not front or score > front[-1][1]:
            front.append((price, score))
    return front
