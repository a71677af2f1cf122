"""The gate must not pass a regression: which run `last` means, and when there is none."""

import pytest

from tests.support.recall import install_recall, results, send

pytestmark = pytest.mark.usefixtures("recall")
GOOD = results(range(55))
BAD = results(range(20))
STILL_BAD = results(range(19))


@pytest.fixture
def good(acme):
    return acme.send(GOOD)


@pytest.fixture
def failed(acme, good):
    receipt = acme.send(BAD)
    assert acme.gate(receipt)["worse"]
    return receipt


def post(team, receipt, action, **body):
    path = f"/api/v1/submissions/{receipt.id}/{action}"
    return team.api.post(path, body, content_type="application/json")


def baseline_of(team, data, **description):
    return team.gate(team.send(data, **description))["baseline"]["id"]


def test_a_run_that_lacks_a_question_is_compared_on_the_others(acme, good):
    verdict = acme.gate(acme.send(results(range(5), size=59)))
    assert verdict["worse"]
    assert verdict["questions"] == 59
    assert verdict["difference"] == pytest.approx(-100 * 50 / 59)
    assert "on the 59 questions that both have" in verdict["sentence"]
    assert "lacks 1 question" in verdict["sentence"]


def test_a_failed_run_is_not_the_next_baseline(acme, good, failed):
    assert baseline_of(acme, STILL_BAD) == good.result.pk
    assert "This run failed the gate" in acme.browser.get(failed.page).text
    assert acme.browser.get("/runs/").text.count("failed the gate") == 2


def test_a_run_that_failed_against_a_named_one_is_not_the_next_baseline(acme, good):
    assert acme.gate(acme.send(BAD), good.id)["worse"]
    assert baseline_of(acme, STILL_BAD) == good.result.pk


def test_looking_back_at_an_old_run_does_not_fail_it(acme):
    old = acme.send(BAD)
    assert acme.gate(old, acme.send(GOOD).id)["worse"]
    assert old.submission.gate_state == "not_asked"


@pytest.mark.parametrize("way", ["page", "api", "publishing"])
def test_a_failed_run_that_the_team_accepts_is_the_baseline(acme, failed, way):
    if way == "page":
        acme.browser.post(failed.page, {"action": "baseline"})
    else:
        post(acme, failed, "baseline" if way == "api" else "publish")
    assert acme.gate(failed)["worse"]
    assert not acme.gate(acme.send(BAD))["worse"]
    assert not acme.gate(acme.send(STILL_BAD))["worse"]


def test_an_old_run_that_is_accepted_comes_before_newer_ones(acme, good):
    acme.send(BAD)
    post(acme, good, "baseline")
    assert baseline_of(acme, STILL_BAD) == good.result.pk


def test_a_copy_of_a_failed_run_is_no_baseline(acme, good, failed):
    acme.send(BAD)
    assert baseline_of(acme, STILL_BAD) == good.result.pk


@pytest.mark.parametrize("is_first_gated", [True, False])
def test_a_public_run_and_its_duplicate_fail_alike(acme, good, is_first_gated):
    original = acme.send(BAD, private=False)
    if is_first_gated:
        assert acme.gate(original)["worse"]
    duplicate = acme.send(BAD, private=False)
    assert acme.gate(duplicate)["worse"]
    assert post(acme, duplicate, "baseline").status_code == 409
    assert baseline_of(acme, STILL_BAD) == good.result.pk


def test_a_run_whose_job_was_cancelled_is_no_baseline(acme, good):
    post(acme, acme.send(BAD), "gate")
    assert baseline_of(acme, STILL_BAD) == good.result.pk


def test_a_trial_that_passes_is_no_baseline(acme, good):
    trial = acme.send(results(range(54)))
    post(acme, trial, "gate", trial=True)
    assert not acme.gate(trial)["worse"]
    assert baseline_of(acme, STILL_BAD) == good.result.pk


@pytest.mark.parametrize("change", [{"model": "reader-2"}, {"memory": "New", "harness": "Our rig"}])
def test_a_changed_condition_is_no_first_run(acme, good, change):
    verdict = acme.gate(acme.send(BAD, **change))
    assert verdict["worse"]
    assert "not run the same way" in verdict["sentence"]


def test_a_smoke_test_does_not_stand_in_for_a_full_run(acme, good):
    assert not acme.gate(acme.send(results(range(8), size=8)))["worse"]
    assert baseline_of(acme, BAD) == good.result.pk


def test_a_subset_that_passed_hides_no_fall_on_the_other_questions(acme, good):
    assert not acme.gate(acme.send(results(range(35), size=35)))["worse"]
    verdict = acme.gate(acme.send(results(range(35))))
    assert verdict["worse"]
    assert verdict["baseline"]["id"] == good.result.pk


def test_a_gain_in_a_run_that_lacks_a_question_must_be_kept(acme):
    acme.send(BAD)
    assert not acme.gate(acme.send(results(range(55), size=59)))["worse"]
    assert acme.gate(acme.send(results(range(21))))["worse"]


def test_an_accepted_subset_ends_the_comparison_with_older_runs(acme, good):
    post(acme, acme.send(results(range(20), size=59)), "baseline")
    assert not acme.gate(acme.send(results(range(19), size=59)))["worse"]
    assert not acme.gate(acme.send(BAD))["worse"]


def test_too_few_shared_questions_give_no_answer(acme, good):
    assert "too few" in acme.gate(acme.send(results(range(1), size=5)))["detail"]


def test_no_shared_question_gives_no_answer(acme):
    header, *rows = BAD.splitlines()
    acme.send(results(size=30))
    other_half = acme.send(b"\n".join([header, *rows[30:]]))
    assert acme.gate(other_half)["code"] == "not_comparable"


def test_another_release_gives_no_answer_until_a_run_is_accepted(acme, good, tmp_path):
    install_recall(tmp_path, "v2", size=61)

    def send():
        return acme.send(results(range(20), size=61), fields={"release": "v2"})

    first = send()
    assert acme.gate(first)["code"] == "not_comparable"
    assert acme.gate(send())["code"] == "not_comparable"
    post(acme, first, "baseline")
    assert not acme.gate(send())["worse"]


def test_withdrawing_the_only_baseline_makes_no_first_run(acme, good):
    good.call("delete")
    assert acme.gate(acme.send(BAD))["code"] == "not_comparable"
    assert post(acme, good, "baseline").status_code == 409


def test_repeating_a_job_that_failed_the_gate_fails_it_again(acme):
    acme.send(results(range(50)))
    for _ in range(2):
        assert acme.gate(acme.send(results(range(20))))["worse"]


def test_a_run_that_is_moved_into_a_team_counts_the_tries_before_it(acme):
    for right in (30, 35):
        acme.send(results(range(right)))
    best = send(results(range(45)))
    acme.send(results(range(31)))
    acme.browser.post(best.path, {"action": "move", "team": acme.team.pk})
    assert best.run.earlier_tries == 2
