"""A real-size run, from the form in Chromium to its row on the board.

python -m tests.perf.form RUN_DIR [SCREENSHOT_DIR]

RUN_DIR holds release/ and submission.zip, as `tests.perf.make_run --openrouter` writes them.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.browser.conftest import QUIET
from tests.support.form import fill_in, start
from tests.support.services import program
from tests.support.stack import Stack

MEMORY = "Synthetic real-size run"
PATIENCE_MS = 600_000


def submit(page, stack, file):
    """Return the seconds from pressing the button to the accepted receipt."""
    fill_in(page, stack, file, MEMORY)
    page.locator("select[name=release]").select_option("big")
    began = time.perf_counter()
    start(page)
    accepted = page.get_by_role("heading", name="Accepted", exact=True)
    expect(accepted).to_be_visible(timeout=PATIENCE_MS)
    return time.perf_counter() - began


def main(run, screenshots=None):
    file = run / "submission.zip"
    with (
        tempfile.TemporaryDirectory() as folder,
        Stack(Path(folder), MEMBOARD_LEASE_SECONDS="30") as stack,
        sync_playwright() as playwright,
    ):
        stack.run("release", "add", "dolphinbench", run / "release", "--name", "big", "--synthetic")
        checked = json.loads(
            stack.run("check", file, "--release", run / "release", "--json").stdout
        )
        score = checked["summary"]["score"]
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        page = browser.new_page()
        seconds = submit(page, stack, file)
        for note in checked["notes"]:
            expect(page.locator("main")).to_contain_text(note["message"])
        if screenshots:
            page.screenshot(path=screenshots / "receipt.png", full_page=True)
        page.get_by_role("link", name="See it on the board").click()
        expect(page.get_by_role("row", name=MEMORY).first).to_contain_text(f"{score:.1f}")
        if screenshots:
            page.screenshot(path=screenshots / "board.png", full_page=True)
    codes = ", ".join(note["code"] for note in checked["notes"]) or "none"
    print(f"Accepted in {seconds:.0f} s, and on the board at {score:.1f}. Its notes: {codes}.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
