"""Intervals and tests on per-question scores, which run from 0 to 1.

Totals and their differences are in percent, and intervals are at 95%. A difference is more than
noise exactly when its interval leaves out zero.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import NormalDist, fmean, stdev

LEVEL = 0.05
Z = NormalDist().inv_cdf(1 - LEVEL / 2)


@dataclass(frozen=True)
class Difference:
    points: float
    low: float
    high: float
    p_value: float
    test: str = ""  # the name of the test, for a reader

    @property
    def is_significant(self) -> bool:
        return self.p_value < LEVEL

    def reconciled(self) -> "Difference":
        """Return this difference with an interval that agrees with its exact test.

        Close to the 5% line, an approximate interval can fall on the wrong side of zero. Its
        nearer end is then taken from the p-value, as in Miettinen's test-based interval.
        """
        leaves_out_zero = self.low > 0 or self.high < 0
        if leaves_out_zero == self.is_significant:
            return self
        standard_errors = max(-NormalDist().inv_cdf(self.p_value / 2), 1e-9)
        nearer_end = self.points * (1 - Z / standard_errors)
        if self.points > 0:
            return replace(self, low=max(-100, nearer_end))
        return replace(self, high=min(100, nearer_end))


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
    """Return the exact two-sided p-value, from the questions on which two runs differ."""
    count = only_first + only_second
    ways = tail = 1
    for fewer in range(min(only_first, only_second)):
        ways = ways * (count - fewer) // (fewer + 1)
        tail += ways
    return min(1.0, float(Fraction(2 * tail, 2**count)))


def paired_difference(pairs: Sequence[tuple[float, float]]) -> Difference:
    """Return the first run less the second, from the two scores of each shared question."""
    gaps = [first - second for first, second in pairs]
    if all(score in (0, 1) for pair in pairs for score in pair):
        return _difference_of_passes(gaps)
    return _difference_of_fractions(gaps)


def _difference_of_passes(gaps: list[float]) -> Difference:
    """The interval is Agresti and Min's, which adds half a question to each of four cells."""
    only_first = gaps.count(1)
    only_second = gaps.count(-1)
    count = len(gaps) + 2
    mean = (only_first - only_second) / count
    variance = (only_first + only_second + 1) / count - mean**2
    reach = Z * math.sqrt(variance / count)
    p_value = mcnemar(only_first, only_second)
    return _in_points(gaps, mean, reach, p_value, "Exact McNemar test").reconciled()


def _difference_of_fractions(gaps: list[float]) -> Difference:
    """Use the paired t-test, after adding one question that each run wins outright.

    Many small gains can be balanced by a few large losses, which a sample may happen to miss.
    The plain t-test then calls equal systems different far more often than one time in twenty.
    """
    padded = [*gaps, 1.0, -1.0]
    mean = fmean(padded)
    standard_error = stdev(padded) / math.sqrt(len(padded))
    degrees = len(padded) - 1
    reach = _critical_t(degrees) * standard_error
    p_value = _t_tails(mean / standard_error, degrees)
    return _in_points(gaps, mean, reach, p_value, "Adjusted t-test")


def _in_points(
    gaps: list[float], centre: float, reach: float, p_value: float, test: str
) -> Difference:
    return Difference(
        # Thirds that cancel leave a rounding error, which must not read as a gap.
        points=round(100 * fmean(gaps), 12) or 0.0,
        low=max(-100, 100 * (centre - reach)),
        high=min(100, 100 * (centre + reach)),
        p_value=p_value,
        test=test,
    )


def _critical_t(degrees: int) -> float:
    """Find by bisection the t whose two tails hold `LEVEL`. It is under 5 from two degrees on."""
    low = Z
    high = 5.0
    for _ in range(50):
        middle = (low + high) / 2
        if _t_tails(middle, degrees) < LEVEL:
            high = middle
        else:
            low = middle
    return high


def _t_tails(t: float, degrees: int) -> float:
    """Return the two-sided p-value of Student's t."""
    share = t**2 / (degrees + t**2)
    if share == 0:
        return 1.0
    if abs(t) < 5:  # this form converges quickly, and the other keeps a tiny p-value's digits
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
