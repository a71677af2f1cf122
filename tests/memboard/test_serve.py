"""`memboard serve`, as a newcomer starts it."""

import io
import os
import signal
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.support.runs import archive
from tests.support.services import ROOT, eventually
from tests.support.stack import Stack


def is_alive(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "State:\tZ" not in status.read_text()


@pytest.fixture
def served(tmp_path):
    stack = Stack(tmp_path)
    server = stack.process("serve", "--port", stack.port).start()
    eventually(lambda: "Ctrl-C stops it." in stack.log.read_text())
    yield stack, server
    server.stop()


def test_first_start_to_a_row_then_ctrl_c(served, tmp_path):
    stack, server = served
    assert "manage createsuperuser" in stack.log.read_text()
    assert stack.http.get("/static/leaderboard/site.css").is_success
    file = tmp_path / "sample.zip"
    file.write_bytes(stack.http.get("/samples/dolphinbench/demo-weak.zip").content)
    release = stack.http.get("/samples/dolphinbench/demo-release.tar.gz").content
    with tarfile.open(fileobj=io.BytesIO(release)) as packed:
        packed.extractall(tmp_path, filter="data")
    assert stack.run("check", file, "--release", tmp_path / "demo-release").returncode == 0
    os.kill(server.children()[1], signal.SIGKILL)  # the worker, which is started again
    code, answer = stack.submit(file, "Sample", "--wait", "--compact", "--set", "run_name=first")
    assert code == 0
    assert answer["summary"]["passes"] == 33
    assert stack.rows()[0]["run_name"] == "first"
    file.write_bytes(archive()[:-100])
    assert stack.submit(file, "Cut", "--wait")[0] == 1
    assert "Cannot listen" in stack.run("serve", "--port", stack.port).stderr
    assert stack.run("revalidate", answer["id"]).returncode == 0
    assert stack.run("revalidate", "--all").returncode == 0
    assert stack.run("revalidate", "nobody").returncode == 2
    children = server.children()
    server.signal_all(signal.SIGINT)
    assert server.wait(20) == 0
    assert len(children) == 3
    assert not any(map(is_alive, children))
    assert "Traceback" not in stack.log.read_text()


def test_nothing_outlives_a_killed_supervisor(served):
    _, server = served
    children = server.children()
    os.kill(server.pid, signal.SIGKILL)
    assert eventually(lambda: not any(map(is_alive, children)), errors=OSError)


def test_wheel_holds_every_template_static_file_and_reference_row(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    files = [
        path
        for package in ("memboard", "submissions", "leaderboard", "validation")
        for path in (ROOT / package).rglob("*.*")
    ]
    wanted = {path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc"}
    [wheel] = tmp_path.glob("*.whl")
    assert wanted <= set(zipfile.ZipFile(wheel).namelist())
