"""Comparing two results that cover different questions, or ran on a harness of their own."""

import pytest

from leaderboard.releases.installing import install
from leaderboard.runs.comparison import compare
from tests.support.recall import results, send
from tests.support.services import ROOT, unavailable
from validation.registry import BENCHMARKS

pytestmark = pytest.mark.usefixtures("recall")
REAL = ROOT.parent / "shared/data/question-sets/locomo"


def page_of(client, first, second):
    return client.get("/compare/", {"a": first.pk, "b": second.pk}).text


def test_a_subset_is_compared_on_the_shared_questions(client):
    full = send(results(range(30)), memory="Full").result
    subset = send(results(range(20), size=30, voice="Other"), memory="Part").result
    assert subset.score > full.score
    comparison = compare(subset, full)
    assert comparison.difference.points == pytest.approx(-100 / 3)
    assert comparison.sentence == (
        "Full scores 33.3 points above Part on the 30 questions that both have, "
        "and that is more than noise."
    )
    assert "not run the same way" not in page_of(client, subset, full)


@pytest.mark.parametrize("stated", [{}, {"model": "reader-1", "judge": "judge-1"}])
def test_two_runs_on_one_unknown_harness_were_run_the_same_way(client, stated):
    first = send(results(range(50)), harness="Our rig", **stated).result
    second = send(results(range(20), voice="Other"), harness="our-rig", **stated).result
    page = page_of(client, first, second)
    assert "not run the same way" not in page
    assert "different experiments" not in page
    assert ("neither states: reader model, judge model" in page) == (not stated)


def test_two_unknown_harnesses_are_different_experiments(client):
    first = send(results(range(50)), harness="Our rig").result
    second = send(results(range(20), voice="Other"), harness="Their rig").result
    assert "not run the same way" in page_of(client, first, second)


def test_a_real_run_of_one_conversation_is_paired_with_a_full_one():
    if not REAL.is_dir():
        unavailable("The real result files are not in ../shared.")
    install(BENCHMARKS["locomo"], REAL / "locomo10.json", "official")
    subset, full = (
        send((REAL / name).read_bytes(), "official", {"benchmark": "locomo"}).result
        for name in ("amb_cognee_conv26.json.gz", "mem0_platform_top200.json.gz")
    )
    comparison = compare(subset, full)
    assert comparison.shared == 152
    assert comparison.difference.points == pytest.approx(-12.5)
