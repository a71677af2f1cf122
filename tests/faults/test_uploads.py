"""`memboard submit` and the upload protocol, over connections that fail."""

import hashlib
import json
import random
import re
import signal
import time
from threading import Event
from urllib.parse import urlsplit

import httpx
import pytest

from tests.support.runs import large_archive, own_archive
from tests.support.services import OTHER_SERVERS, Process, eventually
from tests.support.stack import MEMBOARD, Stack
from tests.support.wire import bad_wire
from validation.limits import MIB


@pytest.fixture
def file(tmp_path, name):
    """Eight parts."""
    path = tmp_path / "run.zip"
    path.write_bytes(large_archive(name, 37))
    return path


def accepted_once(stack, answer, file, name):
    sha256 = hashlib.sha256(file.read_bytes()).hexdigest()
    return stack.assert_accepted_once({**answer, "memory": name, "sha256": sha256})


def start_submit(stack, file, name, server):
    arguments = stack.submit_arguments(file, name, "--wait", server=server)
    return Process([*MEMBOARD, *arguments], file.with_name("client.log"), env=stack.env).start()


class Stall:
    """For `bad_wire`: holds back the signing of parts past a number.

    Once released, it lists the parts that are signed.
    """

    def __init__(self, up_to):
        self.up_to = up_to
        self.released = Event()
        self.signed = set()

    def __call__(self, block):
        for number in map(int, re.findall(rb'{"parts": ?\[{"number": ?(\d+)', block)):
            if self.released.is_set():
                self.signed.add(number)
            elif number > self.up_to:
                self.released.wait(60)
                return "cut"
        return None


def wait_for_parts(stack, count):
    def probe():
        saved = (stack.folder / "cache/uploads").iterdir()
        newest = max(saved, key=lambda path: path.stat().st_mtime)
        receipt = json.loads(newest.read_text())
        stored = stack.call(receipt, "GET", "/parts").json()["stored"]
        return receipt if len(stored) == count else None

    return eventually(probe, errors=(OSError, ValueError))


def test_connections_that_drop_and_a_lost_reply_to_complete(stack, file, name):
    rng = random.Random(1)
    completes = []

    def meddle(block):
        if b"/complete " in block[:200]:
            completes.append(block)
            return "lose reply" if len(completes) == 1 else None
        if block.startswith(b"POST") and b"/parts " in block:
            chance_of_cut = 0.3
        elif len(block) > 5000:
            chance_of_cut = 0.004
        else:
            chance_of_cut = 0
        return "cut" if rng.random() < chance_of_cut else None

    with bad_wire(stack.port, meddle) as server:
        code, answer = stack.submit(file, name, "--wait", server=server)
    assert code == 0
    assert len(completes) == 2
    assert accepted_once(stack, answer, file, name) == ["accepted"]


@pytest.mark.parametrize("same_file", [True, False])
def test_killed_command_resumes_only_with_the_same_file(stack, file, name, same_file):
    stall = Stall(5)
    with bad_wire(stack.port, stall) as server:
        client = start_submit(stack, file, name, server)
        first = wait_for_parts(stack, 5)
        client.stop()
        stall.released.set()
        if not same_file:  # alike in name, size and both ends
            with file.open("r+b") as edited:
                edited.seek(7 * MIB)
                edited.write(b"changed")
        code, answer = stack.submit(file, name, "--wait", server=server)
    assert code == 0
    assert (answer["id"] == first["id"]) == same_file
    assert stall.signed == set(range(6 if same_file else 1, 9))
    accepted_once(stack, answer, file, name)


def test_command_whose_upload_another_has_finished_gets_the_same_verdict(stack, file, name):
    stall = Stall(2)
    with bad_wire(stack.port, stall) as server:
        slow = start_submit(stack, file, name, server)
        receipt = wait_for_parts(stack, 2)
        slow.signal_all(signal.SIGSTOP)
        stall.released.set()
        assert stack.submit(file, name, server=server)[1]["id"] == receipt["id"]
        slow.signal_all(signal.SIGCONT)
        assert slow.wait() == 0
    accepted_once(stack, receipt, file, name)


@pytest.mark.parametrize("when", ["while it runs", "before it is repeated"])
def test_command_starts_again_when_the_store_has_lost_its_upload(stack, file, name, when):
    stall = Stall(2)
    with bad_wire(stack.port, stall) as server:
        client = start_submit(stack, file, name, server)
        receipt = wait_for_parts(stack, 2)
        if when != "while it runs":
            client.stop()
        stack.lose_upload(receipt)
        stall.released.set()
        assert client.start().wait() == 0
    assert stall.signed == set(range(1, 9))
    assert accepted_once(stack, receipt, file, name) == ["accepted"]


def test_server_restart_in_the_middle(stack, file, name):
    stall = Stall(3)
    with bad_wire(stack.port, stall) as server:
        client = start_submit(stack, file, name, server)
        receipt = wait_for_parts(stack, 3)
        with stack.web.stopped():
            stall.released.set()
        assert client.wait() == 0
    accepted_once(stack, receipt, file, name)


@pytest.mark.parametrize("kind", ["embedded", "production"])
def test_late_or_damaged_part_is_sent_again_and_abandoned_upload_is_freed(
    request, kind, tmp_path, name
):
    services = request.getfixturevalue("production_services") if kind == "production" else None
    puts = []
    data = own_archive(name)
    (tmp_path / "run.zip").write_bytes(data)

    def delay_first_put(block):
        if block.startswith(b"PUT"):
            puts.append(block)
            if len(puts) == 1:
                time.sleep(3.2)
        is_second_try_ending = len(puts) == 2 and block.endswith(data[-20:])
        return "flip" if is_second_try_ending else None

    store_port = urlsplit(services.s3_url).port if services else 0
    with bad_wire(store_port, delay_first_put) as slow_store:
        variables = {"MEMBOARD_PART_URL_SECONDS": "2", "MEMBOARD_UPLOAD_IDLE_SECONDS": "6"}
        if services:
            variables["MEMBOARD_S3_PUBLIC_URL"] = slow_store
        with (
            Stack(tmp_path, services, **variables) as stack,
            bad_wire(stack.port, delay_first_put) as server,
        ):
            puts.extend(["not this one"] * 2)
            abandoned = stack.send(data, "Abandoned")
            puts.clear()
            code, answer = stack.submit(tmp_path / "run.zip", name, "--wait", server=server)
            assert code == 0
            assert answer["status"] == "accepted"
            assert len(puts) == 3
            assert answer["sha256"] == hashlib.sha256(data).hexdigest()
            assert len(answer["attempts"]) == 1
            eventually(
                lambda: f"submission={abandoned['id']} storage freed" in stack.log.read_text()
            )
            assert stack.status(abandoned)["status"] == "expired"
            assert stack.call(abandoned, "POST", "/complete").status_code == 410
            if services:
                assert not stack.multipart_uploads(abandoned)
            else:
                assert not list((tmp_path / "data/store/parts").iterdir())


@pytest.mark.parametrize("change", [-1, 1])
def test_part_url_takes_only_its_exact_length(stack, name, change):
    receipt = stack.begin(bytes(1000), name)
    with pytest.raises(httpx.HTTPError):  # a refusal may also arrive as a broken connection
        httpx.put(stack.part_url(receipt), content=bytes(1000 + change)).raise_for_status()
    assert stack.call(receipt, "GET", "/parts").json()["stored"] == []


def test_no_archive_byte_passes_through_django(production, file, name):
    sizes = []
    with bad_wire(production.port, lambda block: sizes.append(len(block))) as server:
        code, answer = production.submit(file, name, "--wait", server=server)
    assert code == 0
    assert answer["summary"]["score"] == 80
    assert sum(sizes) < MIB  # the API's calls, one of which shows the file's ends


def test_bucket_gets_its_cors_rule_or_setup_says_why_not(production):
    if OTHER_SERVERS:
        assert "MinIO has none, and allows every origin" in production.run("setup").stderr
        return
    [rule] = production.bucket().get_bucket_cors(Bucket=production.bucket_name)["CORSRules"]
    assert rule["AllowedMethods"] == ["PUT"]


def test_no_server_means_exit_2_with_a_reason(tmp_path, file, name):
    code, answer = Stack(tmp_path).submit(file, name)  # which was never started
    assert code == 2
    assert "No answer from 127.0.0.1" in answer["error"]
