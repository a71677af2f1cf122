"""The public pages in Chromium."""

import gzip
import re
from itertools import combinations

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.runs import archive
from tests.support.stack import Stack
from validation.dolphinbench import demo

BOARD = "/benchmarks/dolphinbench/"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("site")) as stack:
        files = {
            "Strong": archive(),
            "Weak": archive((5, 5, 5), 2),
            "Faulty": demo.build_sample("demo-faulty.zip"),
        }
        receipts = {name: stack.upload(data, name) for name, data in files.items()}
        stack.runs = {name: receipt | stack.settled(receipt) for name, receipt in receipts.items()}
        yield stack


def column(page, css):
    return page.locator(".cohort").first.locator(f"tbody {css}").all_inner_texts()


def test_board_opens_on_the_reference_cohort_above_the_fold(page, site):
    page.goto(site.url + BOARD)
    expect(page.get_by_role("heading", level=2).first).to_have_text(
        "Hermes with GPT 5.6 Luna, high effort"
    )
    expect(page.get_by_role("row", name="Supermemory").first).to_be_in_viewport()
    linked = page.eval_on_selector_all(
        "link[rel=stylesheet], script", "all => all.map(e => e.href || e.src)"
    )
    sizes = [len(gzip.compress(site.http.get(file).content)) for file in [BOARD, *linked]]
    assert sum(sizes) < 150_000


def test_filter_and_sort_work_without_javascript_and_keep_ranks(new_page, site):
    page = new_page(java_script_enabled=False)
    page.goto(site.url + BOARD)
    page.locator("select[name=model]").select_option(label="MiniMax M3")
    page.get_by_role("searchbox").fill("h")
    page.get_by_role("button", name="Filter").click()
    expect(page).to_have_url(re.compile("model=minimax-m3"))
    expect(page.locator(".cohort")).to_have_count(1)
    page.get_by_role("link", name="Cost").click()
    expect(page.locator("[aria-sort=ascending]")).to_have_text("Cost")
    assert column(page, ".name > a") == ["Built-in", "Mem0", "Hindsight", "Honcho", "Supermemory"]
    assert column(page, ".rank b") == ["4", "1", "3", "2", "5"]
    page.get_by_role("searchbox").fill("honcho")
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator("tbody .rank b")).to_have_text(["2"])


def test_board_to_compare_to_result(page, site):
    page.goto(f"{site.url}{BOARD}?release=demo")
    for name in ("Strong", "Weak"):
        page.get_by_label(f"Compare {name}").check()
    page.get_by_role("button", name="Compare two ticked rows").click()
    expect(page.locator(".verdict")).to_have_text(
        "Strong scores 55.0 points above Weak, and that is more than noise."
    )
    page.get_by_role("link", name="Weak", exact=True).click()
    expect(page.locator(".headline")).to_contain_text("15 of 60")
    expect(page.locator(".grid .passed")).to_have_count(15)
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".headline")).to_contain_text("−55.0")


def test_receipt_leads_from_a_kind_of_failure_to_the_judges_reason(page, site):
    page.goto(site.runs["Weak"]["receipt_url"])
    failure = page.locator(".failure", has_text="Judge said no")
    failure.locator("summary").click()
    failure.get_by_role("link").first.click()
    expect(page.locator(".evidence")).to_contain_text("The body does not name")


def test_chart_labels_do_not_overlap_as_drawn(page, site):
    page.goto(site.url + BOARD)
    expect(page.locator(".chart")).to_have_count(3)
    boxes = page.eval_on_selector_all(
        ".chart .label", "all => all.map(e => e.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) == 15
    for a, b in combinations(boxes, 2):
        across = min(a["right"] - b["left"], b["right"] - a["left"])
        down = min(a["bottom"] - b["top"], b["bottom"] - a["top"])
        assert min(across, down) < 2


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_every_public_page_is_accessible_and_fits(new_page, site, scheme, width):
    page = new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    strong, weak, faulty = site.runs.values()
    official = site.rows("Mem0", release="")[0]["id"]
    paths = [
        "/",
        BOARD,
        f"{BOARD}?release=demo",
        f"{BOARD}?q=nothing",
        f"{BOARD}by-memory/",
        "/memory/mem0/",
        "/benchmarks/locomo/",
        "/benchmarks/lifebench/",
        "/submit/?benchmark=locomo",
        "/method/",
        "/submit/",
        "/api/v1/docs",
        "/nowhere",
        "/compare/",
        f"/results/{official}/",
        f"/compare/?a={strong['result_id']}&b={weak['result_id']}",
        f"/compare/?a={strong['result_id']}&b={official}",
    ]
    urls = [
        strong["result_url"],
        strong["receipt_url"],
        f"{strong['receipt_url']}items/alex/002",
        faulty["receipt_url"],
    ]
    for url in [site.url + path for path in paths] + urls:
        page.goto(url)
        page.eval_on_selector_all("details", "all => all.forEach(e => e.open = true)")
        violations = Axe().run(page).response["violations"]
        serious = [
            (v["id"], v["nodes"][0]["html"])
            for v in violations
            if v["impact"] in ("serious", "critical")
        ]
        assert serious == [], url
        assert page.evaluate("document.documentElement.scrollWidth") <= width, url
