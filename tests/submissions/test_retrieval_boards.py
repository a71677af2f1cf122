"""The retrieval boards come with their questions, and rank runs from any harness."""

import json

import pytest
from django.test import Client

from leaderboard.board_lock import changing_board
from leaderboard.models import Disclosure, Release, ReleaseFiles, Site
from leaderboard.private_gold import hides_outcomes
from leaderboard.questions.indexing import index_of, store_index
from leaderboard.releases.installing import disclose, install
from leaderboard.releases.lookup import make_current
from leaderboard.releases.retrieval import open_retrieval_boards
from submissions.actions.uninstalling import uninstall_release
from submissions.uploads.stores import part_store
from tests.submissions.test_reading_choices import choose
from tests.support.portal import submit
from tests.support.retrieval import FOUND, LOCOMO, OTHERS, rows
from validation.benchmark import ReleaseError
from validation.registry import BENCHMARKS

KEY = "locomo-retrieval"
RETRIEVAL = Release.objects.filter(benchmark=KEY)


@pytest.fixture
def add(db, tmp_path):
    part_store().prepare()

    def add(name="tiny", key="locomo", **options):
        questions = [{**LOCOMO[0], "edition": name}]
        (tmp_path / "questions.json").write_text(json.dumps(questions))
        return install(BENCHMARKS[key], tmp_path / "questions.json", name, **options)

    return add


def send(content, benchmark=KEY, memory="Kite", harness="my script"):
    fields = {"benchmark": benchmark, "release": "tiny"}
    return submit(json.dumps(content).encode(), fields, memory=memory, harness=harness)


def test_runs_from_any_harness_share_a_table_that_names_the_metric(add):
    add()
    first = send(rows(retrieved=FOUND))
    second = send(rows(retrieved=[["D1:1", *OTHERS]] * 6), memory="Boat", harness="another")
    assert first.result.cohort == second.result.cohort
    assert first.result.cohort.label == "recall@10 of turns"
    assert second.result.is_ranked
    assert not second.result.is_provisional
    assert "not a known harness" not in Client().get(second.path).text
    board = Client().get(RETRIEVAL.get().get_absolute_url()).text
    assert board.count(">recall@10</a></th>") == 1
    assert '<select name="model">' not in board
    question = Client().get(f"/benchmarks/{KEY}/questions/{RETRIEVAL.get().questions.first().key}")
    assert "of 2 found all its evidence" in question.text
    table = Client().get(f"/benchmarks/{KEY}/cohorts/{first.result.cohort_id}.md").text
    assert r"Recall\@10 of turns, in percent." in table
    meetings = Client().get("/api/v1/head-to-head?first=Kite&second=Boat").json()["cohorts"]
    assert meetings[0]["metric"] == "Recall@10 of turns"


def test_the_gate_does_not_weigh_sessions_against_turns(add, acme):
    add()
    fields = {"benchmark": KEY, "release": "tiny"}
    sessions = [[turn.partition(":")[0] for turn in found] for found in FOUND]
    acme.send(json.dumps(rows(retrieved=FOUND)).encode(), fields=fields)
    later = acme.send(json.dumps(rows(retrieved=sessions)).encode(), fields=fields)
    assert "One run is scored by recall@5, the other by recall@10." in str(acme.gate(later))


def test_a_file_of_ids_is_offered_the_retrieval_board(add):
    add()
    receipt = send(rows(retrieved=FOUND), "locomo")
    [choice] = receipt.status()["choices"]
    assert "not a known harness" not in Client().get(receipt.path).text
    assert choose(receipt, release=choice["options"][0]["value"]).status_code == 200
    assert receipt.result.release.benchmark == KEY
    assert receipt.result.score == 62.5


def test_a_file_with_answers_and_ids_stands_on_both_boards(add):
    add()
    answers = [f"It was kite{day}" for day in range(6)]
    verdicts = {"prediction": answers, "correct": [True] * 4 + [False] * 2}
    assert send(rows(retrieved=FOUND, **verdicts), "locomo").result.score == 80
    assert send(rows(retrieved=FOUND, **verdicts)).result.score == 62.5
    [choice] = send(rows(**verdicts)).status()["choices"]
    assert choice["options"][0]["value"] == "locomo/tiny"


def test_a_board_that_the_site_does_not_offer_takes_no_file(add):
    add()
    Site.objects.create(benchmarks=["locomo"])
    choices = send(rows(retrieved=FOUND), "locomo").status()["choices"]
    assert "release" not in [choice["ask"] for choice in choices]


def test_an_upgrade_opens_the_board_once_and_keeps_a_private_gold(add):
    source = add(disclosure=Disclosure.QUESTIONS)
    RETRIEVAL.delete()
    open_retrieval_boards()
    open_retrieval_boards()
    assert RETRIEVAL.get().is_current
    assert hides_outcomes(RETRIEVAL.get())
    disclose(source, Disclosure.NOTHING)
    assert not RETRIEVAL.get().shows_questions


def test_a_release_without_its_file_gets_the_board_when_it_is_added_again(add, caplog):
    source = add()
    RETRIEVAL.delete()
    ReleaseFiles.objects.all().delete()
    index = index_of(source)
    for entry in index["questions"].values():
        del entry["evidence"]
    with changing_board():
        store_index(source, index)
    open_retrieval_boards()
    assert "has no retrieval board" in caplog.text
    add(key=KEY)
    assert RETRIEVAL.get().questions.count() == 4


def test_the_board_follows_the_current_release(add):
    add()
    make_current(add("newer"))
    assert RETRIEVAL.get(is_current=True).name == "newer"


def test_both_releases_are_uninstalled_or_neither(add):
    uninstall_release(add("mistake"))
    assert not Release.objects.exists()
    source = add()
    with pytest.raises(ReleaseError, match="uninstalled with LoCoMo"):
        uninstall_release(RETRIEVAL.get())
    send(rows(retrieved=FOUND))
    with pytest.raises(ReleaseError, match="accepted on LoCoMo retrieval"):
        uninstall_release(source)
    assert Release.objects.count() == 2
