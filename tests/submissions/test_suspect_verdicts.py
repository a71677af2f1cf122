"""A run whose verdicts are suspect, or cannot be screened, has no rank until it is reviewed."""

import pytest

from leaderboard.models import Result
from submissions.actions import by_maintainer
from submissions.editing import Actor
from submissions.judging.queueing import rejudge
from submissions.judging.worker import work_off_judgings
from submissions.validation_worker import work_off_queue
from tests.support.portal import act, review_queue
from tests.support.recall import gold, ranks, results, send

pytestmark = pytest.mark.usefixtures("recall")
FORGED = results(range(20), credited=range(60))
MAINTAINER = Actor("maintainer", "A test")
QUESTIONS = "/benchmarks/recall/questions/"


def test_a_suspect_run_has_no_rank_until_a_maintainer_has_read_its_answers(maintainer, client):
    forged = send(FORGED, memory="Forged")
    send(results(voice="Honest"), memory="Honest")
    assert ranks() == [("Honest", 1), ("Forged", None)]
    assert "Forged" not in client.get("/").text
    assert "Suspect." in client.get(forged.result.get_absolute_url()).text
    assert review_queue(maintainer, "suspect") == [forged.id]
    page = maintainer.get(f"/admin/submissions/submission/{forged.id}/change/").text
    assert f"<b>Gold:</b> {gold(59)}" in page
    assert "a teapot" in page
    act(maintainer, "clear", forged.id)
    act(maintainer, "rerun", forged.id)
    work_off_queue()
    assert ranks() == [("Forged", 1), ("Honest", 2)]
    assert review_queue(maintainer, "suspect") == []


def test_verdicts_alone_are_labelled_and_rank_once_accepted(maintainer, client):
    receipt = send(results(columns=("verdict",)))
    assert ranks() == [("Recall", None)]
    assert review_queue(maintainer, "unscreened") == [receipt.id]
    act(maintainer, "clear", receipt.id)
    assert ranks() == [("Recall", 1)]
    assert "verdicts only" in client.get("/benchmarks/recall/").text


def test_a_result_stored_before_the_screen_keeps_its_rank_until_it_is_re_run(maintainer):
    forged = send(FORGED)
    Result.objects.update(screen="")
    forged.call("patch", body={"description": {"method": "Saved again"}})
    assert ranks() == [("Recall", 1)]
    act(maintainer, "rerun", forged.id)
    work_off_queue()
    assert ranks() == [("Recall", None)]


def test_copied_gold_has_no_rank_under_the_site_judge_until_it_is_read(judge, maintainer):
    rows = [f"q{n},{gold(n) if n else 'a teapot'}" for n in range(60)]
    data = "\n".join(["id,answer", *rows]).encode()
    copy = send(data, fields={"map": {"answer": "answer"}}, memory="Copy")
    assert "verdicts_suspect" in [note["code"] for note in copy.status()["notes"]]
    send(memory="Honest")
    work_off_judgings()
    assert ranks(judge="site") == [("Honest", 1), ("Copy", None)]
    assert copy.id in maintainer.get("/admin/submissions/submission/?needs=suspect").text
    assert gold(1) in maintainer.get(f"/admin/submissions/submission/{copy.id}/change/").text
    act(maintainer, "clear", copy.id)
    rejudge()
    work_off_judgings()
    assert ranks(judge="site") == [("Copy", 1), ("Honest", 2)]


def test_accepting_suspect_verdicts_unmarks_the_site_judges_result(judge, client):
    forged = send(results(range(5), credited=range(60)))
    work_off_judgings()
    assert "suspect as submitted" in client.get("/benchmarks/recall/").text
    by_maintainer.clear(forged.submission, MAINTAINER)
    assert "suspect as submitted" not in client.get("/benchmarks/recall/").text


def test_verdicts_that_await_review_make_no_question_easier(client):
    send()
    send(results(range(60), columns=("verdict",)), memory="All true")
    page = client.get(QUESTIONS, {"difficulty": "unsolved"}).context["page"]
    assert page.paginator.count == 20
