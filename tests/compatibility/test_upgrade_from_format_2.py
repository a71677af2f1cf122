"""An installation that format 2 wrote opens whole after `memboard setup`, and goes on working."""

from contextlib import contextmanager

import pytest

from tests.compatibility import client, corrections
from tests.compatibility.answers import assert_none, plain_text
from tests.compatibility.client import Browser
from tests.compatibility.dumps import DATABASES, FORMAT_2, Dump
from tests.compatibility.upgrading import upgraded
from tests.support.judge import StandIn
from tests.support.services import eventually
from tests.support.stack import PASSWORD

pytestmark = pytest.mark.repeated_on_other_servers

TOPICS = ["boards", "csv", "results", "pages", "submissions", "receipts", "archives", "team"]


@pytest.fixture(scope="module", params=DATABASES)
def database(request):
    return request.param


@pytest.fixture(scope="module")
def judge(database):
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def site(database, judge, tmp_path_factory):
    """The tests that change it each use submissions of their own, so their order is free."""
    folder = tmp_path_factory.mktemp(database)
    with upgraded(Dump(FORMAT_2, database), folder, **judge.environment()) as site:
        yield site


@contextmanager
def signed_in(site, address):
    with Browser(site.stack) as browser:
        browser.submit("/accounts/login/", login=address, password=PASSWORD)
        yield browser


@pytest.mark.parametrize("topic", [*TOPICS, "admin"])
def test_answers_are_those_of_format_2(site, topic):
    assert_none(site.changes(topic, corrections.of_format_2))


def test_half_finished_judging_pays_only_for_the_verdicts_that_it_lacks(site, judge):
    def judged():
        rows = client.rows(site.stack, "locomo", release="tiny", judge="site")
        return {row["memory"]: row["score"] for row in rows}

    eventually(lambda: len(judged()) == 2)
    assert judged() == {"Synthetic judged": 75, "Synthetic half judged": 75}
    recorded = site.question("submissions", "half judged")["answer"]["json"]["judging"]
    assert len(judge.calls) == recorded["total"] - recorded["done"]


def test_member_signs_in_and_alone_sees_the_private_run(site):
    page = f"/runs/{site.receipt('private, worse')['id']}/"
    with signed_in(site, "member@example.com") as member:
        assert "Synthetic private" in member.get(page).text
        assert "member@example.com" in member.get(site.dump.record["team_page"]).text
    assert site.stack.http.get(page).is_redirect
    assert site.maintainer.get(page).status_code == 404


def test_old_token_publishes_a_private_run(site):
    receipt = site.receipt("private, first") | {"token": site.dump.record["tokens"]["working"]}
    site.stack.call(receipt, "POST", "/publish").raise_for_status()
    [row] = site.demo_rows("private")
    recorded = site.question("team", "runs, by the working token")["answer"]["json"]["runs"]
    [run] = [each for each in recorded if each["id"] == receipt["id"]]
    assert row["id"] == run["result_id"]
    assert row["rank"] == 1


def test_old_invitation_lets_somebody_join(site):
    with signed_in(site, "reader@example.com") as reader:
        reader.submit(site.dump.record["invitation"])
        assert reader.get(site.dump.record["team_page"]).status_code == 200


def test_open_report_can_be_upheld(site):
    page = f"/results/{site.old_result_id('reported')}/"
    report = "A synthetic report on reported"
    assert report not in plain_text(site.stack.http.get(page).text)
    site.maintainer.act("/admin/leaderboard/dispute/", "uphold", 2)
    assert report in plain_text(site.stack.http.get(page).text)
