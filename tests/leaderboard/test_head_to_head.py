"""Two memory systems are compared in each cohort that ranks both, and nowhere else."""

import pytest

from leaderboard.runs.comparison import compare
from tests.support.portal import publish
from tests.support.recall import results, send
from tests.support.teams import TeamAtWork

API = "/api/v1/head-to-head"
PAGE = "/head-to-head/"
PAIR = {"first": "Acme", "second": "Rival"}


def meet(model, acme_right, rival_right):
    """Run both systems with one reader model, which makes a cohort."""
    acme = send(results(acme_right, voice=f"Acme {model}"), memory="Acme", model=model)
    rival = send(results(rival_right, voice=f"Rival {model}"), memory="Rival", model=model)
    return acme, rival


def test_each_cohort_gets_the_paired_difference_and_nothing_is_blended(client, recall):
    acme, rival = meet("one", range(50), range(30))
    meet("two", range(20), range(5, 45))
    meet("three", range(40), range(2, 41))
    send(results(voice="Alone"), memory="Acme", model="four")

    answer = client.get(API, {"first": "ACME", "second": "rival"}).json()

    assert answer["sentence"] == "Ahead in 1, behind in 1, too close to call in 1."
    by_outcome = {cohort["outcome"]: cohort for cohort in answer["cohorts"]}
    assert by_outcome["behind"]["difference"] == pytest.approx(-100 / 3)
    assert by_outcome["too close to call"]["difference"] == pytest.approx(100 / 60)
    ahead = by_outcome["ahead"]
    expected = compare(acme.result, rival.result).difference
    assert ahead["benchmark"] == "recall"
    assert ahead["interval"] == pytest.approx([expected.low, expected.high])
    assert ahead["p_value"] == pytest.approx(2 / 2**20)
    page = client.get(PAGE, PAIR).text
    assert answer["sentence"] in page
    assert page.count('<line class="zero"') == 3
    assert page.count('class="filled"') == 2
    swapped = client.get(API, {"first": "Rival", "second": "Acme"}).json()["cohorts"]
    gaps = [-cohort["difference"] for cohort in answer["cohorts"]]
    assert [cohort["difference"] for cohort in swapped] == gaps


def test_private_withdrawn_and_unranked_runs_do_not_count(client, recall):
    _, rival = meet("one", range(50), range(30))
    before = [client.get(path, PAIR).content for path in (API, PAGE)]
    TeamAtWork("Rival").send(results(range(60), voice="Secret"), memory="Rival", model="one")
    assert [client.get(path, PAIR).content for path in (API, PAGE)] == before
    send(results(range(3), credited=range(60), voice="Forged"), memory="Rival", model="one")
    assert client.get(API, PAIR).content == before[0]

    rival.call("delete")
    answer = client.get(API, PAIR).json()
    assert answer["cohorts"] == []
    assert "never" in answer["sentence"]


def test_published_figures_are_compared_by_their_totals(client, release):
    publish(release, {"memory": "Acme", "passes": 50}, {"memory": "Rival", "passes": 30})
    [cohort] = client.get(API, PAIR).json()["cohorts"]
    assert cohort["outcome"] == "ahead"
    assert cohort["run_by"] == "Each run was published by A test."


def test_a_systems_page_links_to_the_rivals_that_it_has_met(client, recall):
    meet("one", range(50), range(30))
    send(results(voice="Elsewhere"), memory="Stranger", model="two")
    page = client.get("/memory/acme/").text
    assert f"{PAGE}?first=Acme&amp;second=Rival" in page
    assert "Stranger" not in page


@pytest.mark.parametrize(("second", "status"), [("Nobody", 404), ("mem-0", 400)])
def test_unknown_or_repeated_name_gets_a_message(client, release, second, status):
    query = {"first": "Mem0", "second": second}
    answer = client.get(API, query)
    assert answer.status_code == status
    assert "memory system" in answer.json()["detail"]
    assert client.get(PAGE, query).status_code == status


def test_a_study_counts_and_says_whose_it_is(client, recall, acme):
    for memory, right in (("Acme", range(50)), ("Rival", range(30))):
        acme.send(results(right, voice=memory), private=False, memory=memory, harness="Our rig")
    [cohort] = client.get(API, PAIR).json()["cohorts"]
    assert cohort["outcome"] == "ahead"
    assert cohort["run_by"] == f"This is a study by team {acme.team.pk}, “{acme.team.name}”."
