"""The marks “disputed” and “by a third party” cannot be shaken off."""

from importlib import import_module

import pytest
from django.apps import apps

from leaderboard.claims import disputes, name_claims
from leaderboard.models import Dispute, NameClaim
from tests.accounts.people import member
from tests.support.portal import act
from tests.support.recall import results, send
from tests.support.teams import TeamAtWork

pytestmark = pytest.mark.usefixtures("recall")
BOARD = "/benchmarks/recall/"
REPORTS = "leaderboard/dispute"
CARRIED = "Upheld reports that were carried over</b>"
NEAR_COPY = results().replace(b"there", b"here", 1)


def report_on(receipt):
    return disputes.report(receipt.run, member("reader"), "It saw the gold.")


def upheld_on(receipt):
    report = report_on(receipt)
    disputes.decide(report, Dispute.State.UPHELD)
    return report


def replace(receipt, data=NEAR_COPY):
    return send(data, replaces=f"http://x{receipt.path}")


def test_a_replacement_stays_disputed_even_if_the_first_run_goes(client):
    first = send()
    upheld_on(first)
    second = replace(first)
    assert "disputed" in client.get(BOARD).text
    assert "on an earlier run" in client.get(second.result.get_absolute_url()).text
    client.post(second.path, {"action": "unlink"})
    first.call("delete")
    assert second.run.lineage != first.run.lineage
    assert "disputed" in client.get(BOARD).text
    assert second.run.disputes.count() == 1


def test_a_decision_on_a_report_reaches_the_run_that_replaced_it_meanwhile():
    first = send()
    report = report_on(first)
    second = replace(first)
    assert not second.run.is_disputed
    disputes.decide(report, Dispute.State.UPHELD)
    assert second.run.is_disputed
    disputes.decide(report, Dispute.State.DISMISSED)
    assert not second.run.is_disputed


@pytest.mark.parametrize(("action", "is_disputed"), [("dismiss", False), ("uphold", True)])
def test_a_maintainer_decides_a_carried_report_for_the_new_run(maintainer, action, is_disputed):
    first = send()
    upheld_on(first)
    second = replace(first)
    assert CARRIED in maintainer.get("/admin/").text
    act(maintainer, action, second.run.disputes.get().pk, model=REPORTS)
    assert CARRIED not in maintainer.get("/admin/").text
    assert first.run.is_disputed
    assert second.run.is_disputed == is_disputed
    assert replace(second, results(range(30))).run.is_disputed == is_disputed


@pytest.mark.parametrize("withdraws_first", [True, False])
def test_a_team_sheds_no_report_by_withdrawing_and_sending_a_near_copy(withdraws_first):
    acme = TeamAtWork("Acme")
    first = acme.send(private=False)
    upheld_on(first)
    if withdraws_first:
        acme.browser.post(first.page, {"action": "withdraw"})
    second = acme.send(NEAR_COPY, private=False)
    if not withdraws_first:
        acme.browser.post(first.page, {"action": "withdraw"})
    assert second.run.is_disputed


def test_a_maintainer_looks_once_at_a_run_that_may_be_a_strangers():
    older = send(results(range(20)))
    first = send()
    upheld_on(first)
    first.call("delete")
    second = send(NEAR_COPY)
    assert second.run.disputes.get().state == Dispute.State.OPEN
    assert not second.run.is_disputed
    assert not older.run.disputes.exists()
    assert not send(results(range(30))).run.disputes.exists()


def test_after_the_decision_an_owner_can_only_add_to_their_answer(client):
    receipt = send()
    report = report_on(receipt)

    def answer(words):
        client.post(receipt.path, {"action": "answer", "report": report.pk, "answer": words})

    answer("A draft.")
    answer("It did not.")
    disputes.decide(report, Dispute.State.UPHELD)
    for words in ("", "We admit it.", "We admit it."):
        answer(words)
    page = client.get(receipt.result.get_absolute_url()).text
    assert "A draft." not in page
    assert "It did not." in page
    assert page.count("after the decision: We admit it.") == 1


@pytest.mark.parametrize(
    ("claimed", "memory", "provenance"),
    [
        ("Zebramem", "Zebramem v2", "others"),
        ("Zebramem", "zebra-mem 2.1 (fast)", "others"),
        ("Zebramem", "ZebramemV2", "others"),
        ("Zebramem", "Zebramem2.0", "others"),
        ("Zebramem", "Official Zebramem+", "others"),
        ("Mem0", "Mem0 1.1", "others"),
        ("Zebramem", "Z\N{CYRILLIC SMALL LETTER IE}bramem", "others"),
        ("Zebramem", "\N{GREEK CAPITAL LETTER ZETA}ébramem v2", "others"),
        ("Память", "ПАМЯТЬ 2", "others"),
        ("Zebramem", "Zebramemory", ""),
        ("Mem", "Mem0", ""),
    ],
)
def test_a_granted_name_counts_inside_a_longer_one(claimed, memory, provenance):
    before = send(memory=memory)
    team = TeamAtWork("Makers").team
    name_claims.claim(team, claimed, "Our site")
    name_claims.decide(team.claims.get(), NameClaim.State.GRANTED, "")
    after = send(NEAR_COPY, memory=memory)
    assert before.run.provenance == provenance
    assert after.run.provenance == provenance


def test_the_longer_of_two_granted_names_counts():
    fork = TeamAtWork("Fork")
    receipt = fork.send(private=False, memory="Zebramem Lite v2")
    for team, name in ((fork.team, "Zebramem Lite"), (TeamAtWork("Makers").team, "Zebramem")):
        name_claims.claim(team, name, "Our site")
        name_claims.decide(team.claims.get(), NameClaim.State.GRANTED, "")
    assert receipt.run.provenance == "makers"


def test_the_upgrade_marks_a_run_that_had_replaced_a_disputed_one():
    first = send()
    second = replace(first)
    upheld_on(first)
    assert not second.run.is_disputed
    import_module("leaderboard.migrations.0015_carry_reports").carry_reports(apps, None)
    assert second.run.is_disputed
    assert second.run.disputes.get().reason == "It saw the gold."


@pytest.mark.parametrize(("name", "state"), [("Recall", "upheld"), ("Another", "open")])
def test_sending_a_withdrawn_run_again_sheds_no_report(name, state):
    first = send()
    disputes.decide(disputes.report(first.run, member("reader"), "Wrong"), Dispute.State.UPHELD)
    first.call("delete")
    again = send(memory=name)
    assert again.run.disputes.get().state == state
    assert again.run.is_disputed == (state == "upheld")
