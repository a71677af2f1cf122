import math
from collections.abc import Iterable


def total(amounts: Iterable[float]) -> float:
    try:
        return math.fsum(amounts)
    except OverflowError:
        return math.inf


def percentile(values: list[float], share: float) -> float:
    """Return the percentile, interpolating linearly at position share * (n - 1)."""
    ordered = sorted(values)
    below, fraction = divmod(share * (len(ordered) - 1), 1)
    low = ordered[int(below)]
    high = ordered[min(int(below) + 1, len(ordered) - 1)]
    return low + (high - low) * fraction
