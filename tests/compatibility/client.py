"""A submitter's and a maintainer's requests, at the addresses that format 1 has."""

import hashlib
import re
from urllib.parse import urlsplit

import httpx

from tests.support.stack import PASSWORD

SUBMISSIONS = "/admin/submissions/submission/"
RESULTS = "/admin/leaderboard/result/"
RELEASES = "/admin/leaderboard/release/"
TERMS = "/admin/leaderboard/term/"


def begin(stack, data, benchmark, release, run="", **description):
    body = {
        "benchmark": benchmark,
        "release": release,
        "run": run,
        "size": len(data),
        "description": description,
    }
    created = stack.http.post("/api/v1/submissions", json=body).raise_for_status().json()
    path = urlsplit(created["receipt_url"]).path
    return {"id": created["id"], "token": created["token"], "path": path}


def send_part(stack, receipt, data, number):
    size = stack.call(receipt, "GET", "/parts").json()["part_size"]
    content = data[(number - 1) * size : number * size]
    part = {"number": number, "sha256": hashlib.sha256(content).hexdigest()}
    signed = stack.call(receipt, "POST", "/parts", json={"parts": [part]}).raise_for_status()
    stack.http.put(signed.json()["urls"][str(number)], content=content).raise_for_status()


def finish(stack, receipt, data):
    """Sends only the parts that are not stored yet, and gives their numbers."""
    parts = stack.call(receipt, "GET", "/parts").raise_for_status().json()
    missing = [n for n in range(1, parts["part_count"] + 1) if n not in parts["stored"]]
    for number in missing:
        send_part(stack, receipt, data, number)
    stack.call(receipt, "POST", "/complete").raise_for_status()
    return missing


def upload(stack, data, benchmark, release, **fields):
    receipt = begin(stack, data, benchmark, release, **fields)
    finish(stack, receipt, data)
    return receipt


def correct(stack, receipt, **description):
    stack.call(receipt, "PATCH", json={"description": description}).raise_for_status()


def rows(stack, benchmark, **query):
    answer = stack.http.get(f"/api/v1/benchmarks/{benchmark}/results", params=query)
    cohorts = answer.raise_for_status().json()["cohorts"]
    return [row for cohort in cohorts for row in cohort["rows"]]


class Browser(httpx.Client):
    """Keeps cookies and submits forms."""

    def __init__(self, stack):
        limits = httpx.Limits(max_keepalive_connections=0)
        super().__init__(base_url=stack.url, follow_redirects=True, timeout=30, limits=limits)

    def submit(self, path, **form):
        self.get(path)
        return self.post(path, data={**form, "csrfmiddlewaretoken": self.cookies["csrftoken"]})

    def sign_in(self, username):
        page = self.submit("/admin/login/", username=username, password=PASSWORD, next="/admin/")
        assert page.url.path == "/admin/", f"{username} could not sign in"

    def act(self, path, action, *chosen, reason="A test", **answers):
        form = {"action": action, "_selected_action": list(chosen), "index": 0, "confirmed": 1}
        return self.submit(path, reason=reason, **form, **answers)

    def import_figures(self, release_id, table, reason="A test"):
        form = {"release": release_id, "previewed": table, "reason": reason, "confirmed": 1}
        page = self.submit(f"{RESULTS}import/", **form).raise_for_status()
        assert not page.url.path.endswith("/import/"), "The import was refused"

    def actions(self, path):
        """Those that a list offers."""
        menu = re.search(r'<select name="action".*?</select>', self.get(path).text, re.DOTALL)
        return re.findall(r'value="(\w+)"', menu[0]) if menu else []
