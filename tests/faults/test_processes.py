"""Workers that die, freeze or hit a limit. Each run still gets one row, and keeps its archive."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.runs import large_archive, own_archive, own_run
from tests.support.services import S3_SECRET, eventually
from validation.dolphinbench import demo
from validation.limits import MIB


def test_worker_killed_mid_validation(stack, data, name):
    receipt = stack.upload(data, name)
    worker, _ = stack.catch_validator()
    worker.stop()
    eventually(
        lambda: "Our side failed: The worker stopped answering" in stack.status(receipt)["message"]
    )
    worker.start()
    assert stack.assert_accepted_once(receipt) == ["failed", "accepted"]
    assert not list((stack.folder / "data/scratch").iterdir())


@pytest.mark.repeated_on_other_servers
def test_validator_killed_is_retried(stack, data, name):
    receipt = stack.upload(data, name)
    os.kill(stack.catch_validator()[1], signal.SIGKILL)
    assert stack.assert_accepted_once(receipt) == ["failed", "accepted"]


@pytest.mark.repeated_on_other_servers
def test_worker_told_to_stop_hands_its_attempt_back(stack, data, name):
    receipt = stack.upload(data, name)
    worker, _ = stack.catch_validator()
    os.kill(worker.pid, signal.SIGTERM)
    worker.wait(20)
    assert "shut down" in stack.status(receipt)["attempts"][0]["cause"]
    worker.start()
    assert stack.assert_accepted_once(receipt) == ["failed", "accepted"]


def test_everything_killed_and_restarted(stack, data, name):
    unfinished = stack.send(own_archive(f"{name} 2"), f"{name} 2")
    receipt = stack.upload(data, name)
    stack.catch_validator()
    stack.stop()
    for server in stack.services.servers if stack.services else ():
        server.stop()
        server.start().wait_ready()
    stack.start()
    eventually(lambda: stack.call(unfinished, "POST", "/complete").is_success)
    stack.assert_accepted_once(receipt, attempts=2)
    stack.assert_accepted_once(unfinished)


def test_paused_worker_cannot_write_once_its_lease_has_passed_on(stack, data, name):
    receipt = stack.upload(data, name)
    worker, _ = stack.catch_validator()
    worker.signal_all(signal.SIGSTOP)
    other = stack.process("worker").start()
    try:
        before = stack.settled(receipt, attempts=2)
    finally:
        other.stop()
        worker.signal_all(signal.SIGCONT)
    eventually(lambda: not worker.children())
    later = stack.upload(own_archive(f"{name} 2"), f"{name} 2")
    stack.assert_accepted_once(later)  # so the paused worker has woken and gone on
    assert stack.status(receipt) == before
    assert stack.assert_accepted_once(receipt) == ["failed", "accepted"]


def test_validator_gets_no_credentials(stack, data, name):
    receipt = stack.upload(data, name)
    _, pid = stack.catch_validator()
    environment = Path(f"/proc/{pid}/environ").read_text()
    os.kill(pid, signal.SIGCONT)
    assert not any(word in environment for word in ("MEMBOARD", "AWS", "DATABASE", "REDIS"))
    stack.assert_accepted_once(receipt)


@pytest.mark.parametrize("action", ["withdraw", "remove"])
@pytest.mark.repeated_on_other_servers
def test_row_never_appears_if_taken_back_during_validation(stack, data, name, action):
    with stack.admin() as act:
        receipt = stack.upload(data, name)
        _, pid = stack.catch_validator()
        if action == "withdraw":
            stack.call(receipt, "DELETE")
        else:
            act("remove", receipt["id"])
        os.kill(pid, signal.SIGCONT)
        expected = {"withdraw": "withdrawn", "remove": "removed"}[action]
        assert stack.settled(receipt)["status"] == expected
        assert stack.rows(name) == []
        assert stack.archive_sha256(receipt) == receipt["sha256"]
        if action == "remove":
            act("restore", receipt["id"])
            stack.assert_accepted_once(receipt)


@pytest.mark.repeated_on_other_servers
def test_rerun_clicked_twice_adds_one_attempt(stack, data, name):
    receipt = stack.upload(data, name)
    stack.settled(receipt)
    with (
        stack.workers[0].stopped(),
        stack.admin() as one,
        stack.admin() as other,
        ThreadPoolExecutor() as pool,
    ):
        pages = pool.map(lambda act: act("rerun", receipt["id"]), (one, other))
        assert all(page.is_success for page in pages)
        assert len(stack.rows(name)) == 1
    assert stack.assert_accepted_once(receipt, attempts=2) == ["accepted", "accepted"]


def test_same_archive_twice_at_once_makes_one_row(stack, data, name):
    receipts = [stack.send(data, name) for _ in range(4)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda receipt: stack.call(receipt, "POST", "/complete"), receipts * 2))
    for receipt in receipts:
        assert stack.assert_accepted_once(receipt) == ["accepted"]
    statuses = list(map(stack.status, receipts))
    assert sorted(status["duplicate"] for status in statuses) == [False, True, True, True]
    assert len({status["result_id"] for status in statuses}) == 1


@contextmanager
def worker_with(stack, **variables):
    with stack.workers[0].stopped():
        worker = stack.process("worker", **variables).start()
        usual = stack.workers
        stack.workers = [worker]
        try:
            yield
        finally:
            stack.workers = usual
            worker.stop()


@pytest.mark.repeated_on_other_servers
def test_out_of_memory_fails_with_that_cause_and_passes_under_a_higher_limit(stack, name):
    run = own_run(name)
    run["ingestion.json"]["sessions"][0]["messages"][0]["content"] = "x" * 50 * MIB
    with worker_with(stack, MEMBOARD_VALIDATOR_MEMORY_BYTES="128MiB"):
        receipt = stack.upload(demo.pack(run), name)
        other = stack.upload(own_archive(f"{name} 2"), f"{name} 2")
        stack.assert_accepted_once(other)
        status = stack.settled(receipt)
    assert status["status"] == "failed"
    assert len(status["attempts"]) == 1
    assert "ran out of memory: its limit is 128 MiB" in status["message"]
    assert "waits for a maintainer" in status["message"]
    assert stack.run("revalidate", receipt["id"]).returncode == 0
    assert stack.assert_accepted_once(receipt, attempts=2) == ["failed", "accepted"]


@pytest.mark.repeated_on_other_servers
def test_out_of_time_fails_with_that_cause_and_holds_up_nobody(stack, data, name):
    with worker_with(stack, MEMBOARD_VALIDATOR_SECONDS="6"):
        receipt = stack.upload(data, name)
        stack.catch_validator()
        second = stack.upload(own_archive(f"{name} 3"), f"{name} 3")
        # Larger, since a file of the same size and no declared hash waits as if it were a copy.
        other = stack.upload(large_archive(f"{name} 2", 0), f"{name} 2", address="192.0.2.7")
        stack.assert_accepted_once(other)
        assert stack.status(second)["status"] == "queued"
        assert stack.status(receipt)["status"] == "validating"
        status = stack.settled(receipt)
    assert status["status"] == "failed"
    assert "ran out of time: its limit is 6 seconds" in status["message"]
    stack.run("revalidate", receipt["id"])
    assert stack.assert_accepted_once(receipt, attempts=2) == ["failed", "accepted"]
    stack.assert_accepted_once(second)


def test_logs_name_the_submission_and_no_secret(stack, data, name):
    receipt = stack.upload(data, name)
    stack.assert_accepted_once(receipt)
    log = stack.log.read_text()
    assert f"submission={receipt['id']} attempt=" in log
    assert not any(secret in log for secret in (receipt["token"], S3_SECRET, "database-password"))
