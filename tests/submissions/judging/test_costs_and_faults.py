"""What a provider's habits and faults do to a judging, and what a judging may cost."""

from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from leaderboard.models import Judge
from leaderboard.releases.installing import install
from submissions.judging import transitions, worker
from submissions.judging.queueing import estimate, queue_new, rejudge
from submissions.judging.reservations import reserving
from submissions.judging.status import judging_status
from submissions.judging.worker import take_turn, work_off_judgings
from submissions.models import CaseReservation, JudgeHeartbeat, JudgeUsage, JudgeVerdict, Judging
from submissions.queue import attempts
from submissions.validation_worker import work_off_queue
from tests.submissions.judging.test_judging import (
    NOON,
    judged,
    resume,
    sentence,
    site_results,
    site_score,
    submit,
)
from tests.support import portal
from tests.support.judge import (
    ACCOUNT_FAULTS,
    Response,
    after_reasons,
    after_thinking,
    completion,
    error,
    holds_the_gold,
)
from tests.support.judged_runs import write_questions
from tests.support.runs import archive
from validation.registry import BENCHMARKS

pytestmark = pytest.mark.usefixtures("locomo")


@pytest.mark.parametrize("worded", [after_thinking, after_reasons])
def test_run_is_scored_by_what_each_reply_concludes(stand_in, worded):
    stand_in.reply = lambda call: worded(holds_the_gold(call))
    assert site_score(judged()) == 75


@pytest.mark.parametrize(
    "fault", [ACCOUNT_FAULTS["Gemini's bad key"], error(400, "Words that we have never seen")]
)
def test_fault_of_the_account_pauses_the_run_and_costs_nothing(stand_in, fault):
    stand_in.reply = lambda call: fault
    receipt = judged()
    assert Judging.objects.values_list("state", "waits_for").get() == ("queued", "refusal")
    assert JudgeUsage.objects.values_list("calls", "tokens").get() == (0, 0)
    stand_in.reply = holds_the_gold
    resume()
    assert site_score(receipt) == 75


def test_refusal_of_one_answer_is_no_fault_of_the_account(stand_in):
    stand_in.reply = lambda call: error(400, "Odd") if call.gold == "kite5." else True
    judged()
    assert Judging.objects.get().state == "failed"


def test_every_waiting_receipt_tells_of_an_outage_until_a_verdict_comes(stand_in):
    JudgeHeartbeat.objects.create(worker="one", at=timezone.now())
    stand_in.reply = lambda call: error(503, "Down")
    first = judged("A")
    Judging.objects.update(due_at=timezone.now())
    second = submit("B")
    assert "busy or unavailable" in sentence(first)
    assert "busy or unavailable" in sentence(second)
    turn = transitions.claim("one")
    assert "busy or unavailable" in sentence(first)
    stand_in.reply = holds_the_gold
    take_turn(turn)
    assert sentence(second) == "It is in the site judge's queue."


def test_oversized_answer_earns_no_credit_and_the_rest_are_judged(stand_in, settings):
    stand_in.use(settings, prompt_bytes="4KiB")
    receipt = judged(q5="kite5. " * 1000)
    assert len(stand_in.calls) == 11
    result = site_results(receipt).get()
    assert result.score == pytest.approx(100 * 8 / 12)
    notes = {note["code"]: note for note in result.notes}
    assert notes["answer_not_judged"]["examples"] == ["conv-26_q5"]
    stand_in.use(settings)
    rejudge()
    work_off_judgings()
    assert site_score(receipt) == 75


@pytest.mark.parametrize(
    "declined",
    [
        error(400, "The prompt was filtered", "content_filter"),
        error(400, "This model's maximum context length is 8192 tokens"),
        completion("", "content_filter"),
    ],
)
def test_answer_that_the_provider_declines_earns_no_credit(stand_in, declined):
    stand_in.reply = lambda call: declined if call.gold == "kite5." else holds_the_gold(call)
    result = site_results(judged()).get()
    assert result.score == pytest.approx(100 * 8 / 12)
    notes = {note["code"]: note for note in result.notes}
    assert notes["answer_not_judged"]["examples"] == ["conv-26_q5"]


def test_provider_that_declines_most_answers_scores_nothing(stand_in):
    stand_in.reply = lambda call: call.gold == "kite5." or error(413, "Too large")
    receipt = judged()
    assert "too long" in sentence(receipt)
    assert not site_results(receipt).exists()


def test_limit_that_leaves_no_room_for_an_answer_scores_nothing(stand_in, settings):
    stand_in.use(settings, prompt_bytes="1KiB")
    receipt = judged()
    assert "leaves no room for an answer" in sentence(receipt)
    assert not site_results(receipt).exists()


def test_spot_check_asks_for_json_as_the_same_judge(stand_in, release):
    before = Judge.objects.values_list("pk", "parameters").get(benchmark="dolphinbench")
    stand_in.reply = lambda call: 'No fault.</think>{"passed": true}'
    assert portal.submit(archive()).result
    work_off_judgings()
    assert Judging.objects.get().state == "done"
    assert {call.body["response_format"]["type"] for call in stand_in.calls} == {"json_object"}
    assert Judge.objects.values_list("pk", "parameters").get(benchmark="dolphinbench") == before


def test_oversized_questions_count_against_a_spot_check(stand_in, settings, release):
    stand_in.use(settings, prompt_bytes=10)
    receipt = portal.submit(archive())
    work_off_judgings()
    assert (receipt.result.spot_check["agreed"], receipt.result.screen) == (0, "suspect")


def without_usage(call):
    return Response(200, {"choices": completion("no").body["choices"]})


@pytest.mark.parametrize("reply", [holds_the_gold, without_usage])
def test_long_answers_stop_at_their_share_of_the_tokens(stand_in, settings, monkeypatch, reply):
    monkeypatch.setattr(timezone, "now", lambda: NOON)
    stand_in.use(settings, daily_tokens=100_000)
    stand_in.reply = reply
    padded = judged(**{f"q{day}": "long " * 8000 for day in range(12)})
    assert len(stand_in.calls) == 5  # Each has just over 10,000 tokens, and the share is half.
    assert judging_status(padded.submission).waits_until == NOON.replace(hour=23)
    assert site_results(judged("B", address="192.0.2.2")).exists()


def test_tokens_that_the_provider_reports_are_counted(stand_in):
    usage = {"prompt_tokens": 5000, "completion_tokens": 700}
    stand_in.reply = lambda call: Response(200, completion("no").body | {"usage": usage})
    judged()
    assert JudgeUsage.objects.get().tokens == 12 * 5700


def test_case_that_another_turn_is_asking_about_is_not_paid_for_again(stand_in, monkeypatch):
    receipts = [submit(), submit(q0="It was kite0.")]
    queue_new()
    first = transitions.claim("one")
    second = transitions.claim("two")
    ask = worker._ask

    def let_the_second_worker_in(judging, cases):
        if judging == first:
            take_turn(second)
        return ask(judging, cases)

    monkeypatch.setattr(worker, "_ask", let_the_second_worker_in)
    monkeypatch.setattr(worker, "_wait_for_other_turns", lambda judging, digests: None)
    take_turn(first)
    work_off_judgings()
    assert len(stand_in.calls) == 13
    assert [site_score(each) for each in receipts] == pytest.approx([75, 100 * 10 / 12])
    assert not CaseReservation.objects.exists()


def test_reservation_lapses_with_its_lease(stand_in):
    submit("A")
    submit("B")
    queue_new()
    first = transitions.claim("one")
    second = transitions.claim("two")
    with reserving(first, ["a"]):
        with reserving(second, ["a", "b"]) as reserved:
            assert reserved == {"b"}
        Judging.objects.filter(pk=first.pk).update(lease_until=timezone.now())
        with reserving(second, ["a", "b"]) as reserved:
            assert reserved == {"a", "b"}


@pytest.fixture
def misread(stand_in):
    """A run that was judged before an upgrade, and whose every reply was read as no."""
    stand_in.reply = lambda call: False
    receipt = judged()
    import_module("submissions.migrations.0012_mark_verdicts_that_may_be_misread")._mark(apps, None)
    stand_in.reply = holds_the_gold
    stand_in.calls.clear()
    return receipt


def test_upgraded_run_keeps_its_score_through_a_rerun_and_costs_nothing(
    stand_in, misread, tmp_path
):
    path = write_questions(tmp_path, 12)
    path.write_text(path.read_text().replace("kite0.", "drum"))
    attempts.queue(misread.submission)
    work_off_queue()
    work_off_judgings()
    assert (site_score(misread), len(stand_in.calls)) == (0, 0)
    attempts.queue(misread.submission, install(BENCHMARKS["locomo"], path, "v2"))
    work_off_queue()
    work_off_judgings()
    assert len(stand_in.calls) == 1


def test_new_run_gets_no_verdict_that_may_be_misread(stand_in, misread):
    assert site_score(judged(q0="It was kite0.")) == pytest.approx(100 * 10 / 12)
    assert len(stand_in.calls) == 12


def test_maintainer_sees_the_cost_of_replacing_old_verdicts_and_can_have_it_done(stand_in, misread):
    assert estimate().calls == 12
    rejudge()
    work_off_judgings()
    assert site_score(misread) == 75
    assert not JudgeVerdict.objects.filter(may_be_misread=True).exists()
    assert estimate().calls == 0
