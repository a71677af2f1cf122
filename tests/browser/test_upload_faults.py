"""The form's upload to S3 in other browsers, and when the store or the site is at fault."""

import hashlib
import re

import pytest
from playwright.sync_api import expect

from tests.support.firefox import firefox
from tests.support.form import Signing, expect_accepted, fill_in, start
from tests.support.runs import large_archive
from tests.support.services import OTHER_SERVERS, eventually
from tests.support.wire import bad_wire

pytestmark = pytest.mark.parametrize("stack", ["production"], indirect=True, scope="module")
AS_IN_OLDER_BROWSERS = "delete AbortSignal.any; delete AbortSignal.timeout"
FLIP_FIRST_PART = """
const send = XMLHttpRequest.prototype.send;
XMLHttpRequest.prototype.send = function (body) {
    XMLHttpRequest.prototype.send = send;
    send.call(this, new Blob(["!", body.slice(1)]));
};
"""


@pytest.fixture
def file(tmp_path, request):
    """Two parts."""
    path = tmp_path / "run.zip"
    path.write_bytes(large_archive(request.node.name, 6))
    return path


def test_older_browser_gets_past_a_damaged_part_and_a_lost_upload(page, stack, file):
    page.add_init_script(f"{AS_IN_OLDER_BROWSERS}; {FLIP_FIRST_PART}")
    signing = Signing(page, up_to=1)
    fill_in(page, stack, file, "Unlucky")
    with page.expect_response("**/api/v1/submissions") as created:
        start(page)
    receipt = created.value.json()
    signing.wait(page)
    assert signing.signed == [1, 1]
    stack.lose_upload(receipt)
    signing.open()
    expect_accepted(page, file)
    assert len(stack.status(receipt)["attempts"]) == 1


def test_permanent_faults_end_the_upload_and_are_named(browser, stack, file):
    """On a page of its own, since what the security policy blocks fails the others' tests."""
    elsewhere = "http://localhost:1"
    with browser.new_context() as context:
        page = context.new_page()

        def sign_elsewhere(route):
            if route.request.method != "POST":
                return route.continue_()
            return route.fulfill(json={"urls": dict.fromkeys("12", f"{elsewhere}/part")})

        page.route("**/parts", sign_elsewhere)
        fill_in(page, stack, file, "Blocked")
        start(page)
        expect(page.get_by_role("alert")).to_contain_text(f"forbids sending to {elsewhere}")
        page.unroute("**/parts")
        if not OTHER_SERVERS:  # MinIO has no CORS rules
            with stack.cors_rule(["GET"]):
                start(page)
                expect(page.get_by_role("alert")).to_contain_text("takes no uploads from this site")
        start(page)
        expect_accepted(page, file)


def test_firefox_resumes_after_a_reload(stack, tmp_path):
    file = tmp_path / "run.zip"
    file.write_bytes(large_archive("Firefox", 11))
    held = {3}
    signed = []

    def hold_back(block):
        numbers = set(map(int, re.findall(rb'{"parts":\[{"number":(\d+)', block)))
        if numbers & held:
            return "cut"
        signed.extend(numbers)
        return None

    with bad_wire(stack.port, hold_back) as site, firefox(tmp_path) as browser:
        browser.open(f"{site}/submit/")
        browser.type("#file", file)
        browser.type("[name=memory]", "Firefox")
        browser.type("[name=harness]", "Hermes")
        browser.click("#start button")
        browser.wait_for("10.0 MiB of 11.3 MiB")
        browser.wait_for("Trying again")
        receipt = browser.run("return JSON.parse(Object.values(localStorage)[0])")
        eventually(lambda: stack.call(receipt, "GET", "/parts").json()["stored"] == [1, 2])
        browser.open(f"{site}/submit/")
        browser.wait_for("Your upload of run.zip is unfinished")
        held.clear()
        signed.clear()
        browser.type("#file", file)
        browser.click("#start button")
        browser.wait_for(hashlib.sha256(file.read_bytes()).hexdigest())
    assert signed == [3]
    assert stack.settled(receipt)["status"] == "accepted"
