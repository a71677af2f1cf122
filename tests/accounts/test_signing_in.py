"""Signing up and in with a password, with mail off and on."""

from ipaddress import ip_network

import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.test import Client

from accounts.models import RateCounter, Team
from leaderboard.models import Site
from tests.accounts.people import (
    PASSWORD,
    is_signed_in,
    link_in,
    make_invitation,
    member,
    sign_in,
    sign_up,
)

pytestmark = pytest.mark.django_db
NEW_PASSWORD = "another-password-for-tests"


def ask_for_reset(address):
    return Client().post("/accounts/password/reset/", {"email": address}, follow=True)


def reset(client, link):
    form_page = client.get(link).url
    form = {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    return client.post(form_page, form, follow=True)


def admin_sign_in(client, username, password=PASSWORD):
    form = {"username": username, "password": password, "next": "/admin/"}
    return client.post("/admin/login/", form)


def test_without_mail_signing_up_signs_in_and_makes_a_team(client, mailoutbox):
    assert sign_up(client, "New@Example.com", team="Acme").url == "/runs/"
    assert is_signed_in(client)
    assert Team.objects.of(User.objects.get(username="new@example.com")).get().name == "Acme"
    assert mailoutbox == []


def test_unnamed_team_does_not_give_away_the_address(client):
    sign_up(client)
    assert Team.objects.get().name == "My team"


@pytest.mark.parametrize(
    "address", ["o'neill@example.com", "x" * 60 + "@" + "long." * 20 + "example.com"]
)
def test_address_that_is_no_username_works_too(client, address):
    sign_up(Client(), address)
    sign_in(client, address)
    assert is_signed_in(client)
    User.objects.get().full_clean()


def test_address_too_long_to_store_is_refused(client):
    assert "at most 254" in sign_up(client, "x" * 250 + "@example.com").text
    assert not User.objects.exists()


def test_signing_out_takes_a_post(founder):
    founder.client.get("/accounts/logout/")
    assert is_signed_in(founder.client)
    founder.client.post("/accounts/logout/")
    assert not is_signed_in(founder.client)


def test_signing_in_leads_to_no_other_site(founder, client):
    form = {"login": founder.email, "password": PASSWORD, "next": "https://example.com/"}
    assert client.post("/accounts/login/", form).url == "/runs/"


def test_changing_the_password_signs_out_other_browsers(founder, client):
    sign_in(client, founder.email)
    form = {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    assert client.post("/accounts/password/change/", form).url == "/accounts/"
    assert is_signed_in(client)
    assert not is_signed_in(founder.client)


def test_pages_offer_only_what_can_happen(founder, client, settings):
    settings.ACCOUNT_SIGNUP_ENABLED = False
    page = client.get("/accounts/login/").text
    assert "ask a maintainer to set a new one" in page
    assert "/accounts/signup/" not in page
    page += founder.client.get("/accounts/").text
    page += founder.client.get("/accounts/password/change/").text
    assert "/reset/" not in page
    assert "GitHub" not in page


def test_closed_site_takes_no_sign_up(client, settings):
    settings.ACCOUNT_SIGNUP_ENABLED = False
    assert "Sign-up is closed" in sign_up(client).text
    assert not User.objects.exists()


def test_taken_address_is_refused(founder, client):
    assert "has this address already" in sign_up(client, founder.email.upper()).text
    assert not is_signed_in(client)


def test_double_click_makes_one_account(monkeypatch):
    hash_password = User.set_password

    def click_again_meanwhile(user, password):
        monkeypatch.undo()
        sign_up(Client())
        hash_password(user, password)

    monkeypatch.setattr(User, "set_password", click_again_meanwhile)
    sign_up(Client())
    assert User.objects.count() == 1


def test_with_mail_the_address_is_confirmed_first(client, mails):
    Site.objects.create(name="R&D <Board>")
    assert sign_up(client).url == "/accounts/confirm-email/"
    assert not is_signed_in(client)
    assert mails[0].subject == "[R&D <Board>] Confirm your address"
    assert "at R&D <Board>." in mails[0].body
    link = link_in(mails[0])
    assert "Confirm <strong>new@example.com" in client.get(link).text
    assert client.post(link).url == "/runs/"
    assert is_signed_in(client)
    assert "It was used already" in client.post(link).text


def test_confirming_in_another_browser_signs_nobody_in(client, mails):
    sign_up(Client())
    client.post(link_in(mails[0]))
    assert not is_signed_in(client)
    sign_in(client, "new@example.com")
    assert is_signed_in(client)


def test_with_mail_a_taken_address_is_told_only_to_its_owner(founder, client, mails):
    assert sign_up(client, founder.email).url == "/accounts/confirm-email/"
    assert "account already" in mails[0].subject
    assert User.objects.count() == 1


def test_account_from_before_mail_confirms_at_its_next_sign_in(client, mails):
    user = member("early", verified=False)
    sign_in(client, user.email)
    client.post(link_in(mails[0]))
    assert is_signed_in(client)


def test_reset_link_works_once(founder, client, mails):
    assert "Check your mail" in ask_for_reset(founder.email).text
    assert "Your password is changed" in reset(client, link_in(mails[0])).text
    assert "It was used already" in Client().get(link_in(mails[0])).text
    sign_in(client, founder.email, NEW_PASSWORD)
    assert is_signed_in(client)


def test_links_in_mail_lead_to_the_public_address(founder, client, mails, settings):
    settings.PUBLIC_URL = "https://board.example.com"
    client.post("/accounts/password/reset/", {"email": founder.email}, HTTP_HOST="localhost:1")
    assert "\nhttps://board.example.com/accounts/password/reset/key/" in mails[0].body


@pytest.mark.parametrize("holder", ["user", "staff", "invited"])
def test_unconfirmed_address_gets_no_reset_link(team, founder, client, mails, holder):
    if holder == "user":
        member("shared", verified=False)
    elif holder == "staff":
        User.objects.create_superuser("boss", "shared@example.com", PASSWORD)
    else:
        client.post(make_invitation(founder, team))
        sign_up(client, "shared@example.com")
    ask_for_reset("shared@example.com")
    assert "No account has confirmed" in mails[-1].subject
    assert "http" not in mails[-1].body


def test_strangers_unfinished_sign_up_does_not_keep_an_address(client, mails):
    stranger = Client()
    sign_up(stranger, "owner@example.com")
    ask_for_reset("owner@example.com")
    reset(client, link_in(mails[1]))
    client.post(link_in(mails[0]))
    sign_in(client, "owner@example.com", NEW_PASSWORD)
    assert is_signed_in(client)
    sign_in(stranger, "owner@example.com")
    assert not is_signed_in(stranger)


def test_mail_server_that_is_down_is_named(client, mails, monkeypatch):
    def refuse(message):
        raise ConnectionRefusedError

    monkeypatch.setattr(EmailMessage, "send", refuse)
    page = sign_up(client)
    assert page.status_code == 503
    assert "The mail was not sent" in page.text


@pytest.mark.parametrize("has_mail", [False, True])
@pytest.mark.parametrize("address", ["", "shared@example.com"])
def test_staff_sign_in_by_username_and_use_teams(request, client, address, has_mail):
    if has_mail:
        request.getfixturevalue("mails")
    User.objects.create_superuser("other", address, PASSWORD)
    staff = User.objects.create_superuser("boss", address, PASSWORD)
    assert admin_sign_in(client, "boss").url == "/admin/"
    page = client.post("/teams/new/", {"name": "Ours"}, follow=True)
    assert "<span>boss<small>" in page.text
    assert Team.objects.of(staff).exists()


@pytest.mark.parametrize("address", ["boss@example.com", "Boss@Example.com"])
def test_signing_up_with_a_maintainers_address_gives_nothing_of_theirs(client, address):
    staff = User.objects.create_superuser("boss", address, NEW_PASSWORD)
    sign_up(client, address)
    sign_in(client, address)
    assert client.get("/admin/").status_code == 302
    assert not EmailAddress.objects.filter(user=staff).exists()
    assert admin_sign_in(Client(), "boss", NEW_PASSWORD).url == "/admin/"


def test_maintainer_who_confirms_their_address_can_reset_by_it(client, mails):
    User.objects.create_superuser("boss", "boss@example.com", PASSWORD)
    sign_in(client, "boss@example.com")
    client.post(link_in(mails[0]))
    ask_for_reset("boss@example.com")
    reset(Client(), link_in(mails[1]))
    assert admin_sign_in(Client(), "boss", NEW_PASSWORD).url == "/admin/"


def test_account_that_is_not_staff_cannot_sign_in_to_the_admin(founder, client):
    assert admin_sign_in(client, founder.email).status_code == 200
    assert not is_signed_in(client)


def test_wrong_passwords_for_one_account_are_limited_in_the_database(founder, client):
    for number in range(5):
        sender = {"REMOTE_ADDR": f"192.0.2.{number}", "HTTP_HOST": f"localhost:{number + 1}"}
        sign_in(client, founder.email, "a guess", **sender)
    assert "Too many wrong passwords" in sign_in(client, founder.email).text
    RateCounter.objects.all().delete()
    sign_in(client, founder.email)
    assert is_signed_in(client)


def test_wrong_passwords_from_one_address_are_limited_and_leave_the_admin_open(founder, client):
    User.objects.create_superuser("boss", "", PASSWORD)
    for number in range(20):
        forged = {"X-Forwarded-For": f"192.0.2.{number}"}
        sign_in(client, f"guess{number}@example.com", headers=forged)
    assert "Too many wrong passwords" in sign_in(client, founder.email).text
    assert admin_sign_in(Client(), "boss").url == "/admin/"
    assert sign_in(client, founder.email, REMOTE_ADDR="192.0.2.1").url == "/runs/"


def test_sign_ups_are_limited_by_the_address_behind_a_trusted_proxy(settings):
    settings.TRUSTED_PROXIES = [ip_network("127.0.0.1")]
    first = {"X-Forwarded-For": "192.0.2.1"}
    for number in range(20):
        sign_up(Client(headers=first), f"user{number}@example.com")
    refused = sign_up(Client(headers=first))
    assert refused.status_code == 429
    assert "Too many tries" in refused.text
    assert sign_up(Client(headers={"X-Forwarded-For": "192.0.2.2"})).url == "/runs/"
