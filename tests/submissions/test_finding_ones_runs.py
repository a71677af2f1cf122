"""A submitter finds their runs in one place, and a receipt confirms what they have done."""

import pytest

from leaderboard.models import Term, Vocabulary
from tests.support.recall import results, send

pytestmark = pytest.mark.usefixtures("recall")


@pytest.mark.parametrize("address", ["/runs/", "/receipts/"])
def test_both_addresses_list_a_members_runs_and_offer_lost_receipts(acme, address):
    receipt = acme.send(memory="Ours")
    response = acme.browser.get(address)
    assert f'href="{receipt.page}">Ours' in response.text
    assert "Lost a receipt?" in response.text
    assert "no-store" in response["Cache-Control"]


def test_stranger_finds_no_teams_run_under_my_runs(acme, client):
    acme.send(memory="Ours")
    assert "Ours" not in client.get("/receipts/", {"team": acme.team.pk}).text


def test_publishing_is_confirmed(acme):
    receipt = acme.send()
    assert "The run is published" not in acme.browser.get(f"{receipt.page}?done=publish").text
    assert "The run is published" in acme.browser.get(acme.publish(receipt).url).text


def test_moving_a_run_is_confirmed(acme):
    page = acme.browser.post(send().path, {"action": "move", "team": acme.team.pk}, follow=True)
    assert f"The run now belongs to the team “{acme.team}”" in page.text


def test_sharing_is_confirmed_only_while_it_holds(client):
    receipt = send()
    shared = client.post(receipt.path, {"action": "share"}).url
    assert "Anyone can now download" in client.get(shared).text
    assert "private again." in client.post(receipt.path, {"action": "unshare"}, follow=True).text
    assert "Anyone can now download" not in client.get(shared).text


def test_receipt_asks_for_the_conditions_that_a_rank_needs(client):
    Term.objects.create(vocabulary=Vocabulary.HARNESS, name="Known rig")
    assert "state the missing conditions" not in client.get(send().path).text
    receipt = send(results(voice="Other"), harness="Known rig")
    assert "state the missing conditions" in client.get(receipt.path).text
