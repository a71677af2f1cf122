"""The pages say in words who leads, how sure that is, and where a figure comes from."""

from html import unescape
from xml.etree import ElementTree

import pytest
from django.test import Client
from django.utils.html import strip_tags

from leaderboard.board import sections
from tests.support.portal import publish, submit

pytestmark = pytest.mark.usefixtures("release")
BOARD = "/benchmarks/dolphinbench/"


def words_on(address):
    return " ".join(unescape(strip_tags(Client().get(address).text)).split())


def publish_passes(release, **passes):
    return publish(release, *({"memory": name, "passes": count} for name, count in passes.items()))


def test_a_lead_is_called_clear_when_no_interval_overlaps(release):
    publish_passes(release, Ant=54, Bee=15)
    assert "Ant leads with 90.0%. The lead is clear" in words_on(BOARD)


def test_a_lead_within_the_intervals_points_to_the_test_of_the_gap(release, client):
    ant, bee, _ = publish_passes(release, Ant=45, Bee=42, Cat=3)
    words = words_on(f"{BOARD}?sort=score")
    assert "Ant leads with 75.0%." in words
    assert "overlaps with that of 1 other run, so" in words
    assert f'href="/compare/?a={ant.pk}&amp;b={bee.pk}"' in client.get(BOARD).text


def test_a_filter_does_not_make_a_run_the_leader(release):
    publish_passes(release, Ant=45, Bee=45, Cat=3)
    assert "Cat leads" not in words_on(f"{BOARD}?q=cat")
    assert "Bee shares the lead with 1 other run, at 75.0%." in words_on(f"{BOARD}?q=bee")


def test_a_provisional_lead_is_called_so(release):
    publish_passes(release, Ant=3)
    submit(memory="Upstart")
    assert "Its rank is provisional" in words_on(BOARD)


def test_a_table_of_reported_figures_says_why_nobody_leads(release):
    publish(release, {"memory": "Said", "score": 99, "trust": "reported"})
    assert "No run here has a rank. A “reported” figure was published elsewhere" in words_on(BOARD)


def test_a_shared_source_is_named_once_and_whole(release):
    source = "an-owner/a-repository-with-a-rather-long-name"
    rows = [{"memory": name, "score": 50, "source": f"{source} {name}.md"} for name in "AB"]
    publish(release, *rows)
    words = words_on(BOARD)
    assert f"Source: {source}" in words
    assert words.count(source) == 1


def test_each_of_several_sources_names_its_rows(release):
    sources = {"A": "one/code", "B": "two/code", "C": "one/code"}
    rows = [
        {"memory": name, "score": 50 - ord(name) / 9, "source": sources[name]} for name in "ABC"
    ]
    publish(release, *rows)
    words = words_on(BOARD)
    assert "Source of A, C: one/code" in words
    assert "Source of B: two/code" in words


def test_runs_apart_show_once_with_the_newest_first(release, client, monkeypatch):
    monkeypatch.setattr(sections, "COHORTS_PER_PAGE", 1)
    monkeypatch.setattr(sections, "ROWS_PER_COHORT", 2)
    publish(release, *({"memory": "Ant", "score": 9, "effort": each} for each in ("low", "high")))
    publish(release, *({"memory": name, "score": 9, "harness": f"Own {name}"} for name in "ABZ"))
    _, apart = client.get(BOARD).context["board"].sections
    assert [row.run.memory for row in apart.rows] == ["Z", "B"]
    assert "This table shows 2 runs. See all 3 results." in words_on(BOARD)
    assert "Shown apart" not in words_on(f"{BOARD}?page=2")


@pytest.mark.parametrize("letter", ["n", "W", "語"])
def test_a_badge_fits_a_readme_and_still_shows_its_conditions(release, client, letter):
    [result] = publish(release, {"memory": letter * 60, "score": 50, "model": letter * 70})
    badge = ElementTree.fromstring(client.get(f"{result.get_absolute_url()}badge.svg").content)
    drawn = "".join(text.text for text in badge.iterfind(".//{*}text")).replace(" ", "")
    assert int(badge.get("width")) <= 430
    assert "50.0%Official" in drawn
    assert result.cohort.label.replace(" ", "") in drawn
