"""Journeys on one fresh site: a real release, a team, its gate, and a benchmark of one's own."""

import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.form import start, unfold_optional_details
from tests.support.mirror import Mirror
from tests.support.questions import LOCOMO, PLAIN
from tests.support.runs import archive
from tests.support.services import ROOT
from tests.support.stack import PASSWORD, Stack, memboard

# The real files cannot be shipped. Where they lie beside the repository, the journey uses them.
REAL = ROOT.parent / "shared/data/question-sets/locomo"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("own")) as stack:
        stack.add_maintainer()
        yield stack


def expect_accessible(page):
    report = Axe().run(page)
    assert report.violations_count == 0, report.generate_report()


def unpacked(name, folder):
    [packed] = REAL.glob(f"{name}*")
    content = packed.read_bytes()
    (folder / name).write_bytes(gzip.decompress(content) if packed.suffix == ".gz" else content)
    return folder / name


def locomo_files(folder):
    """The questions, a result file, and its score."""
    if REAL.is_dir():
        names = ("locomo10.json", "memobase_eval_0710_3000.json")
        return *(unpacked(name, folder) for name in names), "75.8"
    (folder / "locomo10.json").write_text(json.dumps(LOCOMO))
    (folder / "run.csv").write_text(PLAIN)
    return folder / "locomo10.json", folder / "run.csv", "75.0"


def test_from_an_empty_install_through_fetch_to_a_row_and_a_question(page, site, tmp_path):
    questions, run, score = locomo_files(tmp_path)
    page.goto(f"{site.url}/submit/?benchmark=locomo")
    printed = page.locator(".notice code").inner_text().split()
    with Mirror(tmp_path / "mirror") as mirror:
        mirror.offer("locomo", questions)
        fetch = [*mirror.program, *printed[1:], "--mirror", mirror.url]
        subprocess.run(fetch, env=site.env, check=True, capture_output=True)
    page.reload()
    page.set_input_files("#file", run)
    page.get_by_label("Memory system").fill("Fetched")
    page.get_by_role("button", name="Mem0 paper").click()
    start(page)
    page.get_by_role("link", name="See it on the board").click()
    expect(page.get_by_role("row", name="Fetched")).to_contain_text(score)
    expect(page.get_by_role("row", name="LangMem")).to_be_visible()

    page.get_by_role("link", name="Questions", exact=True).click()
    page.get_by_label("Difficulty").select_option("unsolved")
    page.get_by_role("button", name="Filter").click()
    expect_accessible(page)
    first = page.locator(".asked > a").first
    text = first.inner_text()
    first.click()
    expect(page.get_by_text(text)).to_be_visible()
    expect(page.get_by_role("row", name="Fetched")).to_contain_text("failed")
    expect_accessible(page)


def upload_privately(page, site, file, run_name):
    page.goto(f"{site.url}/submit/")
    page.set_input_files("#file", file)
    page.get_by_label("Memory system").fill("Weekly")
    page.get_by_label("Harness", exact=True).fill("Hermes")
    unfold_optional_details(page)
    page.get_by_label("Run name").fill(run_name)
    start(page)
    expect(page.get_by_role("heading", name="Accepted, and private")).to_be_visible()


def test_from_sign_up_through_two_private_runs_to_publishing(page, site, tmp_path):
    page.goto(site.url)
    page.get_by_role("link", name="My runs").click()
    page.get_by_role("link", name="sign in").click()
    page.locator("main a[href^='/accounts/signup/']").click()
    page.locator("[name=email]").fill("team@example.com")
    page.locator("[name=password1]").fill(PASSWORD)
    page.locator("[name=password2]").fill(PASSWORD)
    page.locator("[name=password2]").press("Enter")
    expect(page.get_by_text("Your team has no runs yet")).to_be_visible()
    for name, passes in (("week 1", (5, 5, 5)), ("week 2", (17, 15, 16))):
        (tmp_path / "run.zip").write_bytes(archive(passes, seed=7))
        upload_privately(page, site, tmp_path / "run.zip", name)
    assert site.rows("Weekly") == []
    page.wait_for_function("localStorage.length === 0")

    page.get_by_role("link", name="See all its runs").click()
    expect(page.locator(".history > svg circle")).to_have_count(2)
    expect_accessible(page)
    for box in page.get_by_role("checkbox").all():
        box.check()
    page.get_by_role("button", name="Compare two ticked runs").click()
    expect(page.locator(".verdict")).to_contain_text("Weekly (week 2) scores 55.0 points above")

    page.get_by_role("link", name="Weekly (week 2)").click()
    expect(page.locator("#publish")).to_contain_text("1 other full run")
    expect_accessible(page)
    page.get_by_role("button", name="Publish it").click()
    page.get_by_role("link", name="See it on the board").click()
    expect(page.get_by_role("row", name="Weekly")).to_contain_text("after 1 other run")


def test_the_gate_from_the_command_line(site, tmp_path):
    token = json.loads(site.run("team", "add", "CI", "--json").stdout)["token"]
    environment = site.env | {"MEMBOARD_TOKEN": token}
    summary = tmp_path / "summary.md"

    def gate(passes, environment=environment):
        (tmp_path / "run.zip").write_bytes(archive(passes, seed=8))
        options = ("--private", "--no-worse-than", "last", "--markdown", summary)
        arguments = site.submit_arguments(tmp_path / "run.zip", "*Gated*", *options)
        return memboard(environment, *(word for word in arguments if word != "--json"))

    assert "MEMBOARD_TOKEN" in gate((1, 1, 1), site.env).stderr
    first = gate((17, 15, 16))
    assert first.returncode == 0, first.stderr
    assert "first run" in first.stdout
    assert "/receipts/" not in first.stdout + first.stderr
    worse = gate((5, 5, 5))
    assert worse.returncode == 3
    assert "-55.00 points, 95% interval" in worse.stdout
    assert "Now worse" in worse.stdout
    assert "| `*Gated*` | 25.00% |" in summary.read_text()
    listed = json.loads(memboard(environment, "runs", "--server", site.url, "--json").stdout)
    assert [(run["visibility"], run["score"]) for run in listed["runs"]] == [
        ("private", 25),
        ("private", 80),
    ]
    assert gate((5, 5, 4)).returncode == 3
    assert "failed" in memboard(environment, "runs", "--server", site.url).stdout
    accepted = memboard(environment, "baseline", listed["runs"][0]["id"], "--server", site.url)
    assert accepted.returncode == 0, accepted.stderr
    assert gate((5, 5, 4)).returncode == 0


def test_the_docs_example_on_a_renamed_site_takes_a_csv_from_the_stock_command(
    page, site, tmp_path
):
    """It comes last, since it takes the other benchmarks off the site."""
    guide = (ROOT / "docs/adding-a-benchmark.md").read_text()
    for name, content in re.findall(r"`(\w+\.(?:toml|csv))`:\n\n```\w+\n(.*?)```", guide, re.S):
        (tmp_path / name).write_text(content)
    commands = "".join(re.findall(r"```sh\n(.*?)```", guide, re.S)).replace("\\\n", "")
    script = commands.replace("http://127.0.0.1:8000", site.url)
    environment = site.env | {"PATH": f"{Path(sys.executable).parent}:{site.env['PATH']}"}
    install, *submitting = script.splitlines()

    def run(line):
        done = subprocess.run(line, shell=True, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr

    run(install)
    page.goto(f"{site.url}/admin/leaderboard/site/")
    page.get_by_label("Username").fill("maintainer")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.get_by_label("Name").fill("Recall Board")
    page.get_by_label("Recall", exact=True).check()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was changed successfully")).to_be_visible()
    for line in submitting:
        run(line)
    page.goto(site.url)
    expect(page).to_have_title("Recall · Recall Board")
    expect(page.get_by_role("row", name="My memory")).to_contain_text("75.0")
    expect(page.get_by_role("row", name="My memory").locator(".rank b")).to_have_text("1")
