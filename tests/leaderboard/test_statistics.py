"""Against SciPy, and against the formulas written out where SciPy has no such method."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from leaderboard import statistics

counts = st.integers(1, 3400).flatmap(
    lambda items: st.tuples(st.integers(0, items), st.just(items))
)


def test_451_of_600():
    assert statistics.wilson(100 * 451 / 600, 600) == pytest.approx((71.6, 78.5), abs=0.05)


@given(counts)
def test_wilson(count):
    low, high = stats.binomtest(*count).proportion_ci(method="wilson")
    passes, items = count
    interval = statistics.wilson(100 * passes / items, items)
    assert interval == pytest.approx((100 * low, 100 * high), abs=1e-9)


@given(st.integers(0, 900), st.integers(0, 900))
def test_mcnemar(first, second):
    expected = stats.binomtest(first, first + second).pvalue if first + second else 1
    assert statistics.mcnemar(first, second) == pytest.approx(expected, rel=1e-6, abs=1e-300)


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


def test_paired_interval_adds_half_an_item_to_each_cell():
    difference = statistics.paired_difference([(1, 0)] * 30 + [(0, 1)] * 12 + [(1, 1)] * 58)
    reach = stats.norm.ppf(0.975) * (43 - 18**2 / 102) ** 0.5 / 102
    assert difference.points == pytest.approx(18)
    assert difference.low == pytest.approx(100 * (18 / 102 - reach))
    assert difference.high == pytest.approx(100 * (18 / 102 + reach))
    assert difference.p_value == pytest.approx(stats.binomtest(12, 42).pvalue)


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 9))))
def test_front_is_the_points_that_nothing_beats(points):
    def beats(one, other):
        return one != other and one[0] <= other[0] and one[1] >= other[1]

    unbeaten = {point for point in points if not any(beats(rival, point) for rival in points)}
    assert statistics.pareto_front(points) == sorted(unbeaten)
