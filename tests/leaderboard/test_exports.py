"""An exported table is the one on the screen, and its notes are true of its rows."""

import re
from datetime import UTC, datetime

import pytest
from django.utils import timezone
from django.utils.html import strip_tags
from markdown_it import MarkdownIt

from submissions.judging.worker import work_off_judgings
from tests.support.exports import csv_rows, downloads, markdown_rows
from tests.support.portal import publish, submit
from tests.support.recall import results, send

BOARD = "/benchmarks/dolphinbench/"
RECALL = "/benchmarks/recall/"


@pytest.fixture
def published(release):
    rows = [("Dear", 50, 900, 2.5), ("Cheap", 30, 1.5, 0.25), ("Other", 40, 20, 1)]
    fields = ("memory", "passes", "cost_usd", "median_latency_seconds")
    return publish(release, *(dict(zip(fields, row, strict=True)) for row in rows))


def test_an_export_has_the_screens_filter_order_cost_and_latency(published):
    page = f"{BOARD}?q=ea&sort=cost"
    [markdown] = downloads(page, "Markdown")
    [latex] = downloads(page, "LaTeX")
    shown = [
        (row["Rank"], row["Memory system"], row["Cost"], row["Median seconds"])
        for row in markdown_rows(markdown)
    ]
    assert shown == [("3", "`Cheap`", r"\$1.50", "0.25"), ("1", "`Dear`", r"\$900.00", "2.5")]
    assert re.findall(r"raggedright (Cheap|Dear|Other)", latex) == ["Cheap", "Dear"]
    assert [row["memory"] for row in csv_rows(downloads(page, "CSV")[0])] == ["Cheap", "Dear"]
    for text in (markdown, latex):
        assert "q=ea" in text
        assert "ascending order of cost" in text


def test_an_export_has_each_figure_that_the_screen_has(published, client):
    submit(memory="Built-in")
    head = re.search(r"<thead>.*?</thead>", client.get(BOARD).text, re.S)[0]
    cells = re.findall(r'class="num".*?>(.*?)</th>', head)
    on_screen = [" ".join(strip_tags(cell).split()) for cell in cells]
    exported = list(markdown_rows(downloads(BOARD, "Markdown")[0])[0])
    assert len(on_screen) > 5
    assert set(on_screen) <= set(exported)


def test_published_figures_name_their_source_and_claim_no_validation(published):
    for text in (*downloads(BOARD, "Markdown"), *downloads(BOARD, "LaTeX")):
        assert text.count("A test") == 1
        assert text.count("maintainers published this figure") == 1
        assert "recomputed" not in text
    submit()
    assert re.search("For validated rows: .* recomputed", downloads(BOARD, "Markdown")[0])


def test_the_site_judges_table_does_not_say_that_it_rests_on_the_submitters(recall, judge):
    send()
    work_off_judgings()
    [judged] = downloads(RECALL, "Markdown")
    [submitted] = downloads(f"{RECALL}?judge=submitted", "Markdown")
    assert "submitter's judge" in submitted
    assert "submitter's judge" not in judged
    assert "As submitted" in markdown_rows(judged)[0]


def test_one_reason_for_having_no_rank_is_said_once(recall):
    for name in ("First", "Second"):
        send(results(range(0), credited=range(60), voice=name), memory=name)
    send()
    for text in (*downloads(RECALL, "Markdown"), *downloads(RECALL, "LaTeX")):
        assert text.count("recorded verdicts doubtful") == 1


def test_the_markdowns_link_opens_the_same_table(published, client):
    [markdown] = downloads(f"{BOARD}?sort=-cost&trust=official", "Markdown")
    [address] = re.findall('href="([^"]+)"', MarkdownIt().render(markdown))
    assert downloads(address.replace("&amp;", "&"), "Markdown") == [markdown]


def test_the_runs_shown_apart_are_exported_with_their_conditions_and_no_rank(recall):
    send(results(range(50), voice="Z"), memory="Zebra", harness="One rig")
    send(results(range(30), voice="E"), memory="Emu", harness="Another rig")
    rows = markdown_rows(downloads(RECALL, "Markdown")[0])
    assert [row["Memory system"] for row in rows] == ["`Emu`", "`Zebra`"]
    assert "Another rig" in rows[0]["Conditions"]
    assert "Rank" not in rows[0]
    assert "Another rig" in downloads(RECALL, "LaTeX")[0]


def test_a_filter_that_matches_nothing_gives_no_table(published, client):
    response = client.get(f"{BOARD}cohorts/{published[0].cohort_id}.tex?memory=nobody")
    assert response.status_code == 404
    assert "No row of this table matches" in response.text


def test_a_cached_export_says_the_day_on_which_it_is_taken(published, monkeypatch):
    for day in (1, 2):
        monkeypatch.setattr(timezone, "now", lambda day=day: datetime(2031, 3, day, tzinfo=UTC))
        for label in ("LaTeX", "Markdown", "CSV"):
            assert f"2031-03-0{day}" in downloads(BOARD, label)[0]


def test_the_api_and_the_csv_list_cohorts_in_the_boards_order(recall, acme, client):
    for number, model in enumerate(("a-small", "z-large", "z-large")):
        send(results(voice=f"Voice {number}"), memory=f"M{number}", model=model)
    for name in ("Yak", "Emu"):
        acme.send(results(voice=name), False, memory=name, harness="A rig")
    for name in ("B", "A", "C"):
        send(results(voice=name), memory=name, harness=f"{name} lone rig")
    sections = client.get(RECALL).context["board"].sections
    on_board = [row.result.pk for section in sections for row in section.rows]
    api = client.get(f"/api/v1{RECALL}results").json()["cohorts"]
    assert [len(section.rows) for section in sections] == [2, 1, 2, 3]
    assert [row["id"] for cohort in api for row in cohort["rows"]] == on_board
    in_csv = csv_rows(client.get(f"/api/v1{RECALL}results.csv").text)
    assert [row["id"] for row in in_csv] == on_board


def test_outcomes_are_headed_by_ids_or_on_request_by_names(recall, client):
    key = send(memory="=Sum", run_name="first").result.pk

    def headings(**query):
        text = client.get(f"/api/v1{RECALL}outcomes.csv", query).getvalue().decode()
        return list(csv_rows(text)[0])

    assert headings() == ["id", key]
    assert headings(headings="names") == ["id", f"'=Sum (first) [{key}]"]
    assert client.get(f"/api/v1{RECALL}outcomes.csv?headings=nmes").status_code == 400


def test_a_results_bibtex_is_plain_ascii_and_has_an_author(recall, client):
    bibtex = client.get(send(memory="α 记忆").result.get_absolute_url()).context["bibtex"]
    assert r"\alpha" in bibtex
    assert bibtex.isascii()
    assert "author = {{Memboard}}" in bibtex
