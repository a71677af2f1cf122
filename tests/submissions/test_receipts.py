"""What a receipt offers, and that each control does what it says."""

import re
from datetime import timedelta

import pytest
from django.core import mail
from django.test import Client
from django.utils import timezone

from leaderboard.models import Cohort, Release
from leaderboard.releases.installing import install_demo
from submissions import mails, sweep
from submissions.actions.by_submitter import MOST_CHANGES_A_DAY
from submissions.models import Event, Mail, Submission
from tests.support.portal import act, begin, board, create, submit
from tests.support.runs import archive
from validation.dolphinbench import DOLPHINBENCH

pytestmark = pytest.mark.usefixtures("release")
GOOD = archive((20, 18, 16), seed=2)
POOR = archive((5, 5, 5), seed=3)


def press(receipt, action, **fields):
    return Client().post(receipt.path, {"action": action, **fields}, follow=True)


def text_of(receipt):
    return Client().get(receipt.path).text


def listed(**query):
    return [memory for rows in board(**query).values() for memory, _ in rows]


def test_a_duplicate_offers_no_control_and_refuses_each():
    first = submit(GOOD, memory="First")
    other = submit(POOR, memory="Other")
    second = submit(GOOD, memory="Second", replaces=other.path)
    page = text_of(second)
    assert "Withdraw it" not in page
    assert "Save the changes" not in page
    assert "so it replaces nothing" in page
    for action in ("withdraw", "correct", "share"):
        assert press(second, action, memory="Renamed").status_code == 400
    assert second.call("delete").status_code == 409
    assert listed() == ["First", "Other"]
    assert first.status()["status"] == "accepted"


def test_each_visitor_who_tries_a_sample_gets_a_row(client):
    Release.objects.filter(name="v1").update(sha256="0" * 64)  # it has the demo's files
    install_demo(DOLPHINBENCH)
    sample = client.get("/samples/dolphinbench/demo-strong.zip").content
    on_demo = {"release": "demo"}
    first = submit(sample, on_demo, memory="First")
    submit(sample, on_demo, memory="Second")
    assert sorted(listed(release="demo")) == ["First", "Second"]
    press(first, "withdraw")
    assert listed(release="demo") == ["Second"]
    submit(POOR, on_demo)
    assert submit(POOR, on_demo).status()["duplicate"]


def test_replacing_goes_in_the_declared_direction_and_can_be_undone():
    good = submit(GOOD, memory="Good")
    poor = submit(POOR, memory="Poor")
    press(good, "correct", replaces=poor.path)
    assert listed() == ["Good"]
    assert re.search(r"It replaces <a [^>]+>Poor</a>", text_of(good))
    assert "“Good” has replaced it on the board" in text_of(poor)
    assert "See it on the board" not in text_of(poor)

    press(poor, "correct", replaces=good.path)
    assert listed() == ["Poor"]
    press(good, "unlink")
    assert listed() == ["Good", "Poor"]
    assert press(good, "unlink").status_code == 400


def test_withdrawing_a_replacement_announces_the_run_that_returns():
    old = submit(POOR, memory="Old")
    new = submit(GOOD, memory="New", replaces=old.path)
    assert "“Old”, which it replaces, returns to the board" in text_of(new)
    assert "“Old”, which it had replaced, is back on the board" in press(new, "withdraw").text
    assert "It is back on the board" in text_of(old)
    assert listed() == ["Old"]


def test_an_author_cannot_undo_a_maintainers_link(maintainer):
    first = submit(GOOD, memory="First")
    second = submit(POOR, memory="Second")
    act(maintainer, "link", first.result.pk, second.result.pk, model="leaderboard/result")
    assert "Unlink this run" not in text_of(first)
    assert press(first, "unlink").status_code == 400
    assert listed() == ["Second"]
    assert create(1000, {"replaces": first.path}).status_code == 400


def test_emptying_replaces_before_the_upload_ends_takes_it_back():
    receipt = begin(replaces=submit(GOOD).path)
    receipt.call("patch", body={"description": {"run_name": "Left alone"}})
    assert receipt.submission.replaces
    receipt.call("patch", body={"description": {"replaces": ""}})
    assert receipt.submission.replaces is None


def test_a_rejected_run_can_be_withdrawn_after_its_archive_has_gone():
    receipt = submit(b"not a run")
    Submission.objects.update(purged_at=timezone.now())
    assert receipt.call("delete").json()["status"] == "withdrawn"


def opened(receipt):
    """The description's fields, as a tab that is opened now would send them unchanged."""
    was = dict(re.findall(r'name="(was_\w+)" value="([^"]*)"', text_of(receipt)))
    return was | {name.removeprefix("was_"): value for name, value in was.items()}


def test_a_second_tab_keeps_what_the_first_saved():
    receipt = submit()
    tab = opened(receipt)
    press(receipt, "correct", **tab | {"method": "From the first"})
    press(receipt, "correct", **tab | {"run_name": "From the second"})
    assert (receipt.run.method, receipt.run.run_name) == ("From the first", "From the second")

    clash = press(receipt, "correct", **tab | {"method": "Another"})
    assert clash.status_code == 400
    assert "From the first" in clash.text
    assert "Another</textarea>" in clash.text
    assert receipt.run.method == "From the first"


def test_corrections_are_limited_and_leave_no_cohort_behind():
    receipt = submit(harness="Own 0")
    cohorts = Cohort.objects.count()
    press(receipt, "correct", harness="Another own")
    assert Cohort.objects.count() == cohorts
    Event.objects.bulk_create(
        Event(submission_id=receipt.id, text="Changed.") for _ in range(MOST_CHANGES_A_DAY)
    )
    refused = receipt.call("patch", body={"description": {"memory": "Again"}})
    assert (refused.status_code, refused.json()["code"]) == (429, "too_many_changes")
    assert receipt.call("delete").json()["status"] == "withdrawn"


def test_expiry_is_credited_to_the_portal_and_cancelling_to_the_submitter():
    abandoned = begin()
    Submission.objects.update(active_at=timezone.now() - timedelta(days=30))
    sweep.expire_uploads()
    cancelled = begin()
    cancelled.call("delete", "/parts")
    assert abandoned.submission.events.get().actor == Event.SYSTEM
    assert cancelled.submission.events.get().actor == ""
    assert "only the rest is sent" not in text_of(abandoned)


def test_a_receipt_can_be_saved_as_a_file(client):
    receipt = begin()
    saved = client.get(f"{receipt.path}receipt.txt")
    assert f"http://testserver{receipt.path}\n" in saved.text
    assert saved["Content-Disposition"].startswith("attachment")


def test_unsharing_ends_the_download_at_once(client):
    receipt = submit(fields={"file_name": "secret-project.zip"})
    press(receipt, "share")
    address = f"/results/{receipt.result.pk}/archive"
    assert b"".join(client.get(address).streaming_content) == receipt.data
    assert f'"evidence-{receipt.run.pk}.zip"' in client.get(address)["Content-Disposition"]
    press(receipt, "unshare")
    assert client.get(address).status_code == 404


@pytest.fixture
def sends_mail(settings):
    settings.SENDS_MAIL = True


@pytest.mark.usefixtures("sends_mail")
def test_a_lost_link_is_replaced_by_mail(client):
    receipt = begin(contact="Team@example.com")
    answers = [
        client.post("/receipts/", {"contact": address}, follow=True).text
        for address in ("team@example.com", "team@example.com", "nobody@example.com")
    ]
    assert all("a mail with new links is on its way" in answer for answer in answers)
    mails.send_due()
    [sent] = mail.outbox
    assert receipt.token not in sent.body
    ticket = re.search(r"/new-receipt/\S+", sent.body)[0]

    assert client.get(ticket).status_code == 200
    assert client.get(receipt.path).status_code == 200
    new_path = client.post(ticket)["Location"]
    assert client.post(ticket)["Location"] == new_path
    assert client.get(new_path).status_code == 200
    assert client.get(receipt.path).status_code == 404


@pytest.mark.usefixtures("sends_mail")
def test_a_mailed_ticket_ends_when_the_address_changes(client):
    receipt = begin(contact="old@example.com")
    client.post("/receipts/", {"contact": "old@example.com"})
    press(receipt, "correct", contact="new@example.com")
    ticket = re.search(r"/new-receipt/\S+", Mail.objects.get().body)[0]
    assert client.post(ticket).status_code == 404
    assert client.get(receipt.path).status_code == 200


def test_mails_to_one_person_arrive_in_order():
    submission = begin().submission
    common = {"submission": submission, "recipients": ["a@example.com"], "body": ""}
    later = timezone.now() + timedelta(minutes=1)
    Mail.objects.create(occasion="1", subject="Rejected", due_at=later, tries=1, **common)
    Mail.objects.create(occasion="2", subject="Accepted", **common)
    mails.send_due()
    assert mail.outbox == []
    Mail.objects.update(due_at=timezone.now())
    mails.send_due()
    assert [sent.subject for sent in mail.outbox] == ["Rejected", "Accepted"]
