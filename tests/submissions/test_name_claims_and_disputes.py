"""Claiming a memory system's name, and disputing a result."""

import json

import pytest

from accounts.teams import leave
from leaderboard.board_lock import current_revision
from leaderboard.models import Dispute, NameClaim
from submissions.models import Mail
from tests.accounts.people import member
from tests.support.portal import act, board
from tests.support.recall import results, send
from tests.support.teams import TeamAtWork

pytestmark = pytest.mark.usefixtures("recall")
CLAIMS = "leaderboard/nameclaim"
REPORTS = "leaderboard/dispute"
BOARD = "/benchmarks/recall/"


def claim(team, name="Acme"):
    team.browser.post("/names/", {"team": team.team.pk, "memory": name, "evidence": "Our site"})
    return team.team.claims.first()


def names(by):
    return [name for rows in board("recall", by=by).values() for name, _ in rows]


def test_once_a_name_is_granted_rows_say_whose_they_are(maintainer, client):
    acme = TeamAtWork("Acme")
    own_page = acme.send(private=False, memory="Acme").result.get_absolute_url()
    outsider = send(results(range(12)), memory="ACME")
    asked = claim(acme)
    assert claim(acme) == asked
    assert "by its makers" not in client.get(own_page).text
    assert "Claims to a name</b>" in maintainer.get("/admin/").text
    act(maintainer, "grant", asked.pk, model=CLAIMS)
    send(results(range(11)), memory="acme")
    assert names("makers") == ["Acme"]
    assert names("others") == ["ACME", "acme"]
    assert "Acme was run by its makers" in client.get(own_page).text
    assert "by a third party" in client.get(BOARD).text
    acme.browser.post(outsider.path, {"action": "move", "team": acme.team.pk})
    assert names("makers") == ["Acme", "ACME"]
    leave(acme.team, acme.user)
    assert names("makers") + names("others") == []


def test_a_name_has_one_holder_and_can_be_taken_back(maintainer):
    acme, rival = TeamAtWork("Acme"), TeamAtWork("Rival")
    acme.send(private=False, memory="Acme")
    ours, theirs = claim(acme), claim(rival, "a-c-m-e")
    act(maintainer, "grant", theirs.pk, model=CLAIMS)
    assert "Refuse its claim first" in act(maintainer, "grant", ours.pk, model=CLAIMS).text
    act(maintainer, "refuse", theirs.pk, model=CLAIMS, reason="Not yours.")
    assert names("others") == []
    assert "Not yours." in rival.browser.get("/names/").text


def test_nobody_claims_for_another_team():
    acme = TeamAtWork("Acme")
    form = {"team": acme.team.pk, "memory": "Acme", "evidence": "Trust me"}
    TeamAtWork("Rival").browser.post("/names/", form)
    assert not NameClaim.objects.exists()


def test_a_report_is_public_only_once_upheld_and_then_with_its_answer(maintainer, client, settings):
    settings.SENDS_MAIL = True
    receipt = send(contact="owner@example.com")
    page = receipt.result.get_absolute_url()
    reporter = member("reporter")
    revision = current_revision()
    for _ in range(2):
        reporter.client.post(f"{page}report/", {"reason": "It saw the <b>gold</b>."})
    report = Dispute.objects.get()
    assert Mail.objects.get(subject__contains="reported").recipients == ["owner@example.com"]
    assert "It saw the &lt;b&gt;gold" in client.get(receipt.path).text
    assert "reporter@" not in client.get(receipt.path).text
    client.post(receipt.path, {"action": "answer", "report": report.pk, "answer": "It did not."})
    assert current_revision() == revision
    assert "Reported results</b>" in maintainer.get("/admin/").text

    act(maintainer, "uphold", report.pk, model=REPORTS)
    shown = client.get(page).text
    assert "It saw the &lt;b&gt;gold" in shown
    assert "It did not." in shown
    assert "reporter@" not in shown
    assert "disputed" in client.get(BOARD).text
    act(maintainer, "dismiss", report.pk, model=REPORTS)
    assert "It saw the" not in client.get(page).text
    assert "disputed" not in client.get(BOARD).text


def test_a_maintainer_upholds_only_the_statements_that_they_read(maintainer, client):
    receipt = send()
    other = send(results(range(9)))
    member("reporter").client.post(f"{receipt.result.get_absolute_url()}report/", {"reason": "Odd"})
    report = Dispute.objects.get()
    form = {"action": "uphold", "index": 0, "_selected_action": report.pk}
    seen = maintainer.post(f"/admin/{REPORTS}/", form).context["selection"].initial["seen"]
    answer = {"action": "answer", "report": report.pk, "answer": "Changed since"}
    assert client.post(other.path, answer).status_code == 400
    client.post(receipt.path, answer)
    response = act(maintainer, "uphold", report.pk, model=REPORTS, seen=json.dumps(seen))
    assert "It has changed since you opened it" in response.text
    assert not receipt.run.is_disputed


def test_an_account_makes_only_so_many_reports_a_day(monkeypatch):
    monkeypatch.setattr("leaderboard.claims.disputes.REPORTS_PER_DAY", 1)
    reporter = member("reporter").client
    pages = [send(results(range(n))).result.get_absolute_url() for n in (8, 9)]
    answers = [reporter.post(f"{page}report/", {"reason": "Odd"}) for page in pages]
    assert "1 reports a day" in answers[1].text
    assert Dispute.objects.count() == 1
