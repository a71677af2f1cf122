"""The site judge takes a team's private run only where the operator allows it."""

import pytest

from leaderboard.board_lock import current_revision
from submissions.judging.worker import work_off_judgings
from submissions.models import Judging
from tests.support.judged_runs import answers_file
from tests.support.teams import TeamAtWork

pytestmark = pytest.mark.usefixtures("locomo")
JUDGINGS = "/admin/submissions/judging/"


@pytest.fixture
def acme():
    return TeamAtWork("Acme")


def send_answers(team):
    data = answers_file(12, "Secret", verdict=None)
    receipt = team.send(data, fields={"benchmark": "locomo"}, memory="Secret")
    work_off_judgings()
    return receipt


def test_private_run_waits_for_its_publication(stand_in, acme):
    receipt = send_answers(acme)
    assert not stand_in.calls
    assert "only once it is public" in acme.browser.get(receipt.page).text
    assert acme.browser.get("/runs/").status_code == 200
    acme.publish(receipt)
    work_off_judgings()
    assert receipt.run.main_result.score == 75
    assert receipt.run.main_result.is_listed


def test_allowed_private_run_is_scored_and_stays_unseen(stand_in, settings, acme, client):
    stand_in.use(settings, private_runs="true")
    revision = current_revision()
    receipt = send_answers(acme)
    result = receipt.run.main_result
    public_page = f"/results/{result.pk}/"
    assert result.score == 75
    assert "75.0" in acme.browser.get("/runs/").text
    assert "75.0" in acme.browser.get(receipt.page).text
    assert current_revision() == revision
    assert client.get(public_page).status_code == 404
    acme.publish(receipt)
    work_off_judgings()
    assert len(stand_in.calls) == 12
    assert client.get(public_page).status_code == 200


def test_maintainer_sees_a_private_judging_only_if_it_failed(stand_in, settings, acme, maintainer):
    stand_in.use(settings, private_runs="true")
    send_answers(acme)
    maintainer.post(f"{JUDGINGS}all/", {"confirmed": 1, "reason": "All of them"})
    assert "Secret" not in maintainer.get(JUDGINGS).text
    assert "Secret" not in maintainer.get("/admin/").text
    Judging.objects.update(state="failed")
    assert "Secret" in maintainer.get(JUDGINGS).text


def gated(team, wrong=0):
    spoiled = {f"q{day}": "No idea." for day in range(wrong)}
    receipt = team.send(answers_file(12, verdict=None, **spoiled), fields={"benchmark": "locomo"})
    work_off_judgings()
    return team.gate(receipt)


@pytest.mark.parametrize("later_judge", ["stand-in", "another"])
def test_gate_fails_worse_answers_whichever_judge_scores_them(
    stand_in, settings, acme, later_judge
):
    stand_in.use(settings, private_runs="true")
    assert gated(acme)["baseline"] is None
    stand_in.use(settings, private_runs="true", model=later_judge)
    assert gated(acme, wrong=12)["worse"]
    assert gated(acme, wrong=11)["worse"]
    assert not gated(acme, wrong=2)["worse"]


def test_gate_passes_no_answers_that_were_not_judged(stand_in, acme):
    assert gated(acme)["code"] == "not_comparable"
