"""What an operator and a maintainer do with teams and accounts."""

import json

import pytest
from django.contrib.auth.models import Permission, User
from django.core.management import CommandError, call_command
from django.test import Client

from accounts.models import Team
from accounts.tokens import team_of_token
from tests.accounts.people import is_signed_in, make_token, member, sign_in


@pytest.fixture
def team_add(db, capsys, monkeypatch):
    """The test's database is prepared already, and cannot be migrated inside its transaction."""
    monkeypatch.setattr("memboard.management.commands.team.prepare_database", lambda: None)

    def run(*arguments):
        call_command("team", "add", *arguments)
        return capsys.readouterr()

    return run


def save_team(maintainer, team, stored=0, **fields):
    rows = {"memberships-TOTAL_FORMS": 1, "memberships-INITIAL_FORMS": stored}
    form = {"name": team.name, **rows, **fields}
    assert maintainer.post(f"/admin/accounts/team/{team.pk}/change/", form).status_code == 302


def test_command_prints_a_working_token(team_add):
    printed = json.loads(team_add("Acme", "--json").out)
    assert printed["team"] == "Acme"
    assert team_of_token(printed["token"]) == Team.objects.get(name="Acme")


def test_command_gives_no_token_for_an_existing_team(team, team_add):
    printed = team_add("Acme")
    assert team_of_token(printed.out.split()[-1]) not in (team, None)
    assert "Another team has this name" in printed.err


def test_command_refuses_an_empty_name(team_add):
    with pytest.raises(CommandError, match="NAME is not usable"):
        team_add(" ")


def test_maintainer_adds_a_member_and_raises_the_quota(team, maintainer):
    user = member("first")
    for _ in range(2):
        save_team(maintainer, team, uploads_per_day=200, **{"memberships-0-user": user.pk})
    assert Team.objects.of(user).get().uploads_per_day == 200


def test_removal_in_the_admin_revokes_their_tokens_and_keeps_the_team(team, founder, maintainer):
    secret = make_token(founder, team)
    row = {"memberships-0-id": team.memberships.get().pk, "memberships-0-DELETE": "on"}
    save_team(maintainer, team, stored=1, **row)
    assert team_of_token(secret) is None
    assert not Team.objects.get().memberships.exists()


def test_revoking_in_the_admin_needs_its_permission(team, founder, maintainer):
    secret = make_token(founder, team)
    form = {"action": "revoke", "_selected_action": team.tokens.get().pk}
    viewer = User.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_token"))
    client = Client()
    client.force_login(viewer)
    client.post("/admin/accounts/token/", form)
    assert team_of_token(secret) == team
    maintainer.post("/admin/accounts/token/", form)
    assert team_of_token(secret) is None


def test_maintainer_sets_a_new_password(founder, maintainer, client):
    form = {"password1": "set-by-a-maintainer", "password2": "set-by-a-maintainer"}
    maintainer.post(f"/admin/auth/user/{founder.pk}/password/", form)
    sign_in(client, founder.email, "set-by-a-maintainer")
    assert is_signed_in(client)
