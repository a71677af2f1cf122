"""Back, reloads, second thoughts and small screens: nobody loses their way or their work."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.form import Signing, expect_accepted, fill_in, start
from tests.support.questions import ANSWERS, LOCOMO
from tests.support.runs import archive, own_archive
from tests.support.stack import PASSWORD, Stack

PHONE = {"width": 375, "height": 700}
BOARD = "/benchmarks/dolphinbench/"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    with Stack(folder, MEMBOARD_PART_BYTES="5MiB") as running:
        running.add_maintainer()
        (folder / "questions.json").write_text(json.dumps(LOCOMO))
        running.run("release", "add", "locomo", folder / "questions.json", "--name", "tiny")
        yield running


@pytest.fixture
def small_file(tmp_path, request):
    path = tmp_path / "small.zip"
    path.write_bytes(own_archive(request.node.name))
    return path


def press(page, name):
    page.get_by_role("button", name=name).first.click()


@pytest.mark.parametrize("button", ["Cancel", "Discard it"])
def test_cancelling_a_complete_upload_leads_to_its_receipt(page, stack, small_file, button):
    completed = []
    page.route("**/complete", lambda route: completed.append(route.request))
    page.on("dialog", lambda dialog: dialog.accept())
    fill_in(page, stack, small_file, "Too late")
    start(page)
    while not completed:
        page.wait_for_timeout(50)
    request = completed[0]
    headers = {"Authorization": request.headers["authorization"]}
    if button == "Discard it":
        page.reload()
        expect(page.get_by_role("button", name=button)).to_be_in_viewport()
    assert stack.http.post(request.url, headers=headers).is_success
    press(page, button)
    expect_accepted(page, small_file)


def test_back_from_the_receipt_shows_a_form_that_lists_it(page, stack, small_file):
    fill_in(page, stack, small_file, "Remembered")
    page.evaluate("addEventListener('pageshow', (event) => (window.restored = event.persisted))")
    start(page)
    expect_accepted(page, small_file)
    page.go_back(wait_until="commit")
    page.wait_for_timeout(1000)
    assert page.evaluate("[window.restored, transfer.hidden, details.disabled]") == [
        True,
        True,
        False,
    ]

    later = page.context.new_page()
    later.goto(f"{stack.url}/receipts/")
    expect(later.locator("#own")).to_contain_text("accepted")
    later.get_by_role("link", name="Remembered").click()
    expect_accepted(later, small_file)


def test_changing_the_benchmark_keeps_what_was_typed(page, stack, small_file):
    fill_in(page, stack, small_file, "Kept")
    benchmark = page.get_by_label("Benchmark", exact=True)
    benchmark.select_option("locomo")
    press(page, "Mem0 paper")
    expect(page.get_by_label("Memory system")).to_have_value("Kept")
    expect(page.get_by_label("Reader model")).to_have_value("gpt-4o-mini")

    page.go_back()
    expect(page.get_by_label("Reader model")).to_have_count(0)
    expect(benchmark).to_have_value("dolphinbench")
    start(page)
    expect_accepted(page, small_file)


def test_a_protocol_leaves_none_of_anothers_values(page, stack, tmp_path):
    question = {
        "question_id": "kim_0",
        "question": "Who?",
        "answer": "Kim",
        "question_type": ["Causal"],
    }
    (tmp_path / "life.json").write_text(json.dumps([{"sample_id": "kim", "qa": [question]}]))
    assert stack.run("release", "add", "lifebench", tmp_path / "life.json", "--name", "t").stdout
    page.goto(f"{stack.url}/submit/?benchmark=lifebench")
    press(page, "WireCat LifeBench")
    expect(page.locator("[name=judge]")).to_have_value("deepseek-chat")
    press(page, "LifeBench official")
    expect(page.locator("[name=judge]")).to_have_value("")


def test_each_unfinished_upload_is_kept_until_it_ends(page, stack, file, small_file):
    signing = Signing(page, up_to=1)
    fill_in(page, stack, file, "Paused")
    with page.expect_response("**/api/v1/submissions") as created:
        start(page)
    signing.wait(page)
    paused = created.value.json()
    fill_in(page, stack, small_file, "Second")
    start(page)
    expect_accepted(page, small_file)
    page.goto(f"{stack.url}/submit/")
    expect(page.get_by_text("Your upload of run.zip is unfinished")).to_be_in_viewport()

    stack.call(paused, "DELETE", "/parts")
    page.reload()
    expect(page.locator("#own")).to_contain_text("expired")
    expect(page.get_by_text("Only the missing parts are sent")).to_have_count(0)


def test_an_empty_file_is_named_as_such(page, stack, tmp_path):
    (tmp_path / "empty.zip").touch()
    fill_in(page, stack, tmp_path / "empty.zip", "Empty")
    start(page)
    expect(page.get_by_role("alert")).to_contain_text("The file is empty")


def test_sharing_keeps_unsaved_text(page, stack, small_file):
    fill_in(page, stack, small_file, "Drafted")
    start(page)
    expect_accepted(page, small_file)
    page.get_by_label("Method note").fill("Not saved yet")
    press(page, "Make the evidence public")
    expect(page.get_by_role("heading", name="The evidence is public")).to_be_visible()
    expect(page.get_by_label("Method note")).to_have_value("Not saved yet")


def test_a_file_of_two_runs_becomes_a_row_after_a_choice(page, stack, tmp_path):
    systems = {
        "sharp": [{"id": row.id, "answer": row.given, "correct": row.right} for row in ANSWERS],
        "blunt": [{"id": row.id, "answer": "No idea", "correct": False} for row in ANSWERS],
    }
    (tmp_path / "both.json").write_text(json.dumps(systems))
    page.goto(f"{stack.url}/submit/?benchmark=locomo")
    page.set_input_files("#file", tmp_path / "both.json")
    page.get_by_label("Memory system").fill("Chosen")
    press(page, "Mem0 paper")
    start(page)
    expect(page.get_by_role("heading", name="It needs a choice from you")).to_be_visible()
    expect(page.locator(".panel.rejected")).to_have_count(0)
    page.get_by_role("radio", name="sharp").check()
    press(page, "Validate with this choice")
    page.get_by_role("link", name="See it on the board").click()
    expect(page.get_by_role("row", name="Chosen")).to_contain_text("75.0")


def test_on_a_phone_a_sort_stays_in_view_with_names_and_ticks(new_page, stack):
    page = new_page(viewport=PHONE)
    page.goto(f"{stack.url}{BOARD}")
    ticked = page.get_by_role("checkbox").first
    label = ticked.get_attribute("aria-label")
    ticked.check()
    page.get_by_role("link", name="Cost", exact=True).first.click()
    expect(page.locator("[aria-sort=ascending]").first).to_be_in_viewport(ratio=0.9)
    expect(page.locator("tbody .name").first).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_label(label, exact=True).first).to_be_checked()


def test_the_header_fits_with_large_text(new_page, stack):
    page = new_page(viewport=PHONE)
    page.goto(f"{stack.url}/method/")
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    box = page.get_by_role("link", name="Submit a run").bounding_box()
    assert box["x"] + box["width"] <= PHONE["width"]


def test_enter_in_the_why_box_starts_nothing(page, stack):
    receipt = stack.upload(archive(seed=77), "Untouched")
    stack.settled(receipt)
    page.goto(f"{stack.url}/admin/submissions/submission/{receipt['id']}/change/")
    page.get_by_label("Username").fill("maintainer")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    page.get_by_label("Why").fill("A reason")
    page.get_by_label("Why").press("Enter")
    press(page, "Mark verified")
    expect(page.get_by_label(re.compile("Reason"))).to_have_value("A reason")
    assert len(stack.status(receipt)["attempts"]) == 1
