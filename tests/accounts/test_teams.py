"""Tokens, invitations and members."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser, User
from django.test import Client
from django.utils import timezone

from accounts.models import Invitation, Team, Token
from accounts.signals import team_ending
from accounts.tokens import team_of_token
from tests.accounts.people import is_signed_in, make_invitation, make_token, member, sign_up


def deactivate(user):
    user.is_active = False
    user.save()


def removal(team, user):
    return f"/teams/{team.pk}/members/{user.memberships.get().pk}/remove/"


def test_only_an_active_user_has_teams(team, founder):
    assert list(Team.objects.of(founder)) == [team]
    assert not Team.objects.of(AnonymousUser())
    deactivate(founder)
    assert not Team.objects.of(founder)


def test_one_team_opens_at_once_and_several_are_listed(team, founder):
    assert founder.client.get("/teams/").url == f"/teams/{team.pk}/"
    founder.client.post("/teams/new/", {"name": "Second"})
    assert [each.name for each in founder.client.get("/teams/").context["teams"]] == [
        "Acme",
        "Second",
    ]


def test_making_a_team_twice_makes_one(team):
    user = member("alone")
    first = user.client.post("/teams/new/", {"name": "Acme"})
    assert user.client.post("/teams/new/", {"name": "Acme"}).url == first.url
    assert Team.objects.of(user).get() != team


def test_name_is_one_line_of_text(team, founder):
    page = f"/teams/{team.pk}/"
    renamed = founder.client.post(page, {"action": "rename", "name": "<b>A\n B"}, follow=True)
    assert "<h1>&lt;b&gt;A B</h1>" in renamed.text


@pytest.mark.parametrize("name", [" ", "x" * 81, "a\x00", "\x1b[31m"])
def test_unusable_name_is_refused(team, founder, name):
    page = founder.client.post(f"/teams/{team.pk}/", {"action": "rename", "name": name})
    assert "Nothing was changed" in page.text
    assert Team.objects.get().name == "Acme"


def test_token_is_shown_once_and_stored_hashed(team, founder):
    secret = make_token(founder, team)
    assert secret.startswith("mbt_")
    assert team_of_token(secret) == team
    assert secret not in founder.client.get(f"/teams/{team.pk}/").text
    assert secret not in str(Token.objects.values().get())
    assert secret not in str(founder.client.session.items())


@pytest.mark.parametrize("secret", ["", "mbt_", "mbt_\x00", "mbt_\udc80", "a-receipt's"])
def test_unknown_token_has_no_team(team, founder, secret):
    make_token(founder, team)
    assert team_of_token(secret) is None


def test_reloading_makes_no_second_secret(team, founder):
    page = f"/teams/{team.pk}/"
    for _ in range(2):
        founder.client.post(page, {"action": "make_token", "token-label": "CI"})
        again = founder.client.post(page, {"action": "invite", "invitation-label": "One"})
    assert "cannot be shown again" in again.text
    assert team.tokens.count() == 1
    assert team.invitations.count() == 1


def test_use_is_recorded_once_a_minute(team, founder, django_assert_num_queries):
    secret = make_token(founder, team)
    assert "Never used" in founder.client.get(f"/teams/{team.pk}/").text
    team_of_token(secret)
    assert "Last used" in founder.client.get(f"/teams/{team.pk}/").text
    with django_assert_num_queries(1):
        team_of_token(secret)
    earlier = timezone.now() - timedelta(minutes=2)
    team.tokens.update(last_used_at=earlier)
    team_of_token(secret)
    assert team.tokens.get().last_used_at > earlier


def test_any_member_revokes_a_token_and_frees_its_label(team, founder, colleague):
    secret = make_token(founder, team)
    form = {"action": "revoke_token", "id": team.tokens.get().pk}
    colleague.client.post(f"/teams/{team.pk}/", form)
    assert team_of_token(secret) is None
    renewed = make_token(founder, team)
    colleague.client.post(f"/teams/{team.pk}/", form)
    assert team_of_token(renewed) == team


@pytest.mark.parametrize("chosen", ["", "x", "9" * 30])
def test_revoking_nonsense_revokes_nothing(team, founder, chosen):
    secret = make_token(founder, team)
    founder.client.post(f"/teams/{team.pk}/", {"action": "revoke_token", "id": chosen})
    assert team_of_token(secret) == team


def test_invitation_lets_one_person_join(team, founder):
    link = make_invitation(founder, team)
    first = member("first")
    assert "Join Acme" in first.client.get(link).text
    assert not Team.objects.of(first)
    assert first.client.post(link).url == f"/teams/{team.pk}/"
    assert first.client.post(link).url == f"/teams/{team.pk}/"
    assert member("second").client.post(link).status_code == 404
    assert team.memberships.count() == 2
    assert link.split("/")[2] not in str(Invitation.objects.values().get())


def test_member_does_not_use_up_an_invitation(team, founder):
    founder.client.post(make_invitation(founder, team))
    assert team.invitations.open().exists()


def test_invitation_expires(team, founder):
    link = make_invitation(founder, team)
    team.invitations.update(expires_at=timezone.now())
    assert member("late").client.post(link).status_code == 404


def test_invitation_can_be_revoked(team, founder):
    link = make_invitation(founder, team)
    form = {"action": "revoke_invitation", "id": team.invitations.get().pk}
    founder.client.post(f"/teams/{team.pk}/", form)
    assert member("late").client.post(link).status_code == 404


def test_revoking_a_used_invitation_says_so(team, founder):
    member("quick").client.post(make_invitation(founder, team))
    form = {"action": "revoke_invitation", "id": team.invitations.get().pk}
    assert "Check the members" in founder.client.post(f"/teams/{team.pk}/", form, follow=True).text


def test_signing_up_by_invitation_joins_that_team_alone(team, founder, client):
    page = client.post(make_invitation(founder, team), follow=True)
    assert "You will join the team <strong>Acme" in page.text
    sign_up(client)
    assert Team.objects.of(User.objects.get(email="new@example.com")).get() == team


def test_opening_an_invitation_does_not_decide_a_later_sign_up(team, founder, client):
    client.get(make_invitation(founder, team))
    sign_up(client)
    assert team.memberships.count() == 1


def test_sign_up_says_if_its_invitation_has_closed(team, founder, client):
    client.post(make_invitation(founder, team))
    team.invitations.update(closed_at=timezone.now())
    sign_up(client)
    assert "you have a team of your own" in client.get("/accounts/").text
    assert team.memberships.count() == 1


def test_invitation_opens_a_closed_site_to_one_person(team, founder, settings):
    settings.ACCOUNT_SIGNUP_ENABLED = False
    link = make_invitation(founder, team)
    first, second = Client(), Client()
    first.post(link)
    second.post(link)
    sign_up(first, "first@example.com")
    assert is_signed_in(first)
    assert "Sign-up is closed" in sign_up(second, "second@example.com").text
    assert User.objects.count() == 2


def test_invitation_used_during_a_sign_up_leaves_no_account(
    team, founder, client, settings, monkeypatch
):
    settings.ACCOUNT_SIGNUP_ENABLED = False
    client.post(make_invitation(founder, team))
    monkeypatch.setattr(
        User, "set_password", lambda *_: team.invitations.update(closed_at=timezone.now())
    )
    assert "Sign-up is closed" in sign_up(client).text
    assert User.objects.get() == founder


@pytest.mark.parametrize("way", ["removed", "leaves", "deactivated", "deleted"])
def test_former_member_keeps_no_way_in(team, founder, colleague, way):
    theirs = make_token(colleague, team, "Theirs")
    ours = make_token(founder, team, "Ours")
    link = make_invitation(colleague, team)
    if way == "removed":
        founder.client.post(removal(team, colleague))
    elif way == "leaves":
        colleague.client.post(f"/teams/{team.pk}/leave/")
    elif way == "deactivated":
        deactivate(colleague)
    else:
        colleague.delete()
    assert colleague.client.get(f"/teams/{team.pk}/").status_code in (302, 404)
    assert team_of_token(theirs) is None
    assert Client().get(link).status_code == 404
    assert team_of_token(ours) == team


def test_removed_member_cannot_return_by_their_old_link(team, founder):
    link = make_invitation(founder, team)
    joiner = member("joiner")
    joiner.client.post(link)
    founder.client.post(removal(team, joiner))
    assert joiner.client.post(link).status_code == 404


def test_removal_offers_to_revoke_tokens_that_they_may_have_seen(team, founder, colleague):
    secret = make_token(founder, team, "Shared CI")
    assert "other tokens too: Shared CI" in founder.client.get(removal(team, colleague)).text
    founder.client.post(removal(team, colleague), {"revoke_all": "on"})
    assert team_of_token(secret) is None


def test_removing_twice_removes_one(team, founder, colleague):
    path = removal(team, colleague)
    founder.client.post(path)
    assert "no longer a member" in founder.client.post(path, follow=True).text
    assert team.memberships.get().user == founder


def test_removing_oneself_asks_about_leaving(team, founder):
    assert founder.client.post(removal(team, founder)).url == f"/teams/{team.pk}/leave/"
    assert team.memberships.exists()


def test_team_ends_only_once_its_last_member_is_told(team, founder, colleague, ended):
    path = f"/teams/{team.pk}/leave/"
    assert "The team keeps its runs" in founder.client.get(path).text
    colleague.client.post(path)
    assert "Its private runs are withdrawn" in founder.client.post(path).text
    assert ended == []
    founder.client.post(path, {"ends": team.pk})
    assert ended == ["Acme"]
    assert not Team.objects.exists()


def test_failing_receiver_keeps_the_team_and_its_member(team, founder):
    def fail(**kwargs):
        raise RuntimeError

    team_ending.connect(fail)
    try:
        with pytest.raises(RuntimeError):
            founder.client.post(f"/teams/{team.pk}/leave/", {"ends": team.pk})
    finally:
        team_ending.disconnect(fail)
    assert Team.objects.of(founder).get() == team
