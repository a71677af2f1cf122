"""What maintainers and readers are told when runs are not judged, or their verdicts are doubted."""

import json

import pytest
from django.utils import timezone

from leaderboard.releases.installing import install
from leaderboard.runs.doubtful_answers import Doubt
from submissions.judging import transitions
from submissions.judging.queueing import queue_new, rejudge
from submissions.judging.worker import work_off_judgings
from submissions.models import Judging, Mail
from tests.submissions.judging.test_judging import SUBMISSIONS, judged, resume, submit
from tests.support import portal
from tests.support.judge import ACCOUNT_FAULTS, holds_the_gold
from tests.validation.test_screen import GOLDS, WRONG
from validation.registry import BENCHMARKS
from validation.report import Line

pytestmark = pytest.mark.usefixtures("locomo")


def test_review_queue_tells_of_an_exhausted_quota_until_it_is_mended(stand_in, maintainer):
    stand_in.reply = lambda call: ACCOUNT_FAULTS["LiteLLM's budget"]
    judged()
    page = maintainer.get("/admin/").text
    assert "provider refuses our calls" in page
    assert "The quota is exhausted" in page
    stand_in.reply = holds_the_gold
    resume()
    assert "provider refuses our calls" not in maintainer.get("/admin/").text


def test_review_queue_tells_of_runs_that_await_a_new_judge(stand_in, settings, maintainer):
    judged()
    assert "retired judge" not in maintainer.get("/admin/").text
    stand_in.use(settings, model="larger")
    assert "Judged only by a retired judge" in maintainer.get("/admin/").text
    rejudge()
    page = maintainer.get("/admin/").text
    assert "retired judge" not in page
    assert "No worker is judging" in page


def test_review_queue_tells_of_a_spent_budget(stand_in, settings, maintainer):
    stand_in.use(settings, daily_calls=2)
    judged()
    assert "daily budget" in maintainer.get("/admin/").text


def test_doubtful_answers_show_their_conclusions_below_the_finding(maintainer, tmp_path):
    questions = [
        {
            "question_id": f"q{number}",
            "question_type": "multi-session",
            "question": "Where?",
            "answer": gold,
        }
        for number, gold in enumerate(GOLDS)
    ]
    (tmp_path / "questions.json").write_text(json.dumps(questions))
    install(BENCHMARKS["longmemeval"], tmp_path / "questions.json", "v1")
    answers = [
        "Let me think it over. " * (100 + number) + f"{wrong} That is all."
        for number, wrong in enumerate(WRONG)
    ]
    rows = [
        {"id": f"q{number}", "answer": answer, "verdict": True}
        for number, answer in enumerate(answers)
    ]
    receipt = portal.submit(json.dumps(rows).encode(), {"benchmark": "longmemeval"})
    page = maintainer.get(f"{SUBMISSIONS}{receipt.id}/change/").text
    before, _, doubts = page.partition('<table class="doubts">')
    assert "until a maintainer has read these answers" in before
    assert doubts.count("That is all.</summary>") == 50
    assert "kept only the start" not in doubts


def test_answer_that_an_earlier_validator_cut_short_is_known():
    assert Doubt("q1", [Line("Answer", "x" * 1000 + "…")]).lacks_its_ending


def test_public_page_says_that_the_judging_failed_until_it_succeeds(stand_in, client):
    stand_in.reply = lambda call: "Hm." if call.gold == "kite5." else holds_the_gold(call)
    address = submit().result.get_absolute_url()
    assert "could not judge this run" not in client.get(address).text
    work_off_judgings()
    page = client.get(address).text
    assert "could not judge this run" in page
    assert "On conv-26_q5, the reply could not be read" in page
    stand_in.reply = holds_the_gold
    rejudge()
    work_off_judgings()
    assert "could not judge this run" not in client.get(address).text


def test_method_page_warns_that_locomo_scores_are_lower(stand_in, client):
    assert "lower LoCoMo scores than the published ones" in client.get("/method/").text


@pytest.fixture
def mail_to_maintainers(settings):
    settings.SENDS_MAIL = True
    settings.MAINTAINER_EMAILS = ["team@example.org"]
    return Mail.objects.filter(subject__contains="A judging failed")


def test_each_judging_that_fails_for_good_mails_the_maintainers(
    stand_in, mail_to_maintainers, maintainer
):
    stand_in.reply = lambda call: "Hm."
    submit()
    work_off_judgings()
    mail = mail_to_maintainers.get()
    assert mail.recipients == ["team@example.org"]
    assert "The site judge gave no verdict" in mail.body
    page = maintainer.get(mail.body[mail.body.index("/admin/") :].strip())
    assert "The site judge gave no verdict" in page.text
    rejudge()
    work_off_judgings()
    assert mail_to_maintainers.count() == 2


def test_abandoned_judging_mails_only_once_no_retry_is_left(
    stand_in, mail_to_maintainers, settings
):
    settings.RETRY_SECONDS = 0
    submit()
    queue_new()
    for _ in range(settings.RETRIES + 1):
        assert not mail_to_maintainers.exists()
        assert transitions.claim("a worker that dies")
        Judging.objects.update(lease_until=timezone.now())
        transitions.fail_abandoned()
    assert "The worker stopped answering" in mail_to_maintainers.get().body
