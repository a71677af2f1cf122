"""The pages, ranks and exports of a benchmark with recorded scores. All the data is made up."""

import csv
import io

import pytest

from leaderboard.runs.comparison import compare
from memboard.management.releases.adding import add
from submissions.validation_worker import work_off_queue
from tests.support.recall import SIZE, answer, install_recall, ranks, results, send, write_recall
from validation.declared import read_declaration
from validation.statistics import wilson

QUESTIONS = "/benchmarks/recall/questions/"


@pytest.fixture
def graded(db, tmp_path):
    return install_recall(tmp_path, scoring="recorded scores")


def scores(*pattern, voice="It"):
    """Return a CSV file whose scores repeat the pattern."""
    lines = [f"q{n},{answer(n, True, voice)},{pattern[n % len(pattern)]}" for n in range(SIZE)]
    return "\n".join(["id,answer,score", *lines]).encode()


def test_a_run_of_verdicts_ranks_apart_from_runs_with_partial_credit(graded):
    first = send(scores(0.5, 0.75), memory="Good").result
    send(scores(0.25, 0.75, voice="She"), memory="Fair")
    verdicts = send(results(range(55), voice="He"), memory="Blunt").result
    assert sorted(ranks()) == [("Blunt", 1), ("Fair", 2), ("Good", 1)]
    assert verdicts.cohort.label == f"{first.cohort.label}, right or wrong only"
    assert not compare(first, verdicts).is_like_with_like


def test_intervals_and_possible_ranks_follow_how_much_the_scores_vary(graded, client):
    better = send(scores(0.7, 0.8), memory="Good").result
    send(scores(0.5, 0.6, voice="She"), memory="Fair")
    low, high = better.interval
    assert 69 < low < 75 < high < 80
    assert "cannot be told apart" not in client.get(better.get_absolute_url()).text
    assert send(results(range(45), voice="He")).result.interval == wilson(75, SIZE)


def test_a_fall_in_partial_credit_alone_is_a_significant_one(graded):
    baseline = send(scores(0.9, 0.8), memory="Good").result
    run = send(scores(0.6, 0.5, voice="She"), memory="Fair").result
    pairing = compare(run, baseline).pairing
    assert pairing.difference.points == pytest.approx(-30)
    assert pairing.is_worse
    assert len(pairing.regressed) == SIZE


def test_a_test_of_totals_alone_rests_on_the_intervals_that_are_shown(graded, tmp_path):
    install_recall(tmp_path, "v2", scoring="recorded scores", size=SIZE + 1)
    better = send(scores(0.7, 0.8), memory="Good").result
    on_other_release = scores(0.55, 0.65, voice="She") + b"\nq60,A teapot,0.6"
    comparison = compare(better, send(on_other_release, "v2", memory="Fair").result)
    assert not comparison.shared
    assert not comparison.intervals_overlap
    assert comparison.difference.is_significant


def test_pages_and_outcomes_give_the_fraction_and_the_groups_label(graded, client):
    result = send(scores(0.25, 1)).result
    page = client.get(result.get_absolute_url()).text
    assert '<h3>Even ones <span class="muted">25.0% over 30' in page
    assert "q0: partial, 0.25 of 1" in page
    assert "neither checks a run of this benchmark" in page
    question = client.get(f"{QUESTIONS}q0").text
    assert "0 of 1 got it right; with partial credit, 25%" in question
    assert "/ Even ones" in question
    assert '<option value="even">Even ones' in client.get(QUESTIONS).text
    export = b"".join(client.get("/api/v1/benchmarks/recall/outcomes.csv").streaming_content)
    assert list(csv.reader(io.StringIO(export.decode())))[1:3] == [["q0", "0.25"], ["q1", "1"]]


def test_a_question_separates_the_leaders_if_their_partial_credit_differs(graded, client):
    send(scores(0.5, 0.9), memory="Good")
    send(scores(0.5, 0.1, voice="She"), memory="Fair")
    page = client.get(f"{QUESTIONS}?difficulty=split").text
    assert "box 1?" in page
    assert "box 0?" not in page


def test_a_submitter_says_on_the_receipt_that_the_scores_are_percentages(graded, client):
    receipt = send(scores(25, 100))
    assert "What are the file&#x27;s scores out of?" in client.get(receipt.path).text
    client.post(receipt.path, {"action": "choose", "choose_score_scale": "percent"})
    work_off_queue()
    assert receipt.result.score == 62.5


def test_a_copy_of_a_perfect_run_gets_no_second_row(graded):
    send(scores(1), memory="First")
    send(scores("1.0"), memory="Copy")
    assert ranks() == [("First", 1)]


@pytest.mark.parametrize(
    ("scoring", "gold", "is_warned"),
    [
        ("exact match", "-2", True),
        ("token F1", "about 1.5 km", True),
        ("exact match", "COVID-19 in 2020.", False),
        ("recorded verdicts", "-2", False),
    ],
)
def test_an_operator_is_warned_of_numbers_that_exact_match_confuses(
    db, tmp_path, scoring, gold, is_warned
):
    path = write_recall(tmp_path, scoring)
    with (tmp_path / "questions.csv").open("a") as file:
        file.write(f"q99,How much?,{gold},odd\n")
    said = []
    add(said.append, *read_declaration(path), "v1", False, None)
    assert any(f'1 question, such as "{gold}" in q99' in line for line in said) == is_warned
