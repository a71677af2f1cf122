"""The widest boards fit a laptop's screen, and a ticked row lasts from page to page."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.judge import StandIn
from tests.support.judged_runs import install, judged_score, send
from tests.support.stack import Stack

LAPTOP = {"width": 1280, "height": 800}
BOARD = "/benchmarks/longmemeval/?release=v1"
TYPES = (
    "single-session-user",
    "single-session-assistant",
    "single-session-preference",
    "multi-session",
    "temporal-reasoning",
    "knowledge-update",
)
IDS = [*(f"q{number}" for number in range(23)), "q23_abs"]
LONG_NAME = "A_memory_system_with_a_long_name_and_no_space_in_it"
# Each run has its system's name, its harness, and how many of its answers are right.
RUNS = (
    (LONG_NAME, "LongMemEval official", 18),
    ("Rival", "LongMemEval official", 12),
    ("Baseline", "The team's own harness", 9),
    ("Studied", "The team's own harness", 15),
    ("Loner", "Another_harness_with_a_long_name_and_no_space_in_it", 6),
)


def write_questions(folder):
    questions = [
        {"question_id": key, "question_type": TYPES[day % len(TYPES)]}
        | {"question": f"What did Ana buy on day {day}?", "answer": f"kite{day}."}
        for day, key in enumerate(IDS)
    ]
    (folder / "questions.json").write_text(json.dumps(questions))
    return folder / "questions.json"


def run_file(right):
    lines = ["id,answer,verdict,latency_ms,context_tokens,cost_usd"]
    for day, key in enumerate(IDS):
        answer = f"She got kite{day}." if day < right else f"She got {right} drums."
        lines.append(f"{key},{answer},{day < right},123456,1234567,123.45")
    return "\n".join(lines).encode()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wide")
    with StandIn() as judge, Stack(folder, **judge.environment()) as stack:
        install(stack, "longmemeval", write_questions(folder))
        team = json.loads(stack.run("team", "add", "Acme", "--json").stdout)
        for memory, harness, right in RUNS:
            about = {"harness": harness, "model": "gpt-4o"}
            send(stack, "longmemeval", run_file(right), memory, team["token"], **about)
        for memory, _, _ in RUNS:
            judged_score(stack, memory)
        yield stack


def widest_overflow(page):
    overflows = page.eval_on_selector_all(
        "table", "all => all.map(e => e.offsetWidth - e.parentElement.clientWidth)"
    )
    return max(overflows)


@pytest.mark.parametrize("judge", ["site", "submitted"])
def test_no_table_is_wider_than_its_box(new_page, site, judge):
    page = new_page(viewport=LAPTOP)
    page.goto(f"{site.url}{BOARD}&judge={judge}")
    page.eval_on_selector_all("details", "all => all.forEach(e => e.open = true)")
    for kind in ("LongMemEval official", "in a study by", "Shown apart"):
        section = page.locator(".cohort", has=page.get_by_role("heading", name=kind))
        for column in ("Cost", "p95 seconds", "Input tokens", "Abstention", "Preference"):
            expect(section.get_by_role("columnheader", name=column)).to_be_visible()
    assert widest_overflow(page) <= 0


def test_a_snapshot_of_that_board_fits_too(new_page, site):
    site.run("release", "freeze", "longmemeval", "v1", "wide")
    page = new_page(viewport=LAPTOP)
    page.goto(f"{site.url}/benchmarks/longmemeval/snapshots/wide/")
    expect(page.get_by_role("columnheader", name="Input tokens").first).to_be_visible()
    assert widest_overflow(page) <= 0
    report = Axe().run(page)
    assert report.violations_count == 0, report.generate_report()


def test_the_table_of_all_systems_on_all_benchmarks_fits(new_page, site):
    page = new_page(viewport=LAPTOP)
    page.goto(f"{site.url}/memory/")
    assert widest_overflow(page) <= 0


def test_sorting_by_a_folded_score_leaves_its_table_open(page, site):
    page.goto(f"{site.url}{BOARD}&q=Rival")
    page.get_by_text("More scores of these runs").first.click()
    page.get_by_role("link", name="Preference").first.click()
    expect(page.locator("[aria-sort=descending]").first).to_be_visible()
    report = Axe().run(page)
    assert report.violations_count == 0, report.generate_report()


def test_a_row_ticked_on_one_page_is_compared_with_one_on_another(page, site):
    page.goto(f"{site.url}{BOARD}&q=Rival")
    page.get_by_label("Compare Rival").first.check()
    page.goto(f"{site.url}{BOARD}&q=Loner")
    expect(page.locator("#ticked-elsewhere").get_by_label("Rival")).to_be_checked()
    page.get_by_label("Compare Loner").check()
    page.get_by_role("button", name="Compare two ticked rows").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Rival and Loner")

    page.goto(site.url + BOARD)
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(0)
