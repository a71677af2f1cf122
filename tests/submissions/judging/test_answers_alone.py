"""A run that has answers but no verdicts gets its only score from the site judge."""

import pytest

from submissions.judging.worker import work_off_judgings
from submissions.validation_worker import work_off_queue
from tests.support.portal import act
from tests.support.recall import ranks, results, send

pytestmark = pytest.mark.usefixtures("recall")
ROWS = "/api/v1/benchmarks/recall/results"
ANSWERS_ALONE = results(columns=("answer",))


def test_answers_alone_wait_for_the_judge_and_then_have_a_row(judge, client, maintainer, settings):
    answers = results(range(45), columns=("answer",))
    receipt = send(answers)
    copy = send(answers + b"\n")
    assert receipt.status()["status"] == "accepted"
    assert receipt.status()["summary"] is None
    assert copy.status()["duplicate"]
    assert client.get(receipt.path).status_code == 200
    work_off_judgings()
    assert receipt.status()["summary"]["score"] == 75
    assert copy.status()["result_id"] == receipt.result.pk
    [row] = client.get(ROWS, {"judge": "site"}).json()["cohorts"][0]["rows"]
    assert row["submitted_score"] is None
    settings.JUDGE = {}
    act(maintainer, "rerun", receipt.id)
    work_off_queue()
    assert ranks(judge="site") == [("Recall", 1)]
    receipt.call("delete")
    assert ranks(judge="site") == []


def test_answers_alone_are_held_where_the_site_reviews_runs(judge, settings, maintainer):
    settings.HOLD_FOR_REVIEW = True
    receipt = send(results(columns=("answer",)))
    work_off_judgings()
    assert judge.calls == []
    act(maintainer, "publish", receipt.id)
    work_off_judgings()
    assert ranks(judge="site") == [("Recall", 1)]


def test_no_judging_is_promised_once_the_judge_is_off(judge, settings):
    receipt = send(ANSWERS_ALONE)
    settings.JUDGE = {}
    assert "this site has no judge" in receipt.status()["message"]
