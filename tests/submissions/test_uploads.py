"""The upload protocol, and what is refused before any byte is sent."""

import base64
import hashlib
import ipaddress
import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from submissions import sweep
from submissions.models import Submission
from submissions.queue import attempts
from submissions.queue.attempts import Failure
from submissions.uploads import budget, recovery
from submissions.uploads.stores.folder import FolderStore
from submissions.validation_worker import work_off_queue
from tests.support.portal import begin, board, create, submit, upload
from tests.support.runs import archive
from validation.limits import GIB

pytestmark = pytest.mark.usefixtures("release")


def test_parts_in_any_order_and_complete_repeated(settings):
    settings.PART_BYTES = 2000
    receipt = begin().send(3, 1, 1)
    assert receipt.call("get", "/parts").json()["stored"] == [1, 3]
    assert receipt.call("post", "/complete").json()["code"] == "parts_missing"
    receipt.send(2)
    assert [receipt.call("post", "/complete").json()["queue_position"] for _ in range(2)] == [1, 1]
    work_off_queue()
    status = receipt.call("post", "/complete").json()
    assert [attempt["status"] for attempt in status["attempts"]] == ["accepted"]
    assert status["sha256"] == hashlib.sha256(receipt.data).hexdigest()


def test_a_parts_hash_cannot_change():
    receipt = begin().send()
    answer = receipt.call("post", "/parts", {"parts": [{"number": 1, "sha256": "0" * 64}]})
    assert answer.status_code == 409
    assert answer.json()["code"] == "file_changed"


def test_signed_url_cannot_be_altered_or_used_after_complete(client):
    receipt = begin().send()
    url = receipt.url_for(1)
    assert client.put(url.replace("-1:", "-2:"), receipt.data).status_code == 403
    receipt.call("post", "/complete")
    assert client.put(url, bytes(len(receipt.data))).status_code == 409


def test_huge_file_gets_larger_parts(settings):
    settings.PART_BYTES = 1000
    assert Submission.objects.get(pk=create(GIB).json()["id"]).part_count == 10_000


@pytest.mark.parametrize(
    ("request_fields", "code", "words"),
    [
        ({"size": 9 * GIB}, "limit_archive", "the limit is 8 GiB"),
        ({"size": 0}, "file_empty", "empty"),
        ({"size": -1}, "request_malformed", "size"),
        ({"release": "40107f29"}, "release_not_installed", "Installed: v1."),
        ({"benchmark": "chess"}, "benchmark_unknown", "dolphinbench"),
        ({"description": {"memory": " "}}, "field_invalid", "Memory system"),
        ({"description": {"memory": "a\x1b[31m"}}, "field_invalid", "control characters"),
        ({"description": {"link": "javascript:alert(1)"}}, "field_invalid", "Link"),
        ({"description": {"link": "ftp://example.com/a"}}, "field_invalid", "http or https"),
        (
            {"description": {"contact": "a@example.com\nBcc: b@example.com"}},
            "field_invalid",
            "Contact",
        ),
        (
            {"description": {"link": "https://example.com/\ud800"}},
            "field_invalid",
            "control characters",
        ),
        (
            {"description": {"replaces": "/receipts/abc/def/"}},
            "field_invalid",
            "No receipt has this link",
        ),
        ({"description": {"model": "mine"}}, "field_unknown", '"model"'),
        (
            dict.fromkeys(("head", "tail"), base64.b64encode(b"Rar!\x1a\x07" + bytes(94)).decode()),
            "not_a_zip",
            "RAR",
        ),
    ],
)
def test_refused_before_any_byte(request_fields, code, words):
    answer = create(**{"size": 100, **request_fields})
    assert answer.status_code // 100 == 4
    assert answer.json()["code"] == code
    assert words in answer.json()["detail"]
    assert not Submission.objects.exists()


def test_quota_spares_other_addresses_and_our_own_failures(settings):
    settings.UPLOADS_PER_DAY = 2
    settings.RETRIES = 0
    upload()
    begin()
    assert "limit of 2 uploads a day" in create(1).json()["detail"]
    assert create(1, meta={"REMOTE_ADDR": "127.0.0.2"}).status_code == 201
    attempts.fail(attempts.claim("worker"), Failure("Ours."))
    assert [create(1).status_code for _ in range(2)] == [201, 429]
    Submission.objects.update(created_at=timezone.now() - timedelta(hours=25))
    assert create(1).status_code == 201
    sweep.forget()
    assert Submission.objects.exclude(address="").count() == 1


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        ([], "203.0.113.9", "127.0.0.1"),
        (["127.0.0.1"], "198.51.100.1, 203.0.113.9", "203.0.113.9"),
        (["127.0.0.1", "192.0.2.0/24"], "198.51.100.1, 203.0.113.9, 192.0.2.7", "203.0.113.9"),
        (["192.0.2.0/24"], "203.0.113.9", "127.0.0.1"),
        (["127.0.0.1"], "203.0.113.9, nonsense", "127.0.0.1"),
        (["127.0.0.1"], "2001:db8::5:6", "2001:db8::/64"),
    ],
)
def test_forwarded_address_counts_only_from_a_trusted_proxy(settings, proxies, forwarded, address):
    settings.TRUSTED_PROXIES = list(map(ipaddress.ip_network, proxies))
    create(1, meta={"HTTP_X_FORWARDED_FOR": forwarded})
    assert Submission.objects.get().address == address


def test_storage_budget_is_freed_by_cancelling(settings):
    settings.STORAGE_BYTES = len(archive()) + 10
    receipt = begin().send()
    assert create(11).status_code == 507
    assert "about 0 bytes left" in create(11).json()["detail"]  # The figure is rounded down.
    assert create(10).status_code == 201
    assert receipt.call("delete", "/parts").json()["status"] == "expired"
    assert create(11).status_code == 201


def test_retention_frees_only_archives_that_back_no_row(settings):
    accepted = submit()
    duplicate = submit()
    rejected = submit(b"not a zip")
    withdrawn = submit(archive(seed=2))
    failed = upload(archive(seed=3))
    settings.RETRIES = 0
    attempts.fail(attempts.claim("worker"), Failure("Ours."))
    withdrawn.call("delete")
    receipts = (accepted, duplicate, rejected, withdrawn, failed)
    for days, kept in ((29, [True] * 5), (31, [True, False, False, False, True])):
        Submission.objects.update(active_at=timezone.now() - timedelta(days=days))
        sweep.purge_archives()
        sweep.free_storage()
        assert [receipt.submission.has_archive for receipt in receipts] == kept
    folder = settings.DATA_DIR / "store/archives"
    assert (folder / accepted.id).exists()
    for receipt in (duplicate, rejected, withdrawn):
        assert not (folder / receipt.id).exists()
    assert not attempts.queue(rejected.submission)
    assert rejected.status()["problems"][0]["code"] == "not_a_zip"
    assert list(board().values()) == [[("Recall", 1)]]


def test_one_address_may_leave_only_so_much_unfinished(monkeypatch):
    monkeypatch.setattr(FolderStore, "has_room", lambda store, size: True)
    assert [create(8 * GIB).status_code for _ in range(4)] == [201, 201, 201, 429]
    Submission.objects.update(created_at=timezone.now() - timedelta(days=8))
    sweep.expire_uploads()
    assert create(8 * GIB).status_code == 201


def test_cancelled_uploads_spend_no_quota_but_are_limited_too(settings):
    settings.UPLOADS_PER_DAY = 1
    for _ in range(5):
        begin(b"cancelled").call("delete", "/parts")
    assert "limit of 5 uploads begun in a day" in create(1).json()["detail"]


def test_budget_follows_the_bytes_that_have_arrived(settings, client):
    settings.STORAGE_BYTES = 1000
    settings.PART_BYTES = 500
    first, second = (begin(bytes(1000)) for _ in range(2))
    second.url_for(1)
    budget.measure_uploads()
    assert client.get("/readyz").json()["storage_left_bytes"] == 1000
    first.send(1)
    assert second.call("post", "/parts", {"parts": [{"number": 1}]}).status_code == 507
    assert client.get("/readyz").json()["storage"] == "ok"
    first.send(2)
    Submission.objects.update(stored_bytes=0)  # as on S3, whose parts the portal does not see
    budget.measure_uploads()
    assert client.get("/readyz").json()["storage"] == "full"


def test_damaged_part_is_refused_as_it_arrives(client):
    receipt = begin()
    assert client.put(receipt.url_for(1), receipt.data[::-1]).status_code == 400
    assert receipt.call("get", "/parts").json()["stored"] == []


def test_upload_that_keeps_arriving_damaged_ends_without_a_verdict(settings, monkeypatch):
    monkeypatch.setattr(recovery, "MOST_REOPENINGS", 1)
    settings.SENDS_MAIL = True
    receipt = begin(contact="team@example.com")
    for expected in ("uploading", "expired"):
        receipt.send().call("post", "/complete")
        (settings.DATA_DIR / "store/parts" / receipt.id / "1").write_bytes(receipt.data[::-1])
        work_off_queue()
        assert receipt.status()["status"] == expected
        assert "1 part of the file arrived damaged." in receipt.status()["message"]
    assert receipt.status()["problems"] == []
    assert "arrived damaged" in receipt.submission.mails.first().body


def test_finished_upload_that_the_store_has_lost_is_asked_for_again(settings):
    settings.RETRY_SECONDS = 0
    receipt = upload()
    shutil.rmtree(settings.DATA_DIR / "store/parts" / receipt.id)
    work_off_queue()
    assert receipt.status()["status"] == "uploading"
    receipt.send().call("post", "/complete")
    work_off_queue()
    assert receipt.status()["status"] == "accepted"
