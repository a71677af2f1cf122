import re
import subprocess

import pytest

from tests.support.services import ROOT, program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_github_actions_job_passes_actionlint():
    [job] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/teams.md").read_text(), re.S)
    done = subprocess.run([program("actionlint"), "-"], input=job, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.is_file(), path
        assert not anchor or anchor in anchors(target), anchor


def test_the_index_lists_every_page():
    index = (ROOT / "docs/README.md").read_text()
    unlisted = {page.name for page in PAGES if f"({page.name})" not in index}
    assert unlisted == {"README.md"}


def test_every_page_that_the_code_names_exists():
    folders = ("accounts", "leaderboard", "memboard", "submissions", "templates", "validation")
    named = set()
    for folder in folders:
        for pattern in ("*.py", "*.html", "*.txt"):
            for file in (ROOT / folder).rglob(pattern):
                named.update(re.findall(r"docs/[\w-]+\.md", file.read_text()))
    assert named
    assert [name for name in named if not (ROOT / name).is_file()] == []


def test_every_python_file_that_the_docs_name_exists():
    folders = ("accounts", "leaderboard", "memboard", "memboard_compat", "submissions", "tests")
    files = [ROOT / "manage.py"]
    for folder in (*folders, "validation"):
        files += (ROOT / folder).rglob("*.py")
    paths = "\n".join(file.as_posix() for file in files) + "\n"
    missing = []
    for page in (ROOT / "docs").glob("*.md"):
        named = re.findall(r"`([\w/]+\.py)`", page.read_text())
        real = [name for name in named if "/recall/" not in name]  # a tutorial's own benchmark
        missing += [f"{page.name}: {name}" for name in real if f"/{name}\n" not in paths]
    assert missing == []
