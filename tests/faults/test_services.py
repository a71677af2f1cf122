"""The broker, the store, the database and the disk, each unavailable for a while."""

import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress

import httpx
import pytest
import redis

from tests.support.services import eventually, unavailable
from tests.support.stack import Stack


def lose_messages(stack):
    if stack.services:
        redis.from_url(stack.env["REDIS_URL"]).flushall()
    else:
        for message in (stack.folder / "data/broker").glob("*.msg"):
            message.unlink()


def test_lost_message_is_made_up_for_by_the_sweep(stack, data, name):
    receipt = stack.send(data, name)
    stack.workers[0].signal_all(signal.SIGSTOP)
    # By the time it counts as down, it is no longer waiting on a message.
    eventually(lambda: stack.http.get("/readyz").json()["worker"] == "down")
    stack.call(receipt, "POST", "/complete")
    assert "No worker is running" in stack.status(receipt)["message"]
    lose_messages(stack)
    stack.workers[0].signal_all(signal.SIGCONT)
    assert stack.assert_accepted_once(receipt) == ["accepted"]


@pytest.mark.repeated_on_other_servers
def test_task_delivered_many_times_validates_once(stack, data, name):
    receipt = stack.upload(data, name)
    _, pid = stack.catch_validator()
    script = "from submissions.queue.broker import wake_worker\nfor _ in range(5): wake_worker()"
    assert stack.run("manage", "shell", "-c", script).returncode == 0
    os.kill(pid, signal.SIGCONT)
    assert stack.assert_accepted_once(receipt) == ["accepted"]


def test_redis_down_at_complete(production, data, name):
    receipt = production.send(data, name)
    with production.services.redis.stopped():
        assert production.call(receipt, "POST", "/complete").json()["status"] == "queued"
        readiness = production.http.get("/readyz")
        assert readiness.status_code == 503
        assert readiness.json()["broker"] == "down"
        assert readiness.json()["oldest_queued_seconds"] >= 0
        assert production.http.get("/benchmarks/dolphinbench/").is_success
    assert production.assert_accepted_once(receipt) == ["accepted"]


@contextmanager
def store_unavailable(stack):
    if stack.services:
        with stack.services.s3.stopped():
            yield
    else:
        moved = (stack.folder / "data/store").rename(stack.folder / "store-elsewhere")
        yield
        moved.rename(stack.folder / "data/store")


def test_store_unavailable_for_a_while(stack, data, name):
    unfinished = stack.send(data, name)
    with stack.workers[0].stopped():
        receipt = stack.upload(data, name)
        with store_unavailable(stack):
            stack.workers[0].start()
            assert stack.call(unfinished, "POST", "/complete").status_code == 503
            assert stack.http.get("/readyz").json()["storage"] == "down"
            eventually(lambda: "could not be read from storage" in stack.status(receipt)["message"])
    assert stack.assert_accepted_once(receipt)[0] == "failed"
    assert stack.call(unfinished, "POST", "/complete").is_success


@contextmanager
def database_unavailable(stack):
    if stack.services:
        with stack.services.postgres.stopped():
            assert stack.http.get("/api/v1/benchmarks").status_code == 503
            assert stack.http.get("/readyz").json()["database"] == "down"
            yield
    else:
        path = stack.folder / "data/memboard.sqlite3"
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE")
            yield


def test_database_unavailable_when_the_verdict_is_ready(stack, data, name):
    receipt = stack.upload(data, name)
    worker, pid = stack.catch_validator()
    with database_unavailable(stack):
        os.kill(pid, signal.SIGCONT)
        eventually(lambda: not worker.children())
    stack.assert_accepted_once(receipt)


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "data"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode != 0:
        unavailable("Filling a real disk needs the right to mount a tmpfs: run the tests as root.")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@contextmanager
def full(disk):
    with (disk / "filler").open("wb", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(4096))
    yield
    (disk / "filler").unlink()


@pytest.mark.parametrize("kind", ["embedded", "production"])
def test_disk_full(request, kind, tmp_path, small_disk, data, name):
    services = request.getfixturevalue("production_services") if kind == "production" else None
    with Stack(tmp_path, services, MEMBOARD_RETRIES="8") as stack:
        receipt = stack.send(data, name)
        late = stack.begin(data, name)
        late_url = stack.part_url(late)
        stack.workers[0].signal_all(signal.SIGSTOP)
        stack.call(receipt, "POST", "/complete").raise_for_status()
        with full(small_disk):
            stack.workers[0].signal_all(signal.SIGCONT)
            eventually(lambda: re.search("No space left|disk is full", stack.log.read_text()))
            if not services:
                assert httpx.put(late_url, content=data).status_code == 503
            assert stack.status(receipt)["status"] != "rejected"
        stack.assert_accepted_once(receipt)
        assert httpx.put(late_url, content=data).is_success
        stack.call(late, "POST", "/complete").raise_for_status()
        stack.assert_accepted_once(late)
