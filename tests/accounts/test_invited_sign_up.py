"""Signing up or in with an invitation, and what the pages say of the mail that confirms it."""

import pytest
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.test import Client
from django.utils import timezone

from accounts.models import Team
from tests.accounts.people import is_signed_in, link_in, make_invitation, member, sign_in, sign_up


def addresses(team):
    return list(team.memberships.values_list("user__email", flat=True))


@pytest.mark.parametrize("is_open", [True, False])
def test_mistyped_address_neither_joins_nor_uses_the_invitation(
    team, founder, client, mails, settings, is_open
):
    settings.ACCOUNT_SIGNUP_ENABLED = is_open
    client.post(make_invitation(founder, team))
    sign_up(client, "nwe@example.com")
    assert addresses(team) == [founder.email]
    assert "nwe@example.com has signed up" in founder.client.get(f"/teams/{team.pk}/").text

    sign_up(client, "new@example.com")
    assert "This link does not work" in Client().post(link_in(mails[0])).text
    client.post(link_in(mails[1]))
    assert is_signed_in(client)
    assert addresses(team) == [founder.email, "new@example.com"]
    assert Team.objects.count() == 1
    assert not team.invitations.open().exists()


def test_confirming_in_another_browser_joins_the_team(team, founder, client, mails):
    client.post(make_invitation(founder, team))
    sign_up(client)
    Client().post(link_in(mails[0]))
    assert "new@example.com" in addresses(team)


@pytest.mark.parametrize(("is_open", "teams"), [(True, ["My team"]), (False, [])])
def test_invitation_revoked_before_confirming_lets_nobody_in(
    team, founder, client, mails, settings, is_open, teams
):
    settings.ACCOUNT_SIGNUP_ENABLED = is_open
    client.post(make_invitation(founder, team))
    sign_up(client)
    team.invitations.update(closed_at=timezone.now())
    client.post(link_in(mails[0]))
    own = Team.objects.filter(memberships__user__email="new@example.com")
    assert [each.name for each in own] == teams
    assert User.objects.filter(email="new@example.com").exists() == is_open


def test_signing_in_from_the_sign_up_page_joins_the_team(team, founder, client):
    known = member("known")
    client.post(make_invitation(founder, team))
    assert "You will join the team <strong>Acme" in client.get("/accounts/login/").text
    sign_in(client, known.email)
    assert known.email in addresses(team)


def test_member_who_signs_in_leaves_the_invitation_open(team, founder, client):
    client.post(make_invitation(founder, team))
    sign_in(client, founder.email)
    assert team.invitations.open().exists()


def test_page_does_not_speak_of_a_mail_that_was_not_sent(client, mails, monkeypatch):
    def refuse(message):
        raise ConnectionRefusedError

    with monkeypatch.context() as patch:
        patch.setattr(EmailMessage, "send", refuse)
        sign_up(client)
    page = sign_in(client, "new@example.com", follow=True).text
    assert mails == []
    assert "No new mail was sent" in page
    assert "Check your mail" not in page


def test_address_with_an_encoded_line_break_is_refused(client, mails):
    address = "=?utf-8?q?a=0Ab?=@example.com"
    assert "Enter a plain mail address" in sign_up(client, address).text
    reset_page = client.post("/accounts/password/reset/", {"email": address})
    assert "Enter a plain mail address" in reset_page.text
    assert not User.objects.exists()
