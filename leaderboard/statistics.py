"""These statistics need only totals. Those that need single questions are in `validation`."""

from collections.abc import Iterable


def pareto_front(points: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """Return the (price, score) points that outscore every cheaper point, cheapest first."""
    front: list[tuple[float, float]] = []
    for price, score in sorted(set(points), key=lambda point: (point[0], -point[1])):
        if not front or score > front[-1][1]:
            front.append((price, score))
    return front
