"""Whether a count is too high to be chance."""

import math

# For each finding. An honest run whose share is at the very limit has it once in so many.
FALSE_ALARMS = 1 / 1000


def exceeds(count: int, total: int, share: float) -> bool:
    """A one-sided exact binomial test of `count` in `total` against the share."""
    if count <= share * total:
        return False
    tail = math.fsum(_probability(hits, total, share) for hits in range(count, total + 1))
    return tail < FALSE_ALARMS


def _probability(hits: int, total: int, share: float) -> float:
    misses = total - hits
    ways = math.lgamma(total + 1) - math.lgamma(hits + 1) - math.lgamma(misses + 1)
    return math.exp(ways + hits * math.log(share) + misses * math.log(1 - share))
