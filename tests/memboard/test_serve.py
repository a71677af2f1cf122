"""`memboard serve`, as a newcomer starts it."""

import io
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.support.runs import archive
from tests.support.services import ROOT, eventually
from tests.support.stack import Stack


def is_alive(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "State:\tZ" not in status.read_text()


@pytest.fixture
def served(tmp_path, request):
    stack = Stack(tmp_path)
    if getattr(request, "param", "") == "prepared":
        stack.copy_prepared()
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
        packed.extractall(tmp_path)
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


@pytest.mark.parametrize("served", ["prepared"], indirect=True)
def test_nothing_outlives_a_killed_supervisor(served):
    _, server = served
    children = server.children()
    os.kill(server.pid, signal.SIGKILL)
    assert eventually(lambda: not any(map(is_alive, children)), errors=OSError)


@pytest.fixture(scope="module")
def unpacked_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    [wheel] = folder.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder / "site-packages")
    return folder / "site-packages"


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.*") if path.suffix != ".pyc"}


@pytest.mark.parametrize("name", ["leaderboard", "memboard_compat", "submissions", "validation"])
def test_wheel_holds_every_file_of_a_package(unpacked_wheel, name):
    assert files_under(ROOT / name) == files_under(unpacked_wheel / name)


@pytest.mark.parametrize("name", ["static", "templates"])
def test_wheel_holds_the_top_level_folders(unpacked_wheel, name):
    assert files_under(ROOT / name) == files_under(unpacked_wheel / "memboard" / name)


def test_wheel_serves_pages_with_hashed_compressed_static_files(unpacked_wheel, tmp_path):
    marker = "From the wheel"
    with (unpacked_wheel / "memboard/static/submissions/upload.js").open("a") as script:
        script.write(f"// {marker}\n")
    with Stack(tmp_path, PYTHONPATH=str(unpacked_wheel), PYTHONSAFEPATH="1") as stack:
        page = stack.http.get("/submit/").text
        [path] = re.findall(r"/static/submissions/submit\.\w{12}\.js", page)
        script = stack.http.get(path)
        [imported] = re.findall(r"upload\.\w{12}\.js", script.text)
        assert marker in stack.http.get(f"/static/submissions/{imported}").text
    assert script.headers["Content-Encoding"] == "gzip"
    assert "immutable" in script.headers["Cache-Control"]


def test_debugging_reloads_a_saved_template_and_stays_on_loopback(unpacked_wheel, tmp_path):
    copy = shutil.copytree(unpacked_wheel, tmp_path / "source")
    stack = Stack(tmp_path, PYTHONPATH=str(copy), PYTHONSAFEPATH="1", MEMBOARD_DEBUG="true")
    assert "loopback only" in stack.run("serve", "--host", "0.0.0.0").stderr
    server = stack.process("serve", "--port", stack.port).start()
    try:
        eventually(lambda: "Ctrl-C stops it." in stack.log.read_text())
        assert "URLconf" in stack.http.get("/nowhere").text
        assert stack.http.get("/", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 403
        assert "Method" in stack.http.get("/method/").text
        (copy / "memboard/templates/leaderboard/method.html").write_text("Saved")
        eventually(lambda: stack.http.get("/method/").text == "Saved", errors=httpx.HTTPError)
    finally:
        server.stop()
