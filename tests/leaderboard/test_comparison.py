"""Comparing two results that cover different questions, or ran on a harness of their own."""

import json

import pytest

from leaderboard.releases.installing import install
from leaderboard.runs.comparison import compare
from memboard.cli import main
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


def test_answers_are_shown_only_where_their_evidence_is_shared(client):
    shy = send(results(range(40), voice="Shy"), memory="First")
    open_ = send(results(range(38), voice="<b>Open</b>"), memory="Second")
    client.post(open_.path, {"action": "share"})
    response = client.get("/compare/", {"a": shy.result.pk, "b": open_.result.pk})
    assert response["X-Robots-Tag"] == "noindex"
    assert "What is kept in box 39?" in response.text
    assert "&lt;b&gt;Open&lt;/b&gt; says" in response.text
    assert "Shy says" not in response.text
    assert "identical" not in response.text


def test_a_team_reads_its_own_answers_and_not_a_strangers(acme):
    before = acme.send(results(range(40), voice="Ours"))
    after = acme.send(results(range(30), voice="Ours"))
    stranger = send(results(range(50), voice="Theirs"))

    def page_against(other):
        query = {"a": after.result.pk, "b": other.result.pk}
        return acme.browser.get("/runs/compare/", query).text

    assert "identical on 50 of 60 questions" in page_against(before)
    assert "Ours says" in page_against(stranger)
    assert "Theirs says" not in page_against(stranger)
    assert acme.gate(after)["identical_answers"] == 50
    assert acme.gate(after, stranger.result.pk)["identical_answers"] is None


def test_the_command_and_the_gate_give_the_same_figures_for_real_runs(acme, capsys):
    if not REAL.is_dir():
        unavailable("The real result files are not in ../shared.")
    files = [REAL.parent / f"study/{name}-three-passes.zip" for name in ("base", "pro")]
    main(["compare", *map(str, files), "--release", str(REAL / "locomo10.json"), "--json"])
    local = json.loads(capsys.readouterr().out)
    install(BENCHMARKS["locomo"], REAL / "locomo10.json", "official")
    fields = {"benchmark": "locomo", "release": "official"}
    *_, newer = (acme.send(file.read_bytes(), fields=fields) for file in files)
    on_site = acme.gate(newer)
    assert local["difference"] == pytest.approx(0.95, abs=0.01)
    shared = "difference interval p_value questions groups regressed improved identical_answers"
    for key in [*shared.split(), "usage", "failures", "sentence"]:
        assert on_site[key] == local[key], key
