"""Every route of accounts and teams, tried by everyone."""

import re

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from accounts import urls
from accounts.invitations import invite
from accounts.models import Team
from accounts.teams import remove_member
from accounts.tokens import issue_token, team_of_token
from tests.accounts.people import PASSWORD, member
from tests.accounts.routes import CALLERS, ROUTES

INLINE = re.compile(r"<style|<script(?![^>]* src=)| style=| on[a-z]+=")


@pytest.fixture
def callers(team, founder):
    removed = member("removed", team)
    remove_member(team, removed)
    rival = member("rival", Team.objects.create(name="Rival"))
    staff = Client()
    staff.force_login(User.objects.create_superuser("staff", password=PASSWORD))
    clients = (Client(), founder.client, removed.client, rival.client, staff)
    return dict(zip(CALLERS, clients, strict=True))


def test_every_route_as_everyone(team, founder, colleague, callers):
    issue_token(team, "Nightly job", founder)
    names = {
        "team": team.pk,
        "membership": colleague.memberships.get().pk,
        "invitation": invite(team, "A colleague", founder),
    }
    for method, pattern, expected in ROUTES:
        for (caller, client), status in zip(callers.items(), expected, strict=True):
            response = getattr(client, method)(pattern.format(**names))
            case = (method, pattern, caller)
            assert response.status_code == status, case
            if pattern.startswith("/admin/"):
                continue
            assert not INLINE.search(response.text), case
            if status != 404:
                assert "no-store" in response["Cache-Control"], case
                assert response["Referrer-Policy"] == "strict-origin", case
            if caller != "member":
                assert colleague.email not in response.text, case
                assert "Nightly job" not in response.text, case


def test_the_table_has_every_route():
    names = dict.fromkeys(("team", "membership", "invitation"), 1)
    tried = {resolve(path.format(**names)).url_name for _, path, _ in ROUTES}
    assert {pattern.name for pattern in urls.urlpatterns} <= tried


def test_outsiders_change_nothing(team, founder, colleague, callers):
    secret = issue_token(team, "CI", founder)
    invite(team, "A colleague", founder)
    page = f"/teams/{team.pk}/"
    changes = [
        (page, {"action": "rename", "name": "Taken"}),
        (page, {"action": "make_token", "token-label": "Mine"}),
        (page, {"action": "invite", "invitation-label": "Me"}),
        (page, {"action": "revoke_token", "id": team.tokens.get().pk}),
        (page, {"action": "revoke_invitation", "id": team.invitations.get().pk}),
        (f"{page}leave/", {"ends": team.pk}),
        (f"{page}members/{colleague.memberships.get().pk}/remove/", {"revoke_all": "on"}),
    ]
    del callers["member"]
    own_page = f"/teams/{Team.objects.get(name='Rival').pk}/"
    for path, form in changes:
        for client in callers.values():
            client.post(path, form)
        if "id" in form or "revoke_all" in form:
            callers["another team"].post(path.replace(page, own_page), form)
    assert team_of_token(secret).name == "Acme"
    assert team.tokens.count() == 1
    assert [each.label for each in team.invitations.open()] == ["A colleague"]
    assert team.memberships.count() == 2


@pytest.mark.parametrize("path", ["email/", "login/code/confirm/", "3rdparty/signup/"])
def test_routes_of_allauth_that_the_site_does_not_need_are_off(founder, mails, path):
    assert founder.client.get(f"/accounts/{path}").status_code == 404


def test_public_page_does_not_read_the_session(founder, client):
    with CaptureQueriesContext(connection) as queries:
        page = founder.client.get("/method/")
    assert not [query for query in queries if re.search("session|auth_user", query["sql"])]
    assert "Cookie" not in page.get("Vary", "")
    assert not page.cookies
    assert page.content == client.get("/method/").content
