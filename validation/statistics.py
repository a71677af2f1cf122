"""This module computes intervals and tests on per-question scores, which run from 0 to 1.

Totals and their differences are in percent, and intervals are at 95%. A difference is more than
noise exactly when its interval leaves out zero.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from statistics import NormalDist, fmean, pvariance

LEVEL = 0.05
Z = NormalDist().inv_cdf(1 - LEVEL / 2)


@dataclass(frozen=True)
class Difference:
    points: float
    low: float
    high: float
    p_value: float
    test: str = ""  # This names the test for a reader.
    level: float = LEVEL  # The interval misses the true difference this often.

    @property
    def is_significant(self) -> bool:
        return self.p_value < self.level

    def reconciled(self) -> "Difference":
        """Return this difference with an interval that agrees with its exact test.

        Close to the level, an approximate interval can fall on the wrong side of zero. Its
        nearer end is then taken from the p-value, as in Miettinen's test-based interval.
        """
        leaves_out_zero = self.low > 0 or self.high < 0
        if leaves_out_zero == self.is_significant:
            return self
        standard_errors = max(-NormalDist().inv_cdf(self.p_value / 2), 1e-9)
        nearer_end = self.points * (1 - _critical_z(self.level) / standard_errors)
        if self.points > 0:
            return replace(self, low=max(-100, nearer_end))
        return replace(self, high=min(100, nearer_end))


def wilson(score: float, items: int) -> tuple[float, float]:
    """Return Wilson's interval for a score. With partial credit, it errs on the wide side."""
    share = score / 100
    centre = share + Z**2 / (2 * items)
    reach = Z * math.sqrt(max(0.0, share * (1 - share)) / items + Z**2 / (4 * items**2))
    scale = 100 / (1 + Z**2 / items)
    low = max(0.0, min(score, (centre - reach) * scale))
    high = min(100.0, max(score, (centre + reach) * scale))
    return low, high


def effective_items(scores: Sequence[float]) -> int:
    """Return how many right-or-wrong items would fix the mean as exactly as these scores do.

    Partial credit varies less than right or wrong, so Wilson's interval takes this count in place
    of the real one. Two 0s and two 1s are added first, as Agresti and Coull add them, in case the
    sample has missed a rare extreme.
    """
    padded = [*scores, 0.0, 0.0, 1.0, 1.0]
    mean = fmean(padded)
    return round(len(scores) * mean * (1 - mean) / pvariance(padded))


def mcnemar(only_first: int, only_second: int) -> float:
    """Return the exact two-sided p-value, from the questions on which two runs differ."""
    count = only_first + only_second
    ways = tail = 1
    for fewer in range(min(only_first, only_second)):
        ways = ways * (count - fewer) // (fewer + 1)
        tail += ways
    return min(1.0, float(Fraction(2 * tail, 2**count)))


def fisher(first: int, first_items: int, second: int, second_items: int) -> float:
    """Return the two-sided p-value of Fisher's exact test on two counts of passes."""
    passes = first + second

    def log_ways(taken: int) -> float:
        parts = (taken, first_items - taken, passes - taken, second_items - passes + taken)
        return -sum(math.lgamma(part + 1) for part in parts)

    possible = range(max(0, passes - second_items), min(first_items, passes) + 1)
    logs = [log_ways(taken) for taken in possible]
    top = max(logs)
    seen = log_ways(first) + 1e-7  # The margin keeps rounding from splitting a tie.
    as_extreme = sum(math.exp(log - top) for log in logs if log <= seen)
    return as_extreme / sum(math.exp(log - top) for log in logs)


def unpaired_difference(
    first: float, first_items: int, second: float, second_items: int
) -> Difference:
    """Return two totals' difference, with Newcombe's interval, built from their Wilson ones."""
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


def paired_difference(pairs: Iterable[tuple[float, float]], level: float = LEVEL) -> Difference:
    """Return the first run less the second, from the two scores of each shared question.

    `pairs` may also be a `Counter` of those pairs.
    """
    counted_pairs = Counter(pairs)
    gaps: Counter[float] = Counter()
    for (first, second), count in counted_pairs.items():
        gaps[first - second] += count
    if all(score in (0, 1) for pair in counted_pairs for score in pair):
        return _difference_of_passes(gaps, level)
    return _difference_of_fractions(gaps, level)


def _difference_of_passes(gaps: Counter[float], level: float) -> Difference:
    """Use McNemar's test, and Agresti and Min's interval, which adds 0.5 to each of four cells."""
    only_first = gaps[1]
    only_second = gaps[-1]
    count = gaps.total() + 2
    mean = (only_first - only_second) / count
    variance = (only_first + only_second + 1) / count - mean**2
    reach = _critical_z(level) * math.sqrt(variance / count)
    p_value = mcnemar(only_first, only_second)
    return _in_points(gaps, mean, reach, p_value, "Exact McNemar test", level).reconciled()


def _difference_of_fractions(gaps: Counter[float], level: float) -> Difference:
    """Use the paired t-test, after adding one question that each run wins outright.

    Many small gains can be balanced by a few large losses, which a sample may happen to miss.
    The plain t-test then calls equal systems different far more often than one time in twenty.
    """
    padded = gaps + Counter([1.0, -1.0])
    mean = _mean(padded)
    degrees = padded.total() - 1
    variance = math.fsum(count * (gap - mean) ** 2 for gap, count in padded.items()) / degrees
    standard_error = math.sqrt(variance / padded.total())
    reach = _critical_t(degrees, level) * standard_error
    p_value = _t_tails(mean / standard_error, degrees)
    return _in_points(gaps, mean, reach, p_value, "Adjusted t-test", level)


def _mean(gaps: Counter[float]) -> float:
    return fmean(gaps.keys(), weights=list(gaps.values()))


def _in_points(
    gaps: Counter[float], centre: float, reach: float, p_value: float, test: str, level: float
) -> Difference:
    return Difference(
        # Thirds that cancel leave a rounding error, which must not read as a gap.
        points=round(100 * _mean(gaps), 12) or 0.0,
        low=max(-100, 100 * (centre - reach)),
        high=min(100, 100 * (centre + reach)),
        p_value=p_value,
        test=test,
        level=level,
    )


def _critical_z(level: float) -> float:
    return NormalDist().inv_cdf(1 - level / 2)


@lru_cache
def _critical_t(degrees: int, level: float) -> float:
    """Find by bisection the t whose two tails hold `level`."""
    low = _critical_z(level)
    high = 5.0
    while _t_tails(high, degrees) >= level:
        high *= 2
    for _ in range(50):
        middle = (low + high) / 2
        if _t_tails(middle, degrees) < level:
            high = middle
        else:
            low = middle
    return high


def _t_tails(t: float, degrees: int) -> float:
    """Return the two-sided p-value of Student's t."""
    share = t**2 / (degrees + t**2)
    if share == 0:
        return 1.0
    if abs(t) < 5:  # This form converges quickly; the other keeps a tiny p-value's digits.
        return 1 - _incomplete_beta(share, 0.5, degrees / 2)
    return _incomplete_beta(1 - share, degrees / 2, 0.5)


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """Return the regularised incomplete beta function, by its hypergeometric series."""
    total = 0.0
    term = 1.0
    step = 0
    while total + term > total:
        total += term
        term *= x * (a + b + step) / (a + 1 + step)
        step += 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) * total / a
