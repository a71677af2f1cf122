"""Against SciPy, and against the formulas written out where SciPy has no such method."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from leaderboard.statistics import pareto_front
from validation import statistics

counts = st.integers(1, 3400).flatmap(
    lambda items: st.tuples(st.integers(0, items), st.just(items))
)


@given(counts, counts)
def test_fisher(first, second):
    table = [[passes, items - passes] for passes, items in (first, second)]
    expected = stats.fisher_exact(table).pvalue
    assert statistics.fisher(*first, *second) == pytest.approx(expected, rel=1e-5, abs=1e-250)


def test_newcombes_interval_is_built_from_the_two_wilson_intervals():
    first = stats.binomtest(56, 70).proportion_ci(method="wilson")
    second = stats.binomtest(48, 80).proportion_ci(method="wilson")
    low = 0.2 - ((0.8 - first.low) ** 2 + (second.high - 0.6) ** 2) ** 0.5
    high = 0.2 + ((first.high - 0.8) ** 2 + (0.6 - second.low) ** 2) ** 0.5
    difference = statistics.unpaired_difference(80, 70, 60, 80)
    assert (difference.low, difference.high) == pytest.approx((100 * low, 100 * high))


def test_an_unpaired_interval_never_contradicts_its_test():
    for first_items, second_items in ((1, 3000), (12, 12), (20, 150)):
        for first in range(0, 101, 5):
            for second in range(0, 101, 2):
                found = statistics.unpaired_difference(first, first_items, second, second_items)
                assert found.is_significant == (found.low > 0 or found.high < 0)
                assert found.low <= found.points <= found.high


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 9))))
def test_front_is_the_points_that_nothing_beats(points):
    def beats(one, other):
        return one != other and one[0] <= other[0] and one[1] >= other[1]

    unbeaten = {point for point in points if not any(beats(rival, point) for rival in points)}
    assert pareto_front(points) == sorted(unbeaten)
