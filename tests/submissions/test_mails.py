"""No address or mail stops the sweep from sending the others."""

from smtplib import SMTPRecipientsRefused

import pytest
from django.core.mail import EmailMessage
from django.core.mail.message import sanitize_address

from accounts.models import Team
from accounts.teams import remove_member
from leaderboard.models import Dispute, Run
from submissions import mails
from submissions.actions import by_maintainer
from submissions.editing import Actor
from submissions.models import Mail
from submissions.validation_worker import work_off_queue
from tests.accounts.people import member
from tests.support.portal import begin, create

pytestmark = pytest.mark.usefixtures("release")
ENCODED_BREAK = "=?utf-8?q?a=0Ab?=@example.com"


@pytest.fixture
def delivered(monkeypatch):
    """Checks addresses as Django's SMTP back end does, for a server that knows no `gone@`."""
    addresses = []

    def send(message):
        recipients = [sanitize_address(address, "utf-8") for address in message.to]
        if recipients == ["gone@example.com"]:
            raise SMTPRecipientsRefused({})
        addresses.extend(recipients)

    monkeypatch.setattr(EmailMessage, "send", send)
    return addresses


def store(*recipient_lists):
    submission = begin().submission
    for number, recipients in enumerate(recipient_lists):
        submission.mails.create(occasion=number, recipients=recipients, subject="News", body="")


def test_a_contact_with_an_encoded_line_break_is_refused():
    refused = create(10, {"contact": ENCODED_BREAK})
    assert refused.status_code == 400
    assert "Enter a plain mail address" in refused.json()["detail"]
    correction = {"description": {"contact": ENCODED_BREAK}}
    assert begin().call("patch", body=correction).status_code == 400


@pytest.mark.parametrize("bad", [ENCODED_BREAK, "a@b@example.com", "gone@example.com"])
def test_a_bad_mail_and_those_queued_behind_it_stop_no_other(delivered, bad):
    store(*[[bad]] * 25, ["good@example.com"])
    mails.send_due()
    mails.send_due()
    assert delivered == ["good@example.com"]


def test_a_refused_mail_does_not_end_the_round(delivered):
    store(["gone@example.com"], ["a@b@example.com"], [ENCODED_BREAK, "good@example.com"])
    mails.send_due()
    assert delivered == ["good@example.com"]


def test_a_server_that_is_down_is_tried_once_in_a_round(monkeypatch):
    def refuse(message):
        raise ConnectionRefusedError

    monkeypatch.setattr(EmailMessage, "send", refuse)
    store(["first@example.com"], ["second@example.com"])
    mails.send_due()
    assert [mail.tries for mail in Mail.objects.order_by("pk")] == [1, 0]


def test_a_member_who_never_confirmed_gets_none_of_the_teams_mail(settings):
    settings.SENDS_MAIL = True
    team = Team.objects.create(name="Acme")
    member("real", team)
    mistyped = member("mistyped", team, verified=False)
    mistyped.last_login = None
    mistyped.save()
    receipt = begin()
    Run.objects.filter(pk=receipt.run.pk).update(team=team)
    mails.tell_of_report(receipt.submission, Dispute(pk=1))
    assert [mail.recipients for mail in Mail.objects.all()] == [["real@example.com"]]


@pytest.mark.usefixtures("recall")
def test_a_removed_member_is_mailed_no_score(acme, settings):
    settings.SENDS_MAIL = True
    member("other", acme.team)
    receipt = acme.send(contact=acme.user.email)
    assert Mail.objects.count() == 1
    remove_member(acme.team, acme.user)
    Run.objects.update(field_map={"verdict": "none"})
    by_maintainer.rerun(receipt.submission, Actor("maintainer", "A test"))
    work_off_queue()
    assert receipt.submission.status == "rejected"
    assert Mail.objects.count() == 1
