"""Leases, retries, re-validation and mail."""

from datetime import timedelta

import pytest
from django.utils import timezone

from submissions import mails, sweep
from submissions.models import Attempt, Mail
from submissions.queue import attempts
from submissions.queue.attempts import Failure
from submissions.validation_worker import work_off_queue
from tests.support.portal import board, submit, upload
from tests.support.runs import archive, check
from tests.support.services import free_port
from validation.limits import Limits

pytestmark = [pytest.mark.usefixtures("release"), pytest.mark.child_process]


def states(receipt):
    return [attempt["status"] for attempt in receipt.status()["attempts"]]


def rows():
    return [row for cohort in board().values() for row in cohort]


@pytest.fixture
def mail(settings, mailoutbox):
    settings.SENDS_MAIL = True
    settings.MAINTAINER_EMAILS = ["maintainer@example.com"]

    def sent():
        mails.send_due()
        return mailoutbox

    return sent


def test_queue_is_first_come_first_served_and_each_attempt_is_claimed_once():
    first = upload()
    second = upload()
    assert [receipt.status()["queue_position"] for receipt in (first, second)] == [1, 2]
    assert attempts.claim("a").submission_id == first.id
    assert second.status()["queue_position"] == 1
    assert attempts.claim("b").submission_id == second.id
    assert attempts.claim("c") is None


def test_stale_attempt_cannot_publish(index):
    receipt = upload()
    stale = attempts.claim("paused")
    sweep.requeue()
    assert attempts.renew(stale, 0.5)
    assert receipt.status()["progress"] == 0.5
    Attempt.objects.update(lease_until=timezone.now())
    for _ in range(2):  # before the sweep has noticed, and after
        assert not attempts.renew(stale, 0.6)
        assert not attempts.finish(stale, check(index, receipt.data), "0" * 64)
        assert not attempts.fail(stale, Failure("Late."))
        sweep.requeue()
    assert states(receipt) == ["failed", "queued"]
    assert rows() == []


def test_failures_back_off_then_wait_for_a_maintainer(settings, mail):
    settings.RETRIES = 3
    receipt = upload(contact="team@example.com")
    waits = []
    while attempt := attempts.claim("worker"):
        assert mail() == []
        attempts.fail(attempt, Failure("The disk failed."))
        assert attempts.claim("worker") is None
        if retry := Attempt.objects.filter(state="queued").first():
            waits.append(round((retry.due_at - timezone.now()).total_seconds()))
            message = receipt.status()["message"]
            assert f"The disk failed. Retry {len(waits)} of 3 starts in" in message
            Attempt.objects.update(due_at=timezone.now())
    assert waits == [5, 20, 80]
    assert states(receipt) == ["failed"] * 4
    assert "waits for a maintainer" in receipt.status()["message"]
    [sent] = mail()
    assert sent.to == ["maintainer@example.com"]
    assert "The disk failed." in sent.body


def test_rerun_hastens_a_waiting_retry():
    receipt = upload()
    attempts.fail(attempts.claim("worker"), Failure("Ours."))
    assert attempts.queue(receipt.submission)
    work_off_queue()
    assert states(receipt) == ["failed", "accepted"]


def test_row_stays_through_a_failed_rerun_and_is_flagged_by_a_rejection(settings, mail, client):
    receipt = submit(contact="team@example.com")
    attempts.queue(receipt.submission)
    attempts.fail(attempts.claim("worker"), Failure("Ours.", hit_limit=True))
    assert rows() == [("Recall", 1)]
    settings.LIMITS = Limits(nesting=4)
    attempts.queue(receipt.submission)
    work_off_queue()
    assert rows() == [("Recall", None)]
    assert "Its row is flagged" in client.get(receipt.path).text
    assert [message.subject.split(" (")[0] for message in mail()][-2:] == [
        "[Memboard] Your DolphinBench run was rejected",
        "[Memboard] A result was flagged",
    ]
    settings.LIMITS = Limits()
    attempts.queue(receipt.submission)
    work_off_queue()
    assert rows() == [("Recall", 1)]
    assert [entry["status"] for entry in receipt.result.validations] == [
        "accepted",
        "rejected",
        "accepted",
    ]
    assert "was accepted" in mail()[-1].subject


def test_archive_that_changed_in_storage_is_our_failure(settings):
    receipt = submit()
    (settings.DATA_DIR / "store/archives" / receipt.id).write_bytes(receipt.data[::-1])
    attempts.queue(receipt.submission)
    work_off_queue()
    assert states(receipt) == ["accepted", "failed", "queued"]
    assert rows() == [("Recall", 1)]


def test_same_archive_again_points_to_its_row_and_gives_no_power_over_it(client):
    first = submit()
    again = submit(memory="Stolen")
    assert again.status()["duplicate"] is True
    assert again.status()["result_id"] == first.result.pk
    assert "It has a row already" in client.get(again.path).text
    assert client.post(again.path, {"action": "share"}).status_code == 400
    again.call("patch", body={"description": {"memory": "Mine now"}})
    again.call("delete")
    assert rows() == [("Recall", 1)]


def test_withdrawn_archive_can_be_submitted_again():
    submit().call("delete")
    assert submit(memory="Again").status()["duplicate"] is False
    assert rows() == [("Again", 1)]


def test_correction_moves_the_row_and_keeps_a_history(client):
    receipt = submit(harness="Hermez")
    assert "Did you mean “Hermes”?" in client.get(receipt.path).text
    assert rows() == [("Recall", None)]
    page = client.post(
        receipt.path,
        {"action": "correct", "memory": "Recall 2", "harness": "Hermes 0.3"},
        follow=True,
    )
    assert "Changed memory from &quot;Recall&quot; to &quot;Recall 2&quot;." in page.text
    assert rows() == [("Recall 2", 1)]
    assert receipt.run.shown_harness_version == "0.3"


def test_one_mail_with_the_outcome_and_without_the_secret(mail):
    accepted = submit(contact="team@example.com", memory="R&D <x>")
    submit(archive(seed=2))
    submit(b"not a zip", contact="other@example.com")
    attempts.queue(accepted.submission)
    work_off_queue()
    mail()
    first, second = mail()
    assert first.to == ["team@example.com"]
    assert second.to == ["other@example.com"]
    assert '"R&D <x>"' in first.body
    assert "80.00% over 60 tests" in first.body
    assert accepted.result.pk in first.body
    assert "not a ZIP" in second.body
    assert accepted.token not in first.body


def test_mail_outlasts_a_mail_server_that_is_down(settings, mail):
    submit(contact="team@example.com")
    working = settings.EMAIL_BACKEND
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST = "127.0.0.1"
    settings.EMAIL_PORT = free_port()
    assert mail() == []
    settings.EMAIL_BACKEND = working
    Mail.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    assert len(mail()) == 1


def test_rerun_of_a_duplicate_does_not_bring_back_a_withdrawn_row():
    first = submit()
    again = submit(fields={"run": "another name for the same run"})
    assert again.status()["duplicate"]
    first.call("delete")
    attempts.queue(again.submission)
    work_off_queue()
    assert rows() == []
