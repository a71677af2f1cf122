"""Wherever a score appears, its caveats do."""

import csv
import io
import json
import re

import pytest

from leaderboard.board.charts import MOST_POINTS
from tests.support.portal import act, publish, submit
from tests.support.runs import archive

pytestmark = pytest.mark.usefixtures("release")
BOARD = "/benchmarks/dolphinbench/"
API = "/api/v1/benchmarks/dolphinbench/results"
GOOD = archive((20, 20, 18), seed=2)
POOR = archive((5, 5, 5), seed=3)


def exported(client, query=""):
    return list(csv.DictReader(io.StringIO(client.get(f"{API}.csv{query}").text.lstrip("\ufeff"))))


def test_provisional_is_said_everywhere(client, release):
    publish(release, {"memory": "Rival", "score": 50})
    result = submit(memory="Recall").result
    page = client.get(result.get_absolute_url())
    assert "provisional" in page.context["citation"]
    assert "provisional" in page.context["bibtex"]
    for address in (
        "/",
        "/feed.atom",
        "/memory/recall/",
        f"{BOARD}by-memory/",
        f"{result.get_absolute_url()}badge.svg",
        f"/api/v1/results/{result.pk}",
        f"{API}.csv",
    ):
        assert "provisional" in client.get(address).text, address
    assert "<title>Recall: 80.0%. Validated, provisional; rank 1" in client.get(BOARD).text


def test_an_upload_does_not_take_an_official_rows_cell(client, release):
    publish(release, {"memory": "Mem0", "score": 70}, {"memory": "Said", "score": 9, "trust": ""})
    submit(GOOD, memory="Mem0")
    lines = client.get(f"{BOARD}by-memory/").context["matrix"].lines
    cells = [(row.result.score, row.standing.rank) for _, [row] in lines]
    assert cells == [(70, "rank 2 of 2"), (9, "no rank")]


def test_a_replaced_run_says_so(client):
    old = submit(GOOD, memory="Old")
    new = submit(POOR, memory="New", replaces=old.path)
    address = old.result.get_absolute_url()
    assert "replaced" in client.get(address).context["citation"]
    assert "replaced" in client.get(f"{address}badge.svg").text
    answer = client.get(f"/api/v1/results/{old.result.pk}").json()
    assert answer["unranked_because"] == "Another run has replaced it."
    compared = client.get(f"/compare/?a={old.result.pk}&b={new.result.pk}").text
    assert "Old has no rank." in compared
    assert "points above" not in compared

    new.call("delete")
    assert "earlier run" not in client.get(BOARD).text


def test_a_rename_leaves_a_public_trace(client):
    receipt = submit(memory="FlipMem")
    receipt.call("patch", body={"description": {"memory": "Zep"}})
    assert "shown before as “FlipMem”" in client.get(receipt.result.get_absolute_url()).text


def test_a_result_that_has_gone_says_how_and_when(client, maintainer):
    withdrawn = submit(GOOD)
    removed = submit(POOR)
    withdrawn.call("delete")
    act(maintainer, "remove", removed.id, reason="Private words")
    for receipt, how in ((withdrawn, "withdrawn by its author"), (removed, "removed by a maint")):
        page = client.get(receipt.result.get_absolute_url())
        assert page.status_code == 410
        assert re.search(rf"{how}\w* on \d+ \w+ \d{{4}}", page.text)
        assert "Private words" not in page.text


def test_charts_keep_the_whole_pareto_front_in_any_order(client, release):
    dear = [{"memory": f"Dear {n}", "score": 90 - n, "cost_usd": 100 + n} for n in range(25)]
    publish(release, *dear, {"memory": "Cheap", "score": 10, "cost_usd": 1})
    drawn = []
    for query in ("", "?sort=memory", "?sort=score"):
        intervals, cost = client.get(BOARD + query).context["charts"]
        assert len(intervals.points) == MOST_POINTS
        drawn.append([(point.label, point.on_front) for point in cost.points])
    assert drawn[0] == drawn[1] == drawn[2]
    assert {label for label, on_front in drawn[0] if on_front} == {"Dear 0", "Cheap"}


def test_a_published_note_is_on_the_results_page_and_in_the_api_but_is_no_tag(client, release):
    [result] = publish(release, {"memory": "Tuned", "score": 50, "note": "Tuned on three."})
    assert "with a note" not in client.get(BOARD).text
    assert "Tuned on three." in client.get(result.get_absolute_url()).text
    caveats = client.get(f"/api/v1/results/{result.pk}").json()["caveats"]
    assert {"key": "noted", "label": "with a note", "meaning": "Tuned on three."} in caveats


def test_a_row_shows_its_source(client, release):
    row = {"memory": "Tuned", "score": 50}
    publish(release, row | {"source": "owner/code results.md", "link": "https://example.com/code"})
    page = client.get(BOARD).text
    assert re.search(r'<a href="https://example.com/code"[^>]*>owner/code</a>', page)


def test_two_runs_of_one_memory_can_be_told_apart(client):
    first = submit(GOOD, memory="Mem0").result
    second = submit(POOR, memory="Mem0").result
    [section] = client.get(BOARD).context["board"].sections
    names = [row.name for row in section.rows]
    assert len(set(names)) == 2
    sentence = client.get(f"/compare/?a={first.pk}&b={second.pk}").context["comparison"].sentence
    assert sentence.startswith(f"{names[0]} scores 71.7 points above {names[1]}")


def test_exports_follow_the_boards_order(client, release):
    publish(
        release,
        {"memory": "Said", "score": 99, "trust": "reported"},
        {"memory": "Dear", "score": 70, "cost_usd": 9},
        {"memory": "Cheap", "score": 60, "cost_usd": 1},
    )
    assert [row["memory"] for row in exported(client)] == ["Dear", "Cheap", "Said"]
    assert [row["memory"] for row in exported(client, "?sort=cost")] == ["Cheap", "Dear", "Said"]
    assert "results.csv?sort=cost" in client.get(f"{BOARD}?sort=cost").text


@pytest.mark.parametrize(
    ("query", "shown"),
    [("trust=Official", "official"), ("confirmed=maybe", "maybe"), ("harness=Mastra", "Mastra")],
)
def test_filter_boxes_show_what_was_asked(client, query, shown):
    assert f" selected>{shown}</option>" in client.get(f"{BOARD}?{query}").text


def test_filters_search_every_cohort_and_stay_across_the_tabs(client, release):
    [result] = publish(release, {"memory": "Mem0", "score": 70})
    page = client.get(f"{BOARD}?cohort={result.cohort_id}&q=mem").text
    assert 'name="cohort"' not in page
    assert f'href="{BOARD}by-memory/?q=mem"' in page
    assert f'href="{BOARD}?q=mem"' in client.get(f"{BOARD}by-memory/?q=mem").text


@pytest.mark.parametrize("path", ["/api/v1/nothing", "/api/v1/", "/api/v2/benchmarks"])
def test_an_unknown_api_path_answers_in_json(client, path):
    answer = client.get(path)
    assert (answer.status_code, json.loads(answer.content)["code"]) == (404, "not_found")


def test_the_home_page_prefers_rows_that_a_maintainer_vouches_for(release, client):
    publish(release, *({"memory": f"Official {n}", "passes": n} for n in (10, 20)))
    submit(memory="Upstart")
    card = client.get("/").context["cards"][0]
    assert [(row.run.memory, row.rank) for row in card.rows] == [
        ("Official 20", 2),
        ("Official 10", 3),
        ("Upstart", 1),
    ]
    assert "provisional" in card.rows[2].standing.marks
