"""This module has emo-bench's three formulas, as its own scripts compute them."""

from itertools import combinations


def _events(given: str) -> list[str]:
    return given.split(", ") if given else []


def recall_at_3(given: str, ideal: list[str]) -> float:
    if not ideal:
        return 0.0
    return len(set(_events(given)[:3]) & set(ideal)) / len(ideal)


def chain_score(given: str, chain: list[str]) -> float:
    """Return 10 times the share of the chain retrieved, times the share of its pairs in order."""
    positions = [chain.index(event) for event in dict.fromkeys(_events(given)) if event in chain]
    if not positions:
        return 0.0
    pairs = list(combinations(positions, 2))
    in_order = [(first, second) for first, second in pairs if first < second]
    order = len(in_order) / len(pairs) if pairs else 1
    return 10 * order * len(positions) / len(chain)


def alpha(units: list[list[float]]) -> float | None:
    """Return Krippendorff's alpha at the interval level, or None if the ratings do not vary."""
    units = [unit for unit in units if len(unit) > 1]
    everything = [rating for unit in units for rating in unit]
    if _squared_differences(everything) <= 1e-9:
        return None
    observed = sum(map(_squared_differences, units)) / sum(map(_pair_count, units))
    expected = _squared_differences(everything) / _pair_count(everything)
    return 1 - observed / expected


def _squared_differences(ratings: list[float]) -> float:
    """Return the sum of the squared differences over all pairs of ratings."""
    return len(ratings) * sum(rating * rating for rating in ratings) - sum(ratings) ** 2


def _pair_count(ratings: list[float]) -> int:
    return len(ratings) * (len(ratings) - 1) // 2
