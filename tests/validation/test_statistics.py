"""Intervals and paired tests, against SciPy and by simulation."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from validation import statistics

scores = st.integers(0, 30).map(lambda thirtieths: thirtieths / 30)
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


def test_paired_interval_adds_half_an_item_to_each_cell():
    difference = statistics.paired_difference([(1, 0)] * 30 + [(0, 1)] * 12 + [(1, 1)] * 58)
    reach = stats.norm.ppf(0.975) * (43 - 18**2 / 102) ** 0.5 / 102
    assert difference.points == pytest.approx(18)
    assert difference.low == pytest.approx(100 * (18 / 102 - reach))
    assert difference.high == pytest.approx(100 * (18 / 102 + reach))
    assert difference.p_value == pytest.approx(stats.binomtest(12, 42).pvalue)


def assert_consistent(difference):
    assert difference.is_significant == (difference.low > 0 or difference.high < 0)
    assert difference.low <= difference.points <= difference.high


@pytest.mark.parametrize("alike", [1, 10, 300])
def test_an_interval_of_passes_never_contradicts_the_exact_test(alike):
    for wins in range(40):
        for losses in range(40):
            pairs = [(1, 0)] * wins + [(0, 1)] * losses + [(1, 1)] * alike
            assert_consistent(statistics.paired_difference(pairs))


@given(st.lists(st.tuples(scores, scores), max_size=40), st.sampled_from([1, 3, 100]))
def test_fractions_get_scipys_t_test_with_a_win_added_for_each_run(pairs, copies):
    pairs = [(0.5, 0.25), *pairs * copies]
    expected = stats.ttest_rel(*zip(*pairs, (1, 0), (0, 1), strict=True))
    low, high = expected.confidence_interval()
    difference = statistics.paired_difference(pairs)
    assert difference.p_value == pytest.approx(expected.pvalue, rel=1e-4, abs=1e-250)
    assert difference.low == pytest.approx(max(-100, 100 * low), abs=1e-6)
    assert difference.high == pytest.approx(min(100, 100 * high), abs=1e-6)
    assert_consistent(difference)


def test_large_losses_are_not_hidden_by_as_many_small_gains():
    difference = statistics.paired_difference([(0.1, 0.9)] * 30 + [(0.35, 0.3)] * 30)
    assert difference.points == pytest.approx(-37.5)
    assert difference.p_value < 0.001


def test_many_small_gains_that_balance_a_few_losses_are_noise():
    difference = statistics.paired_difference([(2 / 3, 1 / 3)] * 60 + [(0, 1)] * 20)
    assert difference.points == 0
    assert not difference.is_significant


@pytest.mark.parametrize(
    ("questions", "chance_of_loss", "loss"),
    [(20, 0.25, 1), (30, 0.1, 0.45), (60, 0.2, 0.8), (100, 0.05, 0.95), (200, 0.1, 0.9)],
)
def test_at_most_6_percent_of_equal_systems_are_called_different(questions, chance_of_loss, loss):
    """Frequent small gains balance rare large losses, so the true difference is zero."""
    chance = random.Random(1)
    gain = loss * chance_of_loss / (1 - chance_of_loss)

    def pair():
        size = chance.uniform(0.8, 1)
        return (0, size * loss) if chance.random() < chance_of_loss else (size * gain, 0)

    trials = 1000
    samples = ([pair() for _ in range(questions)] for _ in range(trials))
    alarms = sum(statistics.paired_difference(sample).is_significant for sample in samples)
    assert alarms / trials <= 0.06


@pytest.mark.parametrize("right", [0, 1, 45, 60])
def test_scores_of_right_or_wrong_count_as_just_their_number(right):
    assert statistics.effective_items([1.0] * right + [0.0] * (60 - right)) == 60


@pytest.mark.parametrize("population", [[0, 0.5, 1, 1], [0.6, 0.7, 0.8], [0.9] * 19 + [0]])
def test_the_interval_of_partial_credit_holds_the_true_mean_often_enough(population):
    draw = random.Random(1)
    truth = 100 * sum(population) / len(population)
    samples = [draw.choices(population, k=50) for _ in range(500)]
    counted = [(2 * sum(sample), statistics.effective_items(sample)) for sample in samples]
    intervals = [statistics.wilson(score, items) for score, items in counted]
    assert sum(low <= truth <= high for low, high in intervals) >= 0.93 * len(samples)
