"""Submitters take turns, and none holds every slot."""

from datetime import timedelta
from itertools import count

import pytest
from django.utils import timezone

from submissions import sweep
from submissions.models import Heartbeat, Submission
from submissions.queue import attempts
from submissions.queue.attempts import Failure
from tests.support.portal import create, upload

pytestmark = pytest.mark.usefixtures("release")
GREEDY = "192.0.2.1"
HONEST = "192.0.2.2"
AT_A_LIMIT = Failure("Out of time.", hit_limit=True)
numbers = count()


def upload_from(address):
    return upload(f"file {next(numbers)}".encode(), {"meta": {"REMOTE_ADDR": address}})


def test_submitters_take_turns_in_the_order_that_their_receipts_give():
    greedy = [upload_from(GREEDY) for _ in range(3)]
    honest = [upload_from(HONEST) for _ in range(2)]
    in_turn = [greedy[0], honest[0], greedy[1], honest[1], greedy[2]]
    assert [receipt.status()["queue_position"] for receipt in in_turn] == [1, 2, 3, 4, 5]
    for receipt in in_turn:
        attempt = attempts.claim("worker")
        assert attempt.submission_id == receipt.id
        attempts.fail(attempt, AT_A_LIMIT)


@pytest.mark.parametrize(("slots", "workers"), [(2, "aa"), (3, "aaa"), (1, "ab")])
def test_last_slot_is_kept_for_another_submitter(settings, slots, workers):
    settings.WORKER_CONCURRENCY = slots
    for worker in workers:
        Heartbeat(worker, timezone.now()).save()
        upload_from(GREEDY)
    for worker in workers[:-1]:
        assert attempts.claim(worker)
    assert attempts.claim(workers[-1]) is None
    honest = upload_from(HONEST)
    assert attempts.claim(workers[-1]).submission_id == honest.id


def test_copy_waits_for_its_original_and_holds_up_nobody():
    original = upload(b"same", {"meta": {"REMOTE_ADDR": GREEDY}})
    upload(b"same", {"meta": {"REMOTE_ADDR": HONEST}})
    other = upload_from(HONEST)
    first = attempts.claim("a")
    assert first.submission_id == original.id
    attempts.fail(first, Failure("Ours."))
    assert attempts.claim("b").submission_id == other.id
    assert attempts.claim("c") is None


def test_failure_at_a_limit_spends_quota_and_its_archive_is_not_kept_for_ever(settings):
    settings.UPLOADS_PER_DAY = 1
    receipt = upload()
    attempts.fail(attempts.claim("worker"), AT_A_LIMIT)
    assert create(1).status_code == 429
    Submission.objects.update(active_at=timezone.now() - timedelta(days=31))
    sweep.purge_archives()
    assert not receipt.submission.has_archive
    assert "no longer kept" in receipt.status()["message"]
