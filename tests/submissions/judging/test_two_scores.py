"""A run that two judges have marked says which of its scores to quote."""

import pytest

from submissions.judging.worker import work_off_judgings
from tests.support.recall import SIZE, gold, results, send

pytestmark = pytest.mark.usefixtures("recall")


def test_both_pages_of_a_run_give_the_same_advice_on_which_score_to_quote(judge, client):
    receipt = send(results(range(30), credited=range(33)))
    assert "two scores" not in client.get(receipt.result.get_absolute_url()).text
    work_off_judgings()
    submitted, rejudged = sorted(receipt.run.all_results, key=lambda result: result.judge)
    pages = [client.get(result.get_absolute_url()).text for result in (submitted, rejudged)]
    for page in pages:
        assert "Quote <b>50.0%</b>, by the site judge, to compare" in page
        assert "Quote <b>55.0%</b>, by the submitter’s judge, only beside" in page
    assert "that the submitter’s judge marked correct" in pages[0]
    assert "Judged correct, as submitted" in pages[0]
    assert "that the site judge marked correct" in pages[1]
    assert "Judged correct, by the site judge" in pages[1]


def test_a_suspect_score_is_not_offered_for_quoting(judge, client):
    receipt = send(results(range(20), credited=range(60)))
    work_off_judgings()
    submitted, rejudged = receipt.run.all_results
    for result in (submitted, rejudged):
        assert "Do not quote <b>100.0%</b>" in client.get(result.get_absolute_url()).text


def test_neither_score_is_offered_if_the_answers_copy_the_gold(judge, client):
    lines = [f"q{number},{gold(number)},true" for number in range(SIZE)]
    receipt = send("\n".join(["id,answer,verdict", *lines]).encode())
    work_off_judgings()
    page = client.get(receipt.result.get_absolute_url()).text
    assert page.count("Do not quote") == 2


def test_the_legend_says_whose_judge_the_view_rests_on(judge, client):
    send()
    work_off_judgings()
    own_judge = "rests on the verdicts of the submitter"
    assert own_judge in client.get("/benchmarks/recall/?judge=submitted").text
    assert own_judge not in client.get("/benchmarks/recall/?judge=site").text
