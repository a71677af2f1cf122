"""One author's runs on a harness of their own rank among themselves."""

import pytest
from django.test import Client

from accounts.teams import leave
from leaderboard.board_lock import current_revision
from leaderboard.claims import name_claims
from leaderboard.models import NameClaim
from submissions.actions import by_maintainer, by_submitter, by_team
from submissions.editing import Actor
from submissions.judging.queueing import rejudge
from submissions.judging.worker import work_off_judgings
from submissions.owners import Owner
from submissions.validation_worker import work_off_queue
from tests.support.portal import act, board
from tests.support.recall import SIZE, install_recall, ranks, results, send
from tests.support.teams import TeamAtWork

MAINTAINER = Actor("maintainer", "A test")
ROWS = "/api/v1/benchmarks/recall/results"


def run_by(team, memory, right, private=False, **description):
    data = results(range(right), voice=memory)
    return team.send(data, private, memory=memory, **{"harness": "Rig", **description})


def cohorts():
    return Client().get(ROWS).json()["cohorts"]


@pytest.fixture
def study(recall, acme):
    return run_by(acme, "Zebra", 45), run_by(acme, "RAG", 30)


def test_two_systems_of_one_team_rank_though_their_models_are_unstated(study):
    zebra, baseline = cohorts()[0]["rows"]
    assert ranks() == [("Zebra", 1), ("RAG", 2)]
    assert zebra["lift"] == 25
    assert baseline["lift"] is None
    assert "provisional" not in str(zebra["caveats"])


def test_runs_of_one_system_or_under_unequal_conditions_are_no_study(recall, acme):
    run_by(acme, "Zebra", 45)
    run_by(acme, "zebra", 40)
    run_by(acme, "RAG", 30, model="reader-2")
    assert [rank for _, rank in ranks()] == [None] * 3
    assert acme.team.name not in Client().get("/benchmarks/recall/").text


def test_stranger_with_the_same_harness_and_team_name_does_not_join(study, acme):
    other = TeamAtWork("Another")
    other.team.name = acme.team.name
    other.team.save()
    send(results(voice="Anyone"), memory="Anyone", harness="Rig")
    run_by(other, "Yak", 50)
    run_by(other, "Emu", 20)
    expected = [[("Anyone", None)], [("Yak", 1), ("Emu", 2)], [("Zebra", 1), ("RAG", 2)]]
    assert sorted(board("recall").values()) == expected


def test_study_follows_known_harnesses_and_stays_off_the_home_page(study):
    assert "Zebra" not in Client().get("/").text
    send(memory="Known")
    assert ranks() == [("Known", 1), ("Zebra", 1), ("RAG", 2)]
    page = Client().get("/benchmarks/recall/").text
    assert page.index(">Known</a>") < page.index(">Zebra</a>")


def test_heading_badge_citation_and_exports_say_whose_study_it_is(study, acme):
    name_claims.claim(acme.team, "Zebra", "We make it.")
    name_claims.decide(NameClaim.objects.get(), NameClaim.State.GRANTED, "")
    acme.browser.post(f"/teams/{acme.team.pk}/", {"action": "rename", "name": "Stripes"})
    words = f"a study by the makers of Zebra (team {acme.team.pk}, “Stripes”)"
    page = study[1].result.get_absolute_url()
    for path in ("/benchmarks/recall/", page, f"{page}badge.svg", f"{ROWS}.csv"):
        assert words in Client().get(path).text


def test_name_that_a_maintainer_gives_a_team_reaches_its_study(study, acme, maintainer):
    form = {"name": "Stripes", "memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}
    maintainer.post(f"/admin/accounts/team/{acme.team.pk}/change/", form)
    assert cohorts()[0]["study_by"] == f"team {acme.team.pk}, “Stripes”"


def tries():
    return {row["memory"]: row["earlier_tries"] for each in cohorts() for row in each["rows"]}


def test_other_systems_in_a_study_are_not_counted_as_tries(recall, acme):
    run_by(acme, "Zebra", 20, private=True)
    run_by(acme, "Zebra under another name", 25, private=True)
    private = [run_by(acme, "RAG", 30, private=True), run_by(acme, "Zebra", 45, private=True)]
    assert "their runs come off the count" in acme.browser.get(private[1].page).text
    acme.publish(private[1])
    assert "<b>a count of 1</b>" in acme.browser.get(private[0].page).text
    acme.publish(private[0])
    assert tries() == {"Zebra": 2, "RAG": 1}
    assert "had scored 2 other full runs" in Client().get(private[1].result.get_absolute_url()).text


def test_system_that_is_withdrawn_from_a_study_counts_as_a_try_again(study, acme):
    run_by(acme, "Yak", 50)
    assert tries() == {"Yak": 0, "Zebra": 0, "RAG": 0}
    by_submitter.withdraw(study[0].submission)
    assert tries() == {"Yak": 1, "RAG": 1}


def test_later_private_run_changes_no_count_of_tries(study, acme):
    run_by(acme, "RAG", 35, private=True)
    run_by(acme, "Yak", 50)
    assert tries()["RAG"] == 0


def subset_by(team, memory, right, size):
    data = results(range(right), voice=memory, size=size)
    team.send(data, False, {"partial": True}, memory=memory, harness="Rig")


def test_runs_on_the_same_subset_form_a_study_apart_from_the_full_runs(study, acme):
    subset_by(acme, "Yak", 25, size=30)
    subset_by(acme, "Emu", 20, size=30)
    subset_by(acme, "Ant", 20, size=24)
    expected = [[("Ant", None)], [("Yak", 1), ("Emu", 2)], [("Zebra", 1), ("RAG", 2)]]
    assert sorted(board("recall").values()) == expected


def test_study_forms_on_a_corrected_release_once_two_systems_are_rescored(study, tmp_path):
    corrected = install_recall(tmp_path, "v2", size=SIZE - 1)
    expected = [[("Zebra", None)], [("Zebra", 1), ("RAG", 2)]]
    for receipt, rows in zip(study, expected, strict=True):
        by_maintainer.rescore(receipt.submission, MAINTAINER, corrected)
        work_off_queue()
        assert ranks(release="v2") == rows
    assert ranks(release="v1") == [("Zebra", 1), ("RAG", 2)]
    by_submitter.withdraw(study[0].submission)
    assert ranks(release="v2") == [("RAG", None)]


def test_private_run_makes_no_study_until_it_is_published(recall, acme):
    run_by(acme, "Zebra", 45)
    before = current_revision()
    private = run_by(acme, "RAG", 30, private=True)
    assert current_revision() == before
    acme.publish(private)
    assert ranks() == [("Zebra", 1), ("RAG", 2)]


def test_study_ends_with_its_second_system_and_returns_with_it(study):
    by_maintainer.remove(study[0].submission, MAINTAINER)
    assert board("recall") == {"Rig": [("RAG", None)]}
    by_maintainer.restore(study[0].submission, MAINTAINER)
    assert ranks() == [("Zebra", 1), ("RAG", 2)]
    by_submitter.withdraw(study[1].submission)
    assert ranks() == [("Zebra", None)]


@pytest.mark.parametrize("change", [{"memory": "Zebra"}, {"harness": "Another rig"}])
def test_correction_that_leaves_one_system_ends_the_study(study, change):
    study[1].call("patch", body={"description": change})
    assert [rank for _, rank in ranks()] == [None, None]


def test_replacement_on_another_harness_ends_the_study(study, acme):
    run_by(acme, "RAG 2", 35, harness="Another rig", replaces=study[1].id)
    assert sorted(ranks()) == [("RAG 2", None), ("Zebra", None)]


def test_site_judge_gives_the_study_a_second_table(study, judge):
    rejudge()
    work_off_judgings()
    assert ranks(judge="site") == [("Zebra", 1), ("RAG", 2)]


def test_run_that_moves_into_the_team_joins_its_study(study, acme):
    late = send(results(range(50), voice="Late"), memory="Late", harness="Rig")
    by_team.move_into_team(late.submission, Owner(acme.team, acme.user))
    assert ranks() == [("Late", 1), ("Zebra", 2), ("RAG", 3)]


def test_study_outlives_its_team(study, acme):
    number = acme.team.pk
    leave(acme.team, acme.user)
    assert cohorts()[0]["study_by"] == f"team {number}, which has ended"
    assert ranks() == [("Zebra", 1), ("RAG", 2)]


def test_harness_that_becomes_known_is_open_to_all(recall, acme):
    stated = {"model": "reader-1", "judge": "judge-1"}
    first = run_by(acme, "Zebra", 45, **stated)
    run_by(acme, "RAG", 30, **stated)
    send(memory="Anyone", harness="Rig", **stated)
    by_maintainer.confirm_harness(first.submission, MAINTAINER, make_known=True)
    assert ranks() == [("Zebra", 1), ("Anyone", 2), ("RAG", 3)]
    assert cohorts()[0]["study_by"] is None


@pytest.mark.parametrize("way", ["action", "form"])
def test_maintainer_is_told_that_a_known_harness_cost_a_study_its_ranks(study, maintainer, way):
    if way == "action":
        page = act(maintainer, "confirm_harness", study[0].id, make_known="on")
    else:
        form = {"vocabulary": "harness", "name": "Rig", "reason": "A test"}
        page = maintainer.post("/admin/leaderboard/term/add/", form, follow=True)
    assert "This took the rank from 2 results." in page.text


def test_lone_run_is_not_called_first_of_one(recall):
    page = send(memory="Lone").result.get_absolute_url()
    assert ranks() == [("Lone", 1)]
    for path in ("/benchmarks/recall/", page, f"{page}badge.svg"):
        text = Client().get(path).text
        assert "nothing else was run this way" in text.lower()
        assert "1 of 1" not in text
