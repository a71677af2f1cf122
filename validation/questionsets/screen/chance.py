"""This module tells whether a count is too high to be chance."""

import math

# An honest run whose share is at the very limit gets each finding this often.
FALSE_ALARMS = 1 / 1000


def exceeds(count: int, total: int, share: float) -> bool:
    """Return whether `count` in `total` is above the share, by a one-sided exact binomial test."""
    if count <= share * total:
        return False
    tail = math.fsum(_probability(hits, total, share) for hits in range(count, total + 1))
    return tail < FALSE_ALARMS


def _probability(hits: int, total: int, share: float) -> float:
    misses = total - hits
    ways = math.lgamma(total + 1) - math.lgamma(hits + 1) - math.lgamma(misses + 1)
    return math.exp(ways + hits * math.log(share) + misses * math.log(1 - share))
