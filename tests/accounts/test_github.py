"""Signing in with GitHub, against a stand-in on loopback."""

import os
import runpy
import sys
from unittest import mock

import httpx
import pytest
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialToken
from django.contrib.auth.models import User
from django.test import Client

from accounts.models import Team
from memboard import environment
from tests.accounts.people import is_signed_in, make_invitation, member
from tests.support.github import stand_in
from tests.support.services import ROOT
from validation.limits import SettingError

APP = {"MEMBOARD_GITHUB_CLIENT_ID": "id", "MEMBOARD_GITHUB_CLIENT_SECRET": "hunter2"}
BROWSER = httpx.Client(trust_env=False)


@pytest.fixture(scope="session")
def server():
    """One for all tests, since allauth reads the address once, as its provider is imported."""
    with stand_in() as running:
        yield running


@pytest.fixture
def github(db, server, settings):
    with mock.patch.dict(os.environ, server.environment()):
        chosen = runpy.run_path(str(ROOT / "memboard/account_settings.py"))
    settings.GITHUB_URL = chosen["GITHUB_URL"]
    settings.SOCIALACCOUNT_PROVIDERS = chosen["SOCIALACCOUNT_PROVIDERS"]
    from allauth.socialaccount.providers import registry
    from allauth.socialaccount.providers.github.provider import GitHubProvider

    server.sign_in("octo", {"octo@example.com": True})
    with mock.patch.dict(registry.provider_map, github=GitHubProvider):
        yield server


def way_back(client, github, **form):
    authorize = client.post("/accounts/github/login/", form).url
    assert authorize.startswith(github.url)
    return BROWSER.get(authorize).headers["Location"]


def continue_with(client, github, **form):
    return client.get(way_back(client, github, **form))


def test_first_visit_makes_an_account_and_a_team(client, github, mails):
    assert "Continue with GitHub" in client.get("/accounts/login/").text
    assert continue_with(client, github).url == "/runs/"
    assert is_signed_in(client)
    assert Team.objects.of(User.objects.get(email="octo@example.com")).get().name == "octo"
    assert mails == []
    assert not SocialToken.objects.exists()


def test_account_is_known_by_githubs_number(client, github):
    continue_with(Client(), github)
    github.sign_in("renamed", {"renamed@example.com": True})
    continue_with(client, github)
    assert is_signed_in(client)
    assert User.objects.count() == 1
    assert Team.objects.count() == 1


def test_only_a_verified_address_is_taken(client, github):
    github.sign_in("octo", {"claimed@example.com": False, "Own@example.com": True})
    continue_with(client, github)
    assert EmailAddress.objects.values_list("email", "verified").get() == ("own@example.com", True)
    assert User.objects.get().username == "own@example.com"


def test_without_a_verified_address_no_account_is_made(client, github):
    github.sign_in("octo", {"claimed@example.com": False})
    assert "Verify one there first" in continue_with(client, github).text
    assert not User.objects.exists()


@pytest.mark.parametrize("holder", ["confirmed", "unconfirmed", "staff"])
def test_matching_address_does_not_lead_into_an_account(client, github, holder):
    if holder == "staff":
        User.objects.create_superuser("octo", "octo@example.com")
    else:
        member("octo", verified=holder == "confirmed")
    assert "connect GitHub under Account" in continue_with(client, github).text
    assert not is_signed_in(client)
    assert not SocialAccount.objects.exists()


def test_user_connects_and_disconnects_github(founder, client, github):
    assert "Connect GitHub" in founder.client.get("/accounts/3rdparty/").text
    continue_with(founder.client, github, process="connect")
    continue_with(client, github)
    assert founder.email in client.get("/accounts/").text
    assert "<strong>octo</strong>" in client.get("/accounts/3rdparty/").text
    client.post("/accounts/3rdparty/", {"account": SocialAccount.objects.get().pk})
    assert not SocialAccount.objects.exists()


def test_only_way_in_cannot_be_disconnected(client, github):
    continue_with(client, github)
    page = client.post("/accounts/3rdparty/", {"account": SocialAccount.objects.get().pk})
    assert "set a password" in page.text
    assert SocialAccount.objects.exists()


def test_account_without_a_password_can_be_deleted(client, github):
    continue_with(client, github)
    client.post("/accounts/delete/", {"ends": Team.objects.get().pk})
    assert not User.objects.exists()


def test_closed_site_lets_in_only_the_known_and_the_invited(
    team, founder, client, github, settings
):
    settings.ACCOUNT_SIGNUP_ENABLED = False
    assert "Sign-up is closed" in continue_with(client, github).text
    client.post(make_invitation(founder, team))
    continue_with(client, github)
    assert team.memberships.count() == 2
    returning = Client()
    continue_with(returning, github)
    assert is_signed_in(returning)


def test_sign_ups_count_towards_the_limit(github, settings):
    settings.ACCOUNT_RATE_LIMITS = {"signup": "1/h/ip"}
    continue_with(Client(), github)
    github.sign_in("second", {"second@example.com": True}, number=2)
    assert continue_with(Client(), github).status_code == 429


def test_cancelling_signs_nobody_in(client, github):
    github.sign_in("octo", {"octo@example.com": True}, consents=False)
    assert "You cancelled" in client.get(way_back(client, github), follow=True).text
    assert not User.objects.exists()


def test_answer_works_only_in_the_browser_that_asked(client, github):
    assert "GitHub failed" in client.get(way_back(Client(), github)).text
    assert not User.objects.exists()


def test_refused_code_is_a_plain_failure(client, github):
    back = way_back(client, github)
    github.codes.clear()
    assert "GitHub failed" in client.get(back).text


@pytest.mark.parametrize(
    ("variables", "form_action"),
    [({}, ["'self'"]), (APP, ["'self'", "https://github.com"])],
)
def test_provider_and_its_redirect_are_there_only_where_set_up(variables, form_action, monkeypatch):
    monkeypatch.delitem(sys.modules, "memboard.account_settings")
    with mock.patch.dict(os.environ, variables):
        chosen = runpy.run_path(str(ROOT / "memboard/settings.py"))
    assert chosen["CONTENT_SECURITY_POLICY"]["DIRECTIVES"]["form-action"] == form_action
    assert any("github" in app for app in chosen["INSTALLED_APPS"]) == bool(variables)


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("MEMBOARD_GITHUB_CLIENT_ID", {"MEMBOARD_GITHUB_CLIENT_SECRET": "hunter2"}),
        ("MEMBOARD_GITHUB_URL", {**APP, "MEMBOARD_GITHUB_URL": "http://git.example.com"}),
        ("MEMBOARD_GITHUB_URL", {**APP, "MEMBOARD_GITHUB_URL": "https://git.example.com/api"}),
    ],
)
def test_wrong_setting_is_named(name, variables):
    with mock.patch.dict(os.environ, variables), pytest.raises(SettingError, match=name):
        environment.github()
