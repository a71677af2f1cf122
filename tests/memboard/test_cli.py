"""The commands that need no server."""

import json
import subprocess
import sys

import pytest

from memboard.cli import main
from tests.support.runs import archive
from validation.dolphinbench import demo


@pytest.fixture
def file(tmp_path):
    (tmp_path / "run.zip").write_bytes(archive())
    return tmp_path / "run.zip"


def run_command(capsys, *arguments):
    code = main(list(map(str, arguments)))
    return code, *capsys.readouterr()


def test_check_prints_one_json_object(capsys, file, release_folder):
    code, out, err = run_command(capsys, "check", file, "--release", release_folder, "--json")
    report = json.loads(out)
    assert (code, report["status"], report["summary"]["score"], report["problems"]) == (
        0,
        "accepted",
        80,
        [],
    )
    assert (sum(report["verdicts"].values()), "Checking: 100%" in err) == (48, True)


def test_check_prints_a_readable_report(capsys, file, release_folder):
    assert (
        "Accepted: 80.00% (48 of 60 tests)"
        in run_command(capsys, "check", file, "--release", release_folder)[1]
    )
    file.write_bytes(demo.build_sample("demo-faulty.zip"))
    code, out, _ = run_command(capsys, "check", file, "--release", release_folder)
    assert (code, "problem usage_missing: ingestion/alex/000001 and 19 more" in out) == (1, True)


def test_check_exits_2_when_it_cannot_tell(capsys, file, release_folder, monkeypatch):
    assert (
        run_command(capsys, "check", file.with_name("none.zip"), "--release", release_folder)[0]
        == 2
    )
    code, out, _ = run_command(capsys, "check", file, "--release", file.parent, "--json")
    assert (code, "no manifest.json" in json.loads(out)["error"]) == (2, True)
    monkeypatch.setenv("MEMBOARD_LIMIT_NESTING", "deep")
    assert (
        "MEMBOARD_LIMIT_NESTING"
        in run_command(capsys, "check", file, "--release", release_folder)[2]
    )


def test_compact_and_expand_never_overwrite_or_leave_a_partial_file(capsys, file):
    small, again = file.with_name("small.zip"), file.with_name("again.zip")
    assert [run_command(capsys, "compact", file, small)[0] for _ in range(2)] == [0, 2]
    assert run_command(capsys, "expand", small, file)[0] == 2
    assert run_command(capsys, "compact", small, again)[0] == 1
    assert (sorted(file.parent.iterdir()), file.read_bytes()) == ([file, small], archive())


def test_submit_sends_nothing_that_fails_its_local_check(capsys, file, release_folder):
    file.write_bytes(demo.build_sample("demo-faulty.zip"))
    target = [
        "--server",
        "http://127.0.0.1:1",
        "--release",
        "demo",
        "--memory",
        "m",
        "--harness",
        "h",
    ]
    code, out, _ = run_command(
        capsys, "submit", file, *target, "--check-with", release_folder, "--json"
    )
    assert (code, json.loads(out)["id"], len(json.loads(out)["problems"])) == (1, None, 5)


def test_client_commands_need_neither_django_nor_unix_modules(file, release_folder):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(('django', 'celery', 'fcntl', 'resource')));"
        "import memboard.cli.submit, memboard.cli.convert; from memboard.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", script, "check", file, "--release", release_folder]
    assert subprocess.run(command, capture_output=True).returncode == 0
