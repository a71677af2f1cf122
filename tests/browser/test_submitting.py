"""The form, the receipt and the admin in Chromium, with a real worker."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.form import Signing, expect_accepted, fill_in, start
from tests.support.questions import LOCOMO, mem0_paper_file
from tests.support.runs import archive
from tests.support.stack import PASSWORD
from validation.limits import MIB

pytestmark = pytest.mark.repeated_on_other_servers


def test_form_to_receipt_to_board_to_a_rerun_in_the_admin(page, stack, tmp_path):
    page.goto(f"{stack.url}/submit/")
    with page.expect_download() as download:
        page.get_by_role("link", name="demo-strong.zip").click()
    file = tmp_path / "demo-strong.zip"
    download.value.save_as(file)
    fill_in(page, stack, file, "Recall", "Hermez")
    page.get_by_label("Memory system").click()
    expect(page.locator("#harness-advice")).to_contain_text("Did you mean “Hermes”?")
    page.get_by_label("Harness", exact=True).fill("hermes")
    with stack.workers[0].stopped():
        start(page)
        expect(page.get_by_role("heading", name="Number 1 in the queue")).to_be_visible()
    expect_accepted(page, file)
    receipt = page.url
    page.get_by_role("link", name="See it on the board").click()
    expect(
        page.get_by_role("heading", name="Hermes with GPT 5.6 Luna, high effort")
    ).to_be_visible()
    expect(page.get_by_role("row", name="Recall")).to_contain_text("80.0")

    page.goto(f"{stack.url}/admin/submissions/submission/?q=Recall")
    page.get_by_label("Username").fill("maintainer")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.locator(".action-select").check()
    page.locator("select[name=action]").select_option(label="Re-run validation")
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_text("Queued for validation: 1 submission.")).to_be_visible()
    page.goto(receipt)
    expect_accepted(page, file)
    expect(page.locator(".tag.accepted")).to_have_count(2)
    assert len(stack.rows("Recall")) == 1

    page.get_by_text("Withdraw this run").click()
    page.get_by_role("button", name="Withdraw it").click()
    expect(page.get_by_role("heading", name="Withdrawn")).to_be_visible()
    assert stack.rows("Recall") == []


@pytest.mark.parametrize("same_file", [True, False])
def test_reload_halfway_resumes_only_with_the_same_file(page, stack, file, same_file):
    signing = Signing(page, up_to=3)
    fill_in(page, stack, file, "Halfway")
    start(page)
    signing.wait(page)
    page.reload()
    expect(page.get_by_text("Your upload of run.zip is unfinished")).to_be_visible()
    expect(page.get_by_label("Memory system")).to_have_value("Halfway")
    if not same_file:
        with file.open("r+b") as edited:
            edited.seek(7 * MIB)
            edited.write(b"changed")
    signing.open()
    page.set_input_files("#file", file)
    start(page)
    expect_accepted(page, file)
    assert sorted(signing.signed) == ([4, 5, 6] if same_file else [1, 2, 3, 4, 5, 6])


def test_pause_a_server_restart_and_an_expired_url(page, stack, file):
    signing = Signing(page, up_to=2)
    refused = []
    fill_in(page, stack, file, "Patient")
    start(page)
    signing.wait(page)
    expect(page.locator("#figures")).to_contain_text("10.0 MiB of 27.3 MiB")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#stage")).to_have_text("Paused")
    signing.open()

    def expire_once(route):
        if route.request.method != "PUT" or refused:
            return route.continue_()
        refused.append(route.request.url)
        return route.fulfill(status=403, headers={"Access-Control-Allow-Origin": "*"})

    page.route(re.compile("/signed/part/|partNumber="), expire_once)
    with stack.web.stopped():
        assert signing.signed == []
        page.get_by_role("button", name="Resume").click()
        expect(page.locator("#stage")).to_contain_text("The connection is down.")
    expect_accepted(page, file)
    assert len(signing.signed) == 5
    assert set(signing.signed) == {3, 4, 5, 6}


def test_cancel_ends_the_upload(page, stack, file):
    signing = Signing(page, up_to=1)
    fill_in(page, stack, file, "Cancelled")
    with page.expect_response("**/api/v1/submissions") as created:
        start(page)
    signing.wait(page)
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Cancel").click()
    assert stack.status(created.value.json())["status"] == "uploading"
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Upload and validate")).to_be_visible()
    assert stack.status(created.value.json())["status"] == "expired"


def test_dropped_file_that_is_cut_off_is_refused_before_it_is_sent(page, stack):
    page.goto(f"{stack.url}/submit/")
    files = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "a.zip"));
            return transfer;
        }""",
        list(archive()[:-500]),
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": files})
    page.get_by_label("Memory system").fill("Cut")
    page.get_by_label("Harness", exact=True).fill("Hermes")
    start(page)
    expect(page.get_by_role("alert")).to_contain_text("cut off")
    expect(page.get_by_label("Memory system")).to_have_value("Cut")


def test_question_set_with_a_named_protocol(page, stack, tmp_path):
    questions = tmp_path / "questions.json"
    questions.write_text(json.dumps(LOCOMO))
    file = tmp_path / "results.json"
    file.write_text(json.dumps(mem0_paper_file()))
    added = stack.run("release", "add", "locomo", questions, "--name", "tiny", "--synthetic")
    assert added.returncode == 0
    page.goto(f"{stack.url}/submit/")
    page.get_by_label("Benchmark", exact=True).select_option(label="LoCoMo")
    page.get_by_role("button", name="Mem0 paper").click()
    expect(page.get_by_label("Judge model")).to_have_value("gpt-4o-mini")
    page.get_by_label("Memory system").fill("Recall")
    page.set_input_files("#file", file)
    start(page)
    expect_accepted(page, file)
    page.get_by_role("link", name="See it on the board").click()
    expect(page.get_by_role("heading", name="Mem0 paper with gpt-4o-mini")).to_be_visible()
    expect(page.get_by_role("row", name="Recall")).to_contain_text("75.0")
