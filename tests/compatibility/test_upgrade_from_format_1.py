"""An installation that format 1 wrote opens whole after `memboard setup`, and goes on working."""

import base64
import hashlib

import pytest

from tests.compatibility import answers, client
from tests.compatibility.answers import assert_none
from tests.compatibility.client import RESULTS, SUBMISSIONS, Browser
from tests.compatibility.dumps import DATABASES, FORMAT_1, Dump
from tests.compatibility.upgrading import upgraded

pytestmark = pytest.mark.repeated_on_other_servers

TOPICS = ["boards", "csv", "results", "pages", "submissions", "receipts", "evidence", "archives"]


@pytest.fixture(scope="module", params=DATABASES)
def site(request, tmp_path_factory):
    """The tests that change it each use submissions of their own, so their order is free."""
    with upgraded(Dump(FORMAT_1, request.param), tmp_path_factory.mktemp(request.param)) as site:
        yield site


@pytest.fixture(scope="module")
def reviewer(site):
    with Browser(site.stack) as browser:
        browser.sign_in("reviewer")
        yield browser


@pytest.mark.parametrize("topic", TOPICS)
def test_answers_are_those_of_format_1(site, topic):
    assert_none(site.changes(topic))


def test_admin_keeps_its_log_timelines_and_review_queues(site):
    assert_none(site.changes("admin"))


def test_every_benchmark_keeps_its_releases(site):
    recorded = site.question("releases", "all")["answer"]["json"]
    found = site.first_responses["releases", "all"].json()
    assert_none(answers.differences(releases_by_name(recorded), releases_by_name(found)))


def releases_by_name(benchmarks):
    named = {}
    for benchmark in benchmarks:
        releases = {release["name"]: release for release in benchmark["releases"]}
        fields = dict.fromkeys(benchmark["cohort_fields"])  # it may gain some
        named[benchmark["key"]] = {**benchmark, "releases": releases, "cohort_fields": fields}
    return named


def test_queued_attempt_is_validated_and_replaces_the_earlier_run(site):
    status = site.stack.settled(site.receipt("queued"))
    assert [attempt["status"] for attempt in status["attempts"]] == ["accepted"]
    result = site.result(status["result_id"])
    assert list(result["outcomes"].values()) == [1, 1, 0, 1, 1]
    assert result["rank"] == 1
    assert result["earlier_runs"] == 1
    listed = [row["id"] for row in client.rows(site.stack, "locomo", release="tiny")]
    assert status["result_id"] in listed
    assert site.old_result_id("full") not in listed


def test_unfinished_upload_needs_only_its_missing_parts(site):
    receipt = site.receipt("unfinished")
    data = base64.b64decode(site.dump.record["unfinished_file"])
    assert client.finish(site.stack, receipt, data) == [1, 3]
    status = site.stack.settled(receipt)
    assert status["status"] == "accepted"
    assert status["sha256"] == hashlib.sha256(data).hexdigest()
    [row] = site.demo_rows("unfinished")
    assert row["score"] == 95
    assert row["rank"] == 1


def test_revalidation_keeps_a_results_id_outcomes_and_evidence(site):
    names = ["shared", "verified", "settled", "on twin", "subset", "picked", "partial credit"]
    done = site.stack.run("revalidate", *(site.receipt(name)["id"] for name in names))
    assert done.returncode == 0, done.stderr
    kept = ("id", "score", "outcomes", "summary", "cohort", "trust", "harness_confirmed")
    lines = []
    for name in names:
        status = site.stack.settled(site.receipt(name), attempts=2)
        assert status["status"] == "accepted", (name, status["message"])
        recorded = site.question("results", name)["answer"]["json"]
        found = site.result(status["result_id"])
        lines += answers.differences({key: recorded[key] for key in kept}, found, name)
    for name, question in site.dump.record["topics"]["evidence"].items():
        if name.startswith(("subset", "picked", "partial credit", "on twin", "shared,")):
            response = answers.ask(site.stack, site.maintainer, question)
            lines += [f"{name}: {line}" for line in answers.changes(question, response)]
    assert_none(lines)


def test_flagged_run_gets_its_rank_back_once_it_is_accepted(site):
    receipt = site.receipt("flagged")
    site.maintainer.act(SUBMISSIONS, "rerun", receipt["id"])
    site.stack.settled(receipt, attempts=3)
    result = site.result(site.old_result_id("flagged"))
    assert result["rank"] is not None
    history = [validation["status"] for validation in result["validations"]]
    assert history == ["accepted", "rejected", "accepted"]


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("shared", {}),
        ("on twin", {"release": "demo"}),
        ("picked", {"benchmark": "locomo", "release": "tiny", "run": "top_50"}),
    ],
    ids=["same release", "equivalent release", "same run of a file"],
)
def test_old_archive_uploaded_again_points_to_its_row(site, name, target):
    status = site.upload_again(name, **target)
    assert status["duplicate"]
    assert status["result_id"] == site.old_result_id(name)


def test_withdrawn_archive_uploaded_again_gets_a_row(site):
    assert not site.upload_again("withdrawn")["duplicate"]
    assert len(site.demo_rows("withdrawn again")) == 1
    assert site.demo_rows("withdrawn") == []


def test_removal_outlasts_a_new_upload_until_staff_restore_it_by_a_groups_right(site, reviewer):
    assert site.upload_again("removed")["result_id"] is None
    assert reviewer.act(SUBMISSIONS, "restore", site.receipt("removed")["id"]).is_success
    assert site.status("removed")["status"] == "accepted"
    memories = [row["memory"] for row in site.demo_rows("removed")]
    assert memories == ["Synthetic removed"]


def test_staff_publish_a_held_run_by_a_permission_of_their_own(site, reviewer):
    assert site.demo_rows("held") == []
    reviewer.act(SUBMISSIONS, "publish", site.receipt("held")["id"])
    [row] = site.demo_rows("held")
    assert len(site.result(row["id"])["outcomes"]) == 60


def test_staff_are_offered_the_same_actions_and_no_others(site, reviewer):
    lines = []
    for path, recorded in site.dump.record["staff_actions"].items():
        lines += answers.differences(recorded["status"], reviewer.get(path).status_code, path)
        offered = reviewer.actions(path)
        lines += [f"{path}: lost {name}" for name in recorded["allowed"] if name not in offered]
        lines += [f"{path}: gained {name}" for name in recorded["refused"] if name in offered]
    assert_none(lines)


def test_staff_are_still_refused_an_action_that_a_maintainer_may_take(site, reviewer):
    key = site.receipt("reviewed")["id"]
    reviewer.act(SUBMISSIONS, "verify", key)
    assert site.demo_rows("reviewed")[0]["trust"] == "validated"
    site.maintainer.act(SUBMISSIONS, "verify", key)
    assert site.demo_rows("reviewed")[0]["trust"] == "verified"


def test_same_figures_imported_again_add_no_row_and_undo_no_change(site, reviewer):
    def imported():
        rows = client.rows(site.stack, "dolphinbench", release="demo")
        return {row["id"]: row["rank"] is not None for row in rows if row["source"]}

    before = imported()
    figures = site.dump.record["figures"]
    reviewer.import_figures(figures["release"], figures["table"])
    assert imported() == before
    assert before[site.dump.record["published"]["corrected"]]


def test_removed_published_row_can_be_restored(site, reviewer):
    key = site.dump.record["published"]["shipped and removed"]
    reviewer.act(RESULTS, "restore", key)
    assert key in [row["id"] for row in client.rows(site.stack, "wirecat")]


def test_old_receipt_corrects_its_row_which_keeps_the_version_from_its_harnesss_name(site):
    client.correct(site.stack, site.receipt("versioned"), memory="Synthetic renamed")
    [row] = site.demo_rows("renamed")
    assert row["id"] == site.old_result_id("versioned")
    assert row["harness_version"] == "0.3"
    client.correct(site.stack, site.receipt("versioned"), harness="Hermes 0.4")
    assert site.demo_rows("renamed")[0]["harness_version"] == "0.4"


def test_withdrawing_the_newer_run_gives_the_row_back_to_the_replaced_one(site):
    assert site.demo_rows("replaced") == []
    site.stack.call(site.receipt("replacing"), "DELETE").raise_for_status()
    assert [row["id"] for row in site.demo_rows("replaced")] == [site.old_result_id("replaced")]
