"""What maintainers can do."""

import re

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User

from leaderboard.imports.shipped import load_reference
from leaderboard.models import Term
from submissions.models import Attempt
from submissions.queue import attempts
from submissions.queue.attempts import Failure
from submissions.validation_worker import work_off_queue
from tests.support.portal import act, board, publish, submit, upload
from tests.support.runs import archive
from validation.limits import Limits

pytestmark = pytest.mark.usefixtures("release")
LIST = "/admin/submissions/submission/"
REFERENCE = "Hermes with GPT 5.6 Luna, high effort"


def listed(client, **query):
    return {submission.pk for submission in client.get(LIST, query).context["cl"].result_list}


def test_review_queues_show_what_needs_a_person_and_can_be_rerun_whole(maintainer):
    provisional = submit()
    apart = submit(archive(seed=2), harness="Mine")
    failed = upload(archive(seed=3))
    attempts.fail(attempts.claim("worker"), Failure("Ours.", hit_limit=True))
    Attempt.objects.filter(submission=apart.id).update(validator="older")
    queues = {
        name: listed(maintainer, needs=name)
        for name in ("failed", "provisional", "apart", "outdated", "held")
    }
    assert queues == {
        "failed": {failed.id},
        "provisional": {provisional.id},
        "apart": {apart.id},
        "outdated": {apart.id},
        "held": set(),
    }
    assert maintainer.get("/admin/").text.count("Re-run all 1") == 2
    for queue, member in (("failed", failed), ("outdated", apart)):
        form = {"action": "rerun", "index": 0, "select_across": 1, "_selected_action": member.id}
        maintainer.post(f"{LIST}?needs={queue}", form)
    assert listed(maintainer, state="queued") == {failed.id, apart.id}
    assert listed(maintainer, q="Mine") == {apart.id}
    logged = LogEntry.objects.get(object_id=failed.id).change_message
    assert "Its last attempt failed. Ours." in logged


def test_rerun_shows_what_changed(maintainer, settings):
    settings.LIMITS = Limits(nesting=4)
    receipt = submit()
    settings.LIMITS = Limits()
    act(maintainer, "rerun", receipt.id, reason="The limit was too low")
    work_off_queue()
    assert "rejected became accepted; problem limit_nesting is gone" in maintainer.get(LIST).text
    page = maintainer.get(f"{LIST}{receipt.id}/change/").text
    assert "The limit was too low" in page
    assert "send_email" in page
    assert "You are a synthetic demo agent." in page


def test_action_does_nothing_without_a_reason(maintainer):
    receipt = submit()
    assert "This field is required" in act(maintainer, "remove", receipt.id, reason="").text
    assert receipt.status()["status"] == "accepted"


def test_corrected_harness_is_settled(maintainer):
    receipt = submit(harness="Hermes (our fork)")
    act(maintainer, "confirm_harness", receipt.id, harness="Hermes")
    act(maintainer, "confirm_harness", receipt.id)
    receipt.call("patch", body={"description": {"harness": "Claude Code"}})
    assert board(confirmed="yes") == {REFERENCE: [("Recall", 1)]}
    assert receipt.run.declared_harness == "Hermes (our fork)"


def test_making_a_harness_known_ranks_all_its_runs(maintainer):
    first = submit(harness="OpenClaw 1.2")
    submit(archive((9, 9, 9)), harness="openclaw", memory="Other")
    act(maintainer, "confirm_harness", first.id, make_known="on")
    assert board() == {"OpenClaw with GPT 5.6 Luna, high effort": [("Recall", 1), ("Other", 2)]}


def test_alias_and_merge_join_cohorts_for_good(maintainer, release):
    publish(
        release,
        {"memory": "Mem0", "passes": 50},
        {"memory": "Zep", "passes": 9, "model": "minimax-m3"},
    )
    submit(archive(model="prod-luna-eastus"))
    luna, minimax = (Term.objects.get(name=name) for name in ("gpt-5.6-luna", "minimax-m3"))
    form = {
        "vocabulary": "model",
        "name": luna.name,
        "label": luna.label,
        "reason": "An Azure deployment",
    }
    path = f"/admin/leaderboard/term/{luna.pk}/change/"
    refusal = maintainer.post(path, {**form, "spellings": "MiniMax M3"})
    assert "already means MiniMax M3" in refusal.text
    maintainer.post(path, {**form, "spellings": "prod-luna-eastus"})
    assert board()[REFERENCE] == [("Mem0", 1), ("Recall", 2)]
    act(maintainer, "merge_terms", minimax.pk, model="leaderboard/term", keep=luna.pk)
    load_reference(release.spec)
    merged = {REFERENCE: [("Mem0", 1), ("Recall", 2), ("Zep", 3)]}
    assert board() == merged
    assert board(model="minimax-m3") == merged
    assert LogEntry.objects.filter(change_message__contains="An Azure deployment").count() == 1


def test_removal_tells_why_outlasts_a_new_upload_and_can_be_undone(maintainer):
    receipt = submit()
    act(maintainer, "remove", receipt.id, reason="The tests were in its memory")
    assert "The tests were in its memory" in receipt.status()["message"]
    assert receipt.call("delete").status_code == 409
    assert submit().status()["result_id"] is None
    assert board() == {}
    act(maintainer, "restore", receipt.id)
    assert board() == {REFERENCE: [("Recall", 1)]}
    assert [event.actor for event in receipt.submission.events.all()] == ["maintainer"] * 2


def test_verified_mark_ends_when_the_description_changes(maintainer):
    receipt = submit()
    act(maintainer, "verify", receipt.id)
    receipt.call("patch", body={"description": {"contact": "new@example.com"}})
    assert receipt.result.trust == "verified"
    assert receipt.result.is_provisional is False
    receipt.call("patch", body={"description": {"memory": "Something else"}})
    assert receipt.result.trust == "validated"


def test_held_run_is_public_only_after_review(maintainer, settings):
    settings.HOLD_FOR_REVIEW = True
    receipt = submit()
    assert receipt.status()["visibility"] == "held"
    assert '"field-status">held<' in maintainer.get(LIST).text
    assert board() == {}
    act(maintainer, "remove", receipt.id)
    act(maintainer, "restore", receipt.id)
    assert board() == {}
    act(maintainer, "publish", receipt.id)
    act(maintainer, "rerun", receipt.id)
    work_off_queue()
    assert board() == {REFERENCE: [("Recall", 1)]}


def test_replaced_receipt_ends_the_old_link(maintainer, client):
    receipt = submit()
    page = act(maintainer, "reissue", receipt.id).text
    path = re.search(r'href="http://testserver(/receipts/[^"]+)"', page)[1]
    assert client.get(path).status_code == 200
    assert client.get(receipt.path).status_code == 404


def test_download_link_is_short_lived(maintainer, client, monkeypatch):
    receipt = submit()
    page = act(maintainer, "download", receipt.id).text
    path = re.search(r'href="http://testserver(/signed/[^"]+)"', page)[1]
    assert client.get(path).getvalue() == receipt.data
    monkeypatch.setattr("submissions.uploads.views.DOWNLOAD_SECONDS", -1)
    assert client.get(path).status_code == 404


def test_sign_in_is_rate_limited(client):
    User.objects.create_superuser("maintainer", password="the right password")
    for _ in range(5):
        client.post("/admin/login/", {"username": "maintainer", "password": "a guess"})
    right = {"username": "maintainer", "password": "the right password"}
    assert client.post("/admin/login/", right).status_code == 429
