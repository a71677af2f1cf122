"""What happens to an archive between Complete and its verdict, on real stores."""

import hashlib
import re

import httpx
import pytest

from submissions.client.portal import Portal, Refused
from submissions.client.upload import MOST_REFUSALS, Upload
from tests.support.runs import large_archive, own_archive
from tests.support.services import eventually
from validation.limits import MIB

PART = 5 * MIB
REQUEST = {"benchmark": "dolphinbench", "release": "demo", "run": ""}
JOIN_TWICE = """
from concurrent.futures import ThreadPoolExecutor
from submissions.models import Submission
from submissions.queue import attempts
from submissions.uploads.stores import part_store
submission = Submission.objects.get(pk="{id}")
with ThreadPoolExecutor(2) as pool:
    list(pool.map(part_store().join, [submission] * 2))
part_store().join(submission)
Submission.objects.filter(pk="{id}").update(upload="stored")
attempts.queue(submission)
"""


@pytest.fixture
def data(name):
    """Three parts."""
    return large_archive(name, 11)


@pytest.fixture
def upload(stack, data, name, tmp_path, monkeypatch):
    """The command's client, in this process. `upload.puts` lists the parts that it sends."""
    monkeypatch.setenv("MEMBOARD_CACHE_DIR", str(tmp_path))
    (tmp_path / "run.zip").write_bytes(data)
    portal = Portal(stack.url, 60, print)
    with portal.http, (tmp_path / "run.zip").open("rb") as file:
        description = {"memory": name, "harness": "Hermes"}
        upload = Upload(portal, file, {**REQUEST, "description": description})
        upload.begin()
        upload.portal = portal
        upload.puts = []

        def note(request):
            if request.method == "PUT":
                upload.puts.append(
                    int(re.search(r"(partNumber=|\w{16}-)(\d)", str(request.url))[2])
                )

        portal.http.event_hooks["request"].append(note)
        upload.receipt |= {"memory": name, "sha256": hashlib.sha256(data).hexdigest()}
        yield upload


def test_damage_that_the_store_let_through_costs_one_part_again(stack, upload, data):
    """As from a client that sends no Content-MD5, or a disk that changes a bit."""
    receipt = upload.receipt
    right = data[PART : 2 * PART]
    url = stack.part_url(receipt, 2, hashlib.sha256(right).hexdigest())
    if stack.services:
        httpx.put(url, content=right[::-1]).raise_for_status()
    else:
        (stack.folder / "data/store/parts" / receipt["id"] / "2").write_bytes(right[::-1])
    upload.send(lambda share: None)
    upload.puts.clear()
    status = upload.wait(lambda status: None)
    assert upload.puts == [2]
    assert status["attempts"][0]["cause"] == "1 part of the file arrived damaged."
    assert stack.assert_accepted_once(receipt) == ["failed", "accepted"]


def test_command_gives_up_on_a_store_that_always_refuses(production, upload, monkeypatch):
    def spoil_signature(request):
        if request.method == "PUT":
            request.url = request.url.copy_set_param("X-Amz-Signature", "0" * 64)

    upload.portal.http.event_hooks["request"].append(spoil_signature)
    monkeypatch.setattr("submissions.client.portal.LONGEST_PAUSE", 0.01)
    with pytest.raises(Refused, match=f"answered 403 to part \\d. It did so {MOST_REFUSALS} times"):
        upload.send(lambda share: None)


def test_finished_upload_outlasts_a_store_that_drops_multipart_uploads(production, upload):
    with production.workers[0].stopped():
        upload.send(lambda share: None)  # the worker still counts as alive, so the sweep joins it
        eventually(lambda: not production.multipart_uploads(upload.receipt))
        with production.sweep.stopped():
            eventually(lambda: production.http.get("/readyz").json()["worker"] == "down")
            later = production.upload(own_archive("Joined"), "Joined at Complete")
            eventually(lambda: not production.multipart_uploads(later), seconds=10)
    assert production.assert_accepted_once(upload.receipt) == ["accepted"]
    assert production.assert_accepted_once(later) == ["accepted"]


def test_two_workers_finishing_one_archive(stack, upload, data):
    receipt = upload.receipt
    for number, start in enumerate(range(0, len(data), PART), 1):
        url = stack.part_url(receipt, number)
        httpx.put(url, content=data[start : start + PART]).raise_for_status()
    done = stack.run("manage", "shell", "-c", JOIN_TWICE.format(**receipt))
    assert done.returncode == 0, done.stderr
    assert stack.assert_accepted_once(receipt) == ["accepted"]


def test_public_evidence_is_downloaded_from_the_store(production, upload, data):
    upload.send(lambda share: None)
    evidence = f"/results/{production.settled(upload.receipt)['result_id']}/archive"
    assert production.http.get(evidence).status_code == 404
    with httpx.Client() as holder:
        page = upload.receipt["receipt_url"]
        holder.get(page)
        holder.post(
            page, data={"action": "share", "csrfmiddlewaretoken": holder.cookies["csrftoken"]}
        )
    download = production.http.get(evidence, follow_redirects=True)
    assert str(download.url).startswith(production.services.s3_url)
    assert download.content == data
    assert download.headers["Content-Disposition"].startswith("attachment")
    assert httpx.get(download.url.copy_with(query=None)).status_code == 403
