"""Scoring stored runs on a corrected release whose ids have shifted."""

import pytest

from leaderboard.models import Judge, Trust
from leaderboard.refusals import Refusal
from leaderboard.releases.installing import install
from leaderboard.releases.lookup import make_current
from submissions.actions import by_maintainer
from submissions.editing import Actor
from submissions.judging.worker import work_off_judgings
from submissions.models import Attempt
from submissions.queue import jobs
from submissions.queue.rescoring import repeat_outdated_rescorings
from submissions.validation_worker import work_off_queue
from tests.support.portal import act
from tests.support.recall import SIZE, gold, install_recall, results, send, write_recall
from tests.support.teams import TeamAtWork
from validation.declared import read_declaration

pytestmark = pytest.mark.usefixtures("recall")
MAINTAINER = Actor("maintainer", "A test")
NOT_RESCORED = "Not scored on a corrected release</b>"
RIGHT_SCORE = pytest.approx(100 * 39 / 59)


def install_boxes(folder, name, boxes):
    """Install a release that asks about these boxes, with their positions as ids."""
    path = write_recall(folder / name)
    lines = [f"q{at},What is kept in box {n}?,{gold(n)},odd\n" for at, n in enumerate(boxes)]
    (path.parent / "questions.csv").write_text("id,question,answer,group\n" + "".join(lines))
    return install(*read_declaration(path), name)


@pytest.fixture
def corrected(tmp_path, recall):
    return install_boxes(tmp_path, "v2", range(1, SIZE))


def rescore(receipt, release):
    by_maintainer.rescore(receipt.submission, MAINTAINER, release)
    work_off_queue()


def rescore_by_ids(receipt, *releases):
    """Score and judge the run as format version 2 did."""

    def job_by_ids(submission, release):
        return jobs.job_for(submission, release) | {"own_index": None, "dropped": ["q59"]}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("submissions.validation_worker.job_for", job_by_ids)
        patch.setattr("submissions.judging.worker.job_for", job_by_ids)
        for release in releases:
            rescore(receipt, release)
        work_off_judgings()
    for attempt in Attempt.objects.exclude(corrected_release=None):
        del attempt.report["followed_from"]
        attempt.save()


def sweep():
    repeat_outdated_rescorings()
    work_off_queue()


def test_verdicts_and_the_site_judge_follow_the_questions(judge, corrected):
    receipt = send()
    work_off_judgings()
    rescore(receipt, corrected)
    work_off_judgings()
    assert [result.score for result in corrected.results.all()] == [RIGHT_SCORE] * 2
    assert len(judge.calls) == SIZE


def test_the_sweep_puts_right_what_went_by_ids_and_then_rests(corrected, tmp_path):
    receipt = send()
    third = install_boxes(tmp_path, "v3", [*range(2, SIZE), 1])
    rescore_by_ids(receipt, corrected, third)
    wrong = corrected.results.get()
    assert wrong.score != RIGHT_SCORE
    for _ in range(4):
        sweep()
    assert corrected.results.get(pk=wrong.pk).score == RIGHT_SCORE
    assert third.results.get().score == RIGHT_SCORE
    assert Attempt.objects.count() == 5


def test_a_judgment_that_went_by_ids_has_no_rank_until_it_is_repeated(judge, corrected):
    rescore_by_ids(send(), corrected)
    judged = corrected.results.exclude(judge="")
    assert judged.get().score == 0
    sweep()
    assert not judged.get().is_ranked
    work_off_judgings()
    assert judged.get().score == RIGHT_SCORE
    assert judged.get().is_ranked


def test_a_retired_judges_result_that_went_by_ids_is_deleted(judge, recall, corrected):
    rescore_by_ids(send(), corrected)
    Judge.objects.update(is_current=False)
    sweep()
    assert not corrected.results.exclude(judge="").exists()
    assert recall.results.exclude(judge="").exists()


def test_a_re_run_is_followed_by_a_new_scoring_on_the_corrected_release(corrected):
    receipt = send()
    rescore(receipt, corrected)
    by_maintainer.rerun(receipt.submission, MAINTAINER)
    work_off_queue()
    sweep()
    assert len(corrected.results.get().validations) == 2


def test_a_failed_rescoring_waits_in_the_review_queue(tmp_path, maintainer):
    receipt = send()
    assert NOT_RESCORED not in maintainer.get("/admin/").text
    rescore(receipt, install_boxes(tmp_path, "other", range(70, 80)))
    assert NOT_RESCORED in maintainer.get("/admin/").text
    receipt.call("delete")
    assert NOT_RESCORED not in maintainer.get("/admin/").text


def install_out_of(folder, maximum):
    return install_recall(folder, f"to-{maximum}", scoring="recorded scores", maximum=maximum)


def test_scores_are_not_read_against_another_maximum(tmp_path):
    first = install_out_of(tmp_path, 10)
    lines = [f"q{number},It is {gold(number)},7" for number in range(SIZE)]
    receipt = send("\n".join(["id,answer,score", *lines]).encode(), first.name)
    assert receipt.result.score == pytest.approx(70)
    with pytest.raises(Refusal, match="out of 10, and that release's are out of 100"):
        rescore(receipt, install_out_of(tmp_path, 100))


def test_a_verified_run_can_have_its_rescored_row_verified(corrected, maintainer):
    receipt = send()
    act(maintainer, "verify", receipt.id)
    rescore(receipt, corrected)
    assert corrected.results.get().trust == Trust.VALIDATED
    act(maintainer, "verify", receipt.id)
    assert corrected.results.get().trust == Trust.VERIFIED


def test_the_new_board_says_what_it_corrects(tmp_path, client):
    corrected = install_boxes(tmp_path, "v2", [*range(2, SIZE), 70])
    rescore(send(results()), corrected)
    make_current(corrected)
    page = client.get("/benchmarks/recall/").text
    assert 'corrects <a href="/benchmarks/recall/?release=v1">v1</a>' in page
    assert "It removes 2 questions and adds 1 question." in page
    assert "corrects" not in client.get("/benchmarks/recall/?release=v1").text


def test_private_run_is_not_published_onto_a_corrected_board_that_has_it(tmp_path):
    corrected = install_boxes(tmp_path, "v2", range(SIZE))
    team = TeamAtWork("A team")
    private = team.send()
    rescore(private, corrected)
    assert private.run.result_on(corrected)
    assert send(release="v2").result.is_ranked
    assert "submitted for the board already" in team.publish(private).text
    assert private.run.is_private
