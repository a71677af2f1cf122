"""The Pareto front of a board. Intervals and tests are in `validation.statistics`."""

from collections.abc import Iterable


def pareto_front(points: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """The (price, score) points that no other beats without losing on one, cheapest first."""
    front: list[tuple[float, float]] = []
    for price, score in sorted(set(points), key=lambda point: (point[0], -point[1])):
        if not front or score > front[-1][1]:
            front.append((price, score))
    return front
