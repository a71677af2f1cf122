"""One set of answers has one rank under the site judge, and a removed set has none."""

import pytest

from submissions.judging.worker import work_off_judgings
from tests.support.portal import act, board
from tests.support.recall import results, send

pytestmark = pytest.mark.usefixtures("recall", "stand_in")
ONE_VERDICT_CHANGED = results(credited=range(41))
NO_VERDICTS = results(columns=("answer",))


def ranks(**query):
    work_off_judgings()
    return dict(row for rows in board("recall", **query).values() for row in rows)


def test_first_run_with_the_answers_has_their_rank_until_it_leaves(client):
    first = send(memory="First")
    send(ONE_VERDICT_CHANGED, memory="Second")
    third = send(NO_VERDICTS, memory="Third")
    assert ranks(judge="site") == {"First": 1, "Second": None, "Third": None}
    assert ranks() == {"Second": 1, "First": 2}
    assert "An earlier run has the same answers" in third.status()["message"]
    first.call("delete")
    assert ranks(judge="site") == {"Second": 1, "Third": None}


def test_removed_answers_have_no_rank_until_a_maintainer_accepts_them(maintainer):
    act(maintainer, "remove", send().id)
    changed = send(ONE_VERDICT_CHANGED, memory="Changed")
    bare = send(NO_VERDICTS, memory="Bare")
    assert ranks() == {"Changed": None}
    assert ranks(judge="site") == {"Changed": None, "Bare": None}
    assert "the answers of a removed run" in bare.status()["message"]
    act(maintainer, "confirm_harness", changed.id)
    assert changed.run.harness_confirmed
    queue = maintainer.get("/admin/submissions/submission/", {"needs": "same_answers"})
    assert {each.pk for each in queue.context["cl"].result_list} == {changed.id, bare.id}
    act(maintainer, "clear", changed.id, bare.id)
    assert ranks() == {"Changed": 1}
    assert ranks(judge="site") == {"Changed": 1, "Bare": None}


def test_removal_and_restoring_reach_the_copies_that_are_already_there(maintainer):
    first = send(memory="First")
    send(ONE_VERDICT_CHANGED, memory="Second")
    act(maintainer, "remove", first.id)
    assert ranks() == {"Second": None}
    act(maintainer, "restore", first.id)
    assert ranks() == {"Second": 1, "First": 2}


def test_removing_a_copy_takes_no_rank_from_the_original(maintainer):
    send(memory="Original")
    act(maintainer, "remove", send(ONE_VERDICT_CHANGED, memory="Copy").id)
    send(results(credited=range(42)), memory="Copy again")
    assert ranks() == {"Original": 1, "Copy again": None}
    assert ranks(judge="site") == {"Original": 1, "Copy again": None}


def test_run_that_corrects_its_verdicts_keeps_its_place_before_a_copy():
    original = send(memory="Original")
    send(ONE_VERDICT_CHANGED, memory="Copy")
    send(results(credited=range(39)), memory="Corrected", replaces=original.path)
    assert ranks(judge="site") == {"Corrected": 1, "Copy": None}


def test_answers_that_were_removed_before_they_were_judged_have_no_rank(maintainer):
    act(maintainer, "remove", send(NO_VERDICTS).id)
    send(memory="Again")
    assert ranks(judge="site") == {"Again": None}
