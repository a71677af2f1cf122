"""The pages say in words who leads, how sure that is, and where a figure comes from."""

from html import unescape
from xml.etree import ElementTree

import pytest
from django.test import Client
from django.utils.html import strip_tags

from leaderboard.board import sections
from leaderboard.releases.installing import install
from tests.support.portal import publish, submit
from tests.support.recall import results, send, write_recall
from validation.declared import read_declaration
from validation.registry import BENCHMARKS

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


def test_the_home_page_gives_a_lone_run_no_rank(recall):
    send(results(), memory="Ant")
    card = words_on("/").partition("Ant")[0]
    assert card.endswith("No other ranked run was made this way. RankMemory systemScore, percent –")


def test_a_benchmark_with_only_a_synthetic_release_points_to_its_results(tmp_path):
    install(*read_declaration(write_recall(tmp_path)), "v1", synthetic=True)
    send(results())
    words = words_on("/benchmarks/recall/")
    assert "Other releases have results: v1 (synthetic)." in words
    assert "takes no uploads" not in words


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
    assert "No run here has a rank. “Reported” figures are unchecked" in words_on(BOARD)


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


def test_a_subsets_table_says_so_once_and_tags_no_row(recall, client):
    result = send(results(size=30)).result
    assert "These runs cover only part of the benchmark." in words_on("/benchmarks/recall/")
    assert "tag subset" not in client.get("/benchmarks/recall/").text
    assert "tag subset" in client.get(result.get_absolute_url()).text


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


def test_a_results_page_opens_with_what_its_score_means(release):
    [result] = publish_passes(release, Ant=45)
    meaning = "Ant scored 75.0% on DolphinBench. That is the share of the tests that the agent"
    assert meaning in words_on(result.get_absolute_url())


def test_every_built_in_benchmark_says_what_its_score_means():
    assert [key for key, benchmark in BENCHMARKS.items() if not benchmark.score_meaning] == []


def test_overlapping_intervals_do_not_contradict_a_paired_test_that_finds_a_gap(recall):
    ahead = send(results(range(40)), memory="Ahead").result
    behind = send(results(range(32), voice="Behind"), memory="Behind").result
    words = words_on(ahead.get_absolute_url())
    assert "Its interval overlaps with another run’s, so it could rank from 1 to 2." in words
    assert "A paired test of two runs is sharper" in words
    compared = words_on(f"/compare/?a={ahead.pk}&b={behind.pk}")
    assert "that is more than noise" in compared
    assert "own intervals overlap, but this test is sharper" in compared


def test_a_condition_that_neither_run_states_is_no_difference(recall):
    first = send(results(range(40)), harness="Own", model="one").result
    second = send(results(range(30), voice="Second"), harness="Own", model="two").result
    words = words_on(f"/compare/?a={first.pk}&b={second.pk}")
    assert "Reader model: one in the first, and two in the second" in words
    assert "Judge model:" not in words
