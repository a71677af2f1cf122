"""The question sets on the board: their reference rows, protocols and cohorts."""

import json

import pytest

from leaderboard.board_lock import changing_board
from leaderboard.cohorts.aliases import Names
from leaderboard.imports.shipped import load_reference
from leaderboard.models import Alias, Release, Result
from leaderboard.releases.equivalence import declare_equivalent
from leaderboard.releases.installing import install
from leaderboard.runs.saving import regroup
from submissions.uploads.stores import part_store
from tests.support.portal import board, submit
from tests.support.questions import LOCOMO, PLAIN, as_bytes
from validation.benchmark import ReleaseError
from validation.registry import BENCHMARKS

PAPER = "Mem0 paper with gpt-4o-mini, judged by gpt-4o-mini"


@pytest.fixture
def published(db):
    for benchmark in BENCHMARKS.values():
        load_reference(benchmark)
    part_store().prepare()


@pytest.fixture
def locomo(db, tmp_path):
    """Gives a function that submits to a tiny release, declared equivalent to the published one."""
    load_reference(BENCHMARKS["locomo"])
    part_store().prepare()
    (tmp_path / "questions.json").write_text(json.dumps(LOCOMO))
    install(BENCHMARKS["locomo"], tmp_path / "questions.json", "tiny")
    declare_equivalent(list(Release.objects.filter(benchmark="locomo")))

    def send(content=PLAIN, run="", **description):
        fields = {"benchmark": "locomo", "release": "tiny", "run": run}
        return submit(as_bytes(content), fields, **{"harness": "mem0 paper", **description})

    return send


def cohort_of(memory, score):
    return Result.objects.get(scored_run__memory=memory, score=score).cohort


def test_reference_rows_sit_in_the_right_cohorts(published):
    assert cohort_of("HMS", 73.65) == cohort_of("Mem0", 66.88) == cohort_of("Zep", 65.99)
    assert cohort_of("Mem0", 66.88).label == PAPER
    assert cohort_of("Zep", 75.14).is_ranked is False
    assert cohort_of("Memo + e5-small", 75.3) != cohort_of("Hindsight", 71.98)
    leaderboard = next(rows for rows in board("lifebench").values() if len(rows) == 10)
    assert leaderboard[0] == ("Hindsight", 1)
    assert leaderboard[-1] == ("Gold evidence", None)
    assert not Result.objects.filter(scored_run__source="").exists()


def test_every_benchmarks_pages_open_from_the_first_start(published, client):
    home = client.get("/").text
    for key, benchmark in BENCHMARKS.items():
        assert benchmark.name in home
        result = Result.objects.filter(release__benchmark=key).first()
        paths = [
            f"/benchmarks/{key}/",
            f"/benchmarks/{key}/by-memory/",
            f"/submit/?benchmark={key}",
            f"/api/v1/benchmarks/{key}/results.csv",
        ]
        if not benchmark.uses_questions_of:  # No published rows are shipped for retrieval.
            paths.append(result.get_absolute_url())
        for path in paths:
            assert client.get(path).status_code == 200, path
    tables = client.get("/memory/Hindsight/").context["tables"]
    assert [spec.key for spec, _ in tables] == list(BENCHMARKS)[:5]


def test_named_protocol_fills_in_the_cohort(locomo):
    assert locomo().result.cohort == cohort_of("Mem0", 66.88)
    assert ("Recall", 1) in board("locomo")[PAPER]


def test_protocol_is_checked_against_the_file(locomo):
    rows = [{"query_id": line.split(",")[0], "correct": True} for line in PLAIN.splitlines()[1:]]
    receipt = locomo(
        {"results": rows, "answer_llm": "openai:gpt-4o-mini-2024-07-18", "judge_llm": "gpt-5"}
    )
    [note] = receipt.status()["notes"]
    assert note["message"].startswith("The protocol has “gpt-4o-mini”, but the file says “gpt-5”.")
    assert receipt.result.cohort.label == "Mem0 paper with gpt-4o-mini, judged by gpt-5"


def test_note_of_a_disagreement_comes_and_goes_with_the_known_names(locomo):
    rows = [{"query_id": line.split(",")[0], "correct": True} for line in PLAIN.splitlines()[1:]]
    file = {"results": rows, "answer_llm": "gpt-4o-mini", "judge_llm": "our-deployment"}
    key = locomo(file).result.pk

    def notes():
        with changing_board():
            regroup()
        return [note["code"] for note in Result.objects.get(pk=key).notes]

    alias = Alias.objects.create(
        term=Names().find("model", "gpt-4o-mini"), spelling="our-deployment"
    )
    assert notes() == []
    alias.delete()
    assert notes() == ["stated_differs"]


def test_unstated_field_matches_nothing_until_it_is_stated(locomo):
    stated = {
        "harness": "AMB",
        "model": "m",
        "judge": "j",
        "reader_prompt": "r",
        "judge_prompt": "p",
    }
    receipts = [locomo(PLAIN.replace("Lisbon", city), **stated) for city in ("Faro", "Braga")]
    assert [receipt.result.is_ranked for receipt in receipts] == [False, False]
    assert "this is not stated: use of image captions" in receipts[0].status()["message"]
    receipts[0].call("patch", body={"description": {"captions": "ingested"}})
    assert receipts[0].result.is_ranked


def test_subset_shows_its_coverage_and_never_ranks_with_full_runs(locomo, client):
    subset = locomo("\n".join(PLAIN.splitlines()[:3]), memory="Picky").result
    assert subset.cohort != locomo().result.cohort
    assert "2 of 4" in client.get("/benchmarks/locomo/").text


def test_each_run_of_one_file_has_a_row_of_its_own(locomo):
    results = {"top_10": {"score": 0}, "top_50": {"score": 1}}
    file = {"evaluations": [{"question_id": "conv0_q0", "cutoff_results": results}]}
    assert locomo(file, "top_10").status()["duplicate"] is False
    assert locomo(file, "top_50").status()["duplicate"] is False
    assert locomo(file, "top_50").status()["duplicate"] is True


def test_published_rows_without_a_hash_join_the_release_that_takes_their_name(published, tmp_path):
    key = [{"id": f"q{number:02d}", "answers": ["a"], "sources": []} for number in range(1, 51)]
    (tmp_path / "key.json").write_text(json.dumps(key[:5]))
    with pytest.raises(ReleaseError, match="out of 50, and this release has 5"):
        install(BENCHMARKS["wirecat"], tmp_path / "key.json", "v3")
    (tmp_path / "key.json").write_text(json.dumps(key))
    assert install(BENCHMARKS["wirecat"], tmp_path / "key.json", "v3").results.count() == 10
    load_reference(BENCHMARKS["wirecat"])
    assert Release.objects.filter(benchmark="wirecat").count() == 2


def test_no_test_is_shown_across_benchmarks(published, client):
    keys = [
        Result.objects.filter(release__benchmark=key).first().pk for key in ("locomo", "wirecat")
    ]
    page = client.get("/compare/", {"r": keys}).text
    assert "different benchmarks" in page
    assert "noise" not in page
    assert "exact test" not in page
