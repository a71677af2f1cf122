"""The README's first run is carried out as written, on a fresh site."""

import re
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.services import ROOT
from tests.support.stack import Stack


def steps(readme):
    """Return each command of the console blocks, with the output that is shown under it."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", readme, re.S)).replace("\\\n", "")
    return [step.split("\n", 1) for step in re.split(r"^\$ ", blocks, flags=re.M)[1:]]


def is_shown_by(printed, shown):
    """Three dots in the README stand for any text."""
    parts = [re.escape(part.strip()) for part in shown.split("...")]
    return re.fullmatch(".*".join(parts), printed.strip(), re.S) is not None


def test_the_first_run_prints_what_the_readme_shows_and_ends_on_the_board(tmp_path):
    with Stack(tmp_path) as site:
        readme = (ROOT / "README.md").read_text().replace("http://127.0.0.1:8000", site.url)
        environment = site.env | {"PATH": f"{Path(sys.executable).parent}:{site.env['PATH']}"}
        for command, shown in steps(readme):
            done = subprocess.run(
                command, shell=True, cwd=ROOT, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            assert is_shown_by(done.stdout, shown), done.stdout
        [board] = re.findall(r"<(http.*?)>", readme)
        assert "My memory" in httpx.get(board).text
