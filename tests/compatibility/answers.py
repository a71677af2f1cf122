"""Asking a portal what a released version was asked, and listing how its answers differ."""

import csv
import hashlib
import html
import io
import json
import math
import re

from tests.compatibility import corrections
from tests.compatibility.corrections import in_any_order

# Their wording is free. Only whether there is one is compared.
MESSAGES = {"message", "detail", "error", "unranked_because"}
MOST_LINES = 4  # for one response, since a change to one row is often a change to all


def ask(stack, signed_in, question):
    client = signed_in if question["path"].startswith("/admin/") else stack.http
    headers = {"Authorization": f"Bearer {question['token']}"} if "token" in question else {}
    return client.get(question["path"], headers=headers, follow_redirects=True)


def read(response):
    """What a response says, less its layout and the portal's own address."""
    answer = {"status": response.status_code}
    kind = response.headers["Content-Type"].partition(";")[0]
    if kind == "application/json":
        answer["json"] = json.loads(re.sub(r"http://127\.0\.0\.1:\d+", "", response.text))
    elif kind == "text/csv":
        table = csv.DictReader(io.StringIO(response.text))
        answer["rows"] = list(table)
        answer["columns"] = table.fieldnames
    elif kind == "application/octet-stream":
        answer["sha256"] = hashlib.sha256(response.content).hexdigest()
    elif response.is_success:
        answer["linked_items"] = re.findall(r'href="[^"]*/items/([^"]+)"', response.text)
        if "/items/" in response.url.path:
            answer["marks"] = re.findall(r'class="tag (passed|failed|partial)"', response.text)
    return answer


def plain_text(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def changes(question, response, corrected=corrections.of_format_1):
    """One line for each way in which the response is not the recorded one."""
    recorded = in_any_order(corrected(question["answer"]))
    if response.status_code != recorded["status"]:
        return [f"status: was {recorded['status']}, is {response.status_code}"]
    found = in_any_order(corrections.without_later_rows(read(response)))
    if "page=2" in question["path"]:  # which rows are on it follows from their order
        for answer in (recorded, found):
            cohorts = answer["json"]["cohorts"]
            answer["json"]["cohorts"] = sum(len(cohort["rows"]) for cohort in cohorts)
    if "columns" in found:
        found["columns"] = [name for name in found["columns"] if name in recorded["columns"]]
    lines = differences(recorded, found)
    if "shows" in question:
        text = plain_text(response.text)
        lines += [f"no longer shows {words!r}" for words in question["shows"] if words not in text]
    if len(lines) > MOST_LINES:
        return [*lines[:MOST_LINES], f"and {len(lines) - MOST_LINES} more"]
    return lines


def differences(recorded, found, where=""):
    """Objects may gain keys. Lists keep their length and their order."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        lines = []
        for key, value in recorded.items():
            if key not in found:
                lines.append(f"{where}.{key}: is gone")
            elif key not in MESSAGES or bool(value) != bool(found[key]):
                lines += differences(value, found[key], f"{where}.{key}")
        return lines
    if isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        lines = []
        for position, value in enumerate(recorded):
            lines += differences(value, found[position], f"{where}[{position}]")
        return lines
    if isinstance(recorded, float) and isinstance(found, float):
        is_same = math.isclose(recorded, found, abs_tol=1e-9)
    else:
        is_same = recorded == found
    return [] if is_same else [f"{where}: was {recorded!r:.200}, is {found!r:.200}"]


def key_paths(value, where=""):
    """Every key at every depth, as in `problems[].code`."""
    paths = set()
    if isinstance(value, dict):
        for key, child in value.items():
            paths |= {f"{where}.{key}"} | key_paths(child, f"{where}.{key}")
    elif isinstance(value, list):
        for child in value:
            paths |= key_paths(child, f"{where}[]")
    return paths


def assert_none(lines):
    __tracebackhide__ = True
    if lines:
        raise AssertionError("\n".join([f"{len(lines)} changed since that release:", *lines]))
