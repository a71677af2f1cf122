"""What the form takes over from an earlier upload, another benchmark or a team's page."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.form import Signing, expect_accepted, fill_in, start, unfold_optional_details
from tests.support.questions import LOCOMO
from tests.support.runs import own_archive
from tests.support.stack import PASSWORD, Stack

REPLACES = "Receipt of the run that this replaces"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    with Stack(folder) as running:
        (folder / "questions.json").write_text(json.dumps(LOCOMO))
        running.run("release", "add", "locomo", folder / "questions.json", "--name", "tiny")
        yield running


@pytest.fixture
def file(tmp_path, request):
    path = tmp_path / "run.zip"
    path.write_bytes(own_archive(request.node.name))
    return path


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def sign_up(page, stack, address):
    page.goto(f"{stack.url}/accounts/signup/")
    page.locator("[name=email]").fill(address)
    page.locator("[name=password1]").fill(PASSWORD)
    page.locator("[name=password2]").fill(PASSWORD)
    press(page, "Sign up")
    expect(page.get_by_role("heading", name="My runs")).to_be_visible()


def interrupt(page):
    """Start the upload and let none of it through. Return its receipt."""
    signing = Signing(page, up_to=0)
    with page.expect_response("**/api/v1/submissions") as created:
        start(page)
    receipt = created.value.json()
    expect(page.locator("#stage")).to_contain_text("Uploading")
    page.goto("about:blank")
    signing.open()
    return receipt


def test_a_private_upload_is_not_published_after_signing_out(page, stack, file):
    sign_up(page, stack, "private@example.com")
    fill_in(page, stack, file, "Secret")
    receipt = interrupt(page)
    page.goto(f"{stack.url}/runs/")
    press(page, "Sign out")

    for has_expired in (False, True):
        if has_expired:
            stack.call(receipt, "DELETE", "/parts")
        fill_in(page, stack, file, "Secret")
        press(page, "Continue it")
        expect(page.get_by_role("alert")).to_contain_text("Sign in")
        start(page)
        expect(page.get_by_role("alert")).to_contain_text("so nothing was sent")
    assert stack.rows("Secret") == []

    page.goto(f"{stack.url}/accounts/login/?next=/submit/")
    page.locator("[name=login]").fill("private@example.com")
    page.locator("[name=password]").fill(PASSWORD)
    press(page, "Sign in")
    press(page, "Continue it")
    page.set_input_files("#file", file)
    start(page)
    expect(page.get_by_role("heading", name="Accepted, and private")).to_be_visible()
    page.goto(f"{stack.url}/submit/")
    expect(page.locator("#unfinished li")).to_have_count(0)


def test_the_form_keeps_the_team_whose_page_led_to_it(page, stack, file):
    sign_up(page, stack, "two-teams@example.com")
    page.goto(f"{stack.url}/teams/new/")
    page.get_by_label("Team name").fill("Second")
    page.get_by_label("Team name").press("Enter")
    expect(page.get_by_role("heading", name="Second")).to_be_visible()
    page.get_by_role("link", name="Submit a run").click()
    audience = page.locator("#audience option:checked")
    expect(audience).to_contain_text("Only “Second”")
    benchmark = page.get_by_label("Benchmark", exact=True)
    benchmark.select_option("locomo")
    expect(page.get_by_label("Harness or protocol")).to_be_visible()
    page.reload()
    expect(audience).to_contain_text("Only “Second”")

    page.context.clear_cookies()  # as signing out in another tab does
    benchmark.select_option("dolphinbench")
    expect(page.get_by_role("alert")).to_contain_text("Sign in")
    expect(audience).to_contain_text("Only “Second”")


def test_a_discarded_upload_replaces_nothing(page, stack, file):
    earlier = stack.upload(own_archive("Earlier"), "Earlier")
    stack.settled(earlier)
    page.on("dialog", lambda dialog: dialog.accept())
    fill_in(page, stack, file, "Discarded")
    unfold_optional_details(page)
    page.get_by_label(REPLACES).fill(earlier["receipt_url"])
    interrupt(page)
    page.goto(f"{stack.url}/submit/")
    expect(page.get_by_label(REPLACES)).to_have_value(earlier["receipt_url"])
    expect(page.get_by_label(REPLACES)).to_be_visible()
    press(page, "Discard it")
    expect(page.get_by_label(REPLACES)).to_have_value("")

    page.set_input_files("#file", file)
    page.get_by_label("Memory system").fill("Unrelated")
    page.get_by_label("Harness", exact=True).fill("hermes")
    start(page)
    expect_accepted(page, file)
    assert len(stack.rows("Earlier")) == 1


def test_the_folded_form_shows_two_text_fields_and_names_what_a_rank_needs(page, stack):
    page.goto(f"{stack.url}/submit/?benchmark=locomo")
    expect(page.locator("#submission .field :is(input, textarea):visible")).to_have_count(2)
    expect(page.get_by_text("A rank needs the reader model, judge model")).to_be_visible()


@pytest.mark.parametrize(
    ("label", "value"),
    [("Contact address", "the browser refuses this"), (REPLACES, "the portal refuses this")],
)
def test_a_folded_field_with_an_error_unfolds(page, stack, file, label, value):
    fill_in(page, stack, file, "Folded")
    unfold_optional_details(page)
    page.get_by_label(label).fill(value)
    page.locator("#extras summary").click()
    expect(page.get_by_label(label)).to_be_hidden()
    start(page)
    expect(page.get_by_label(label)).to_be_focused()


def send_a_rejected_file(page, stack, tmp_path):
    (tmp_path / "wrong.csv").write_text("nothing,useful\n")
    page.goto(f"{stack.url}/submit/?benchmark=locomo")
    page.set_input_files("#file", tmp_path / "wrong.csv")
    page.get_by_label("Memory system").fill("Second try")
    press(page, "Mem0 paper")
    start(page)
    expect(page.get_by_role("heading", name="Rejected")).to_be_visible()


def test_the_form_keeps_what_was_typed_for_a_rejected_file(page, stack, tmp_path):
    send_a_rejected_file(page, stack, tmp_path)
    page.get_by_role("link", name="Submit a corrected file").click()
    expect(page.get_by_label("Memory system")).to_have_value("Second try")
    expect(page.get_by_label("Judge model")).to_have_value("gpt-4o-mini")
    press(page, "Clear the form")
    expect(page.get_by_label("Judge model")).to_have_value("")
    assert page.evaluate("sessionStorage.length") == 0


def test_a_rejected_private_run_does_not_fill_the_form_after_signing_out(page, stack, tmp_path):
    sign_up(page, stack, "rejected@example.com")
    send_a_rejected_file(page, stack, tmp_path)
    page.get_by_role("link", name="Submit a corrected file").click()
    expect(page.get_by_label("Memory system")).to_have_value("Second try")
    expect(page.locator("#audience option:checked")).to_contain_text("Only")
    page.context.clear_cookies()
    page.goto(f"{stack.url}/submit/?benchmark=locomo", wait_until="networkidle")
    expect(page.get_by_label("Memory system")).to_have_value("")


def test_my_runs_marks_a_duplicate_and_gives_the_date_of_its_upload(page, stack):
    for name in ("First", "Again"):
        receipt = stack.upload(own_archive("Twice"), name)
        stack.settled(receipt)
    page.clock.set_fixed_time("2040-01-01")
    page.goto(receipt["receipt_url"])
    uploaded = page.locator("dt:text('Upload date') + dd").inner_text()
    page.get_by_role("link", name="My runs").click()
    expect(page.locator("#own .tag")).to_have_text("duplicate")
    expect(page.locator("#own small")).to_contain_text(uploaded.partition(" ")[0])
    expect(page.locator("#own small")).not_to_contain_text("2040")


def test_a_protocol_stays_with_its_benchmark(page, stack):
    page.goto(f"{stack.url}/submit/?benchmark=locomo")
    press(page, "Mem0 paper")
    benchmark = page.get_by_label("Benchmark", exact=True)
    benchmark.select_option("dolphinbench")
    expect(page.get_by_label("Harness", exact=True)).to_have_value("")
    benchmark.select_option("locomo")
    expect(page.get_by_label("Harness or protocol")).to_have_value("Mem0 paper")
