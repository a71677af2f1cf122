"""Deleting an account."""

from axes.models import AccessLog
from django.contrib.auth.models import User

from accounts.models import Team
from accounts.teams import create_team, leave
from tests.accounts.people import PASSWORD, is_signed_in, sign_in

PAGE = "/accounts/delete/"


def test_page_says_what_becomes_of_each_team(founder, colleague):
    create_team("Solo", founder).claims.create(memory="Zebramem", state="granted")
    page = founder.client.get(PAGE).text
    assert "last member of <strong>Solo</strong>" in page
    assert "Its private runs are withdrawn" in page
    assert "stay on the board, with no owner. After that, only a maintainer" in page
    assert "receipt" not in page.split("<main")[1].split("</main>")[0]
    assert "names end: <strong>Zebramem</strong>" in page
    assert "Teams with other members keep everything: <strong>Acme</strong>" in page


def test_only_teams_without_other_members_end(team, founder, colleague, ended, client):
    solo = create_team("Solo", founder)
    sign_in(client, founder.email)
    page = client.post(PAGE, {"password": PASSWORD, "ends": solo.pk}, follow=True)
    assert "Your account is deleted" in page.text
    assert ended == ["Solo"]
    assert Team.objects.get() == team
    assert User.objects.get() == colleague
    assert not is_signed_in(founder.client)
    assert not AccessLog.objects.filter(username=founder.username).exists()


def test_it_needs_the_password(team, founder):
    page = founder.client.post(PAGE, {"password": "a guess", "ends": team.pk})
    assert "That is not your password" in page.text
    assert User.objects.exists()


def test_it_asks_again_if_a_team_would_now_end(team, founder, colleague, ended):
    leave(team, colleague)
    assert "Nothing was deleted" in founder.client.post(PAGE, {"password": PASSWORD}).text
    assert ended == []
    assert is_signed_in(founder.client)


def test_maintainer_does_not_erase_the_admins_log(team, founder):
    User.objects.update(is_staff=True)
    assert founder.client.post(PAGE, {"password": PASSWORD, "ends": team.pk}).status_code == 403
    assert User.objects.exists()


def test_deleting_all_members_in_the_admin_ends_the_team(founder, colleague, maintainer, ended):
    form = {"action": "delete_selected", "_selected_action": [founder.pk, colleague.pk]}
    maintainer.post("/admin/auth/user/", {**form, "post": "yes"})
    assert ended == ["Acme"]
    assert not Team.objects.exists()
