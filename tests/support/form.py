"""Using the submission form in a browser."""

import hashlib

from playwright.sync_api import expect


def fill_in(page, stack, file, memory, harness="hermes"):
    page.goto(f"{stack.url}/submit/")
    page.set_input_files("#file", file)
    page.get_by_label("Memory system").fill(memory)
    page.get_by_label("Harness", exact=True).fill(harness)


def unfold_optional_details(page):
    page.locator("#extras summary").click()


def start(page):
    page.get_by_role("button", name="Upload and validate").click()


def expect_accepted(page, file):
    expect(page.get_by_role("heading", name="Accepted", exact=True)).to_be_visible()
    expect(page.get_by_text(hashlib.sha256(file.read_bytes()).hexdigest())).to_be_visible()


class Signing:
    """Intercepts the page's requests to sign parts, and holds back all parts past a number."""

    def __init__(self, page, up_to):
        self.up_to = up_to
        self.signed = []
        self.stored = 0
        page.route("**/api/v1/submissions/*/parts", self._route)
        page.on("response", self._count)

    def _route(self, route):
        if route.request.method == "POST":
            [part] = route.request.post_data_json["parts"]
            if part["number"] > self.up_to:
                return route.abort()
            self.signed.append(part["number"])
        return route.continue_()

    def _count(self, response):
        if response.request.method == "PUT" and response.ok:
            self.stored += 1

    def wait(self, page):
        expect(page.locator("#stage")).to_contain_text("Trying again")
        while self.stored < self.up_to:
            page.wait_for_timeout(50)

    def open(self):
        self.up_to = 99
        self.signed = []
