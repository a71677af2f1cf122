"""The commands that need no server."""

import json
import subprocess
import sys
import zipfile

import pytest

from memboard.cli import main
from tests.support.questions import LOCOMO, PLAIN
from tests.support.runs import archive, save, write_folder
from validation.dolphinbench import demo


@pytest.fixture
def file(tmp_path):
    (tmp_path / "run.zip").write_bytes(archive())
    return tmp_path / "run.zip"


def run_command(capsys, *arguments):
    code = main(list(map(str, arguments)))
    printed = capsys.readouterr()
    return code, printed.out, printed.err


def test_check_prints_one_json_object(capsys, file, release_folder):
    code, out, err = run_command(capsys, "check", file, "--release", release_folder, "--json")
    report = json.loads(out)
    assert code == 0
    assert report["status"] == "accepted"
    assert report["summary"]["score"] == 80
    assert report["problems"] == []
    assert sum(report["verdicts"].values()) == 48
    assert "Checking: 100%" in err


def test_check_prints_a_readable_report(capsys, file, release_folder):
    _, out, _ = run_command(capsys, "check", file, "--release", release_folder)
    assert "Accepted: 80.00% (48 of 60 tests)" in out
    file.write_bytes(demo.build_sample("demo-faulty.zip"))
    code, out, _ = run_command(capsys, "check", file, "--release", release_folder)
    assert code == 1
    assert "problem usage_missing: ingestion/alex/000001 and 19 more" in out


def test_check_exits_2_when_it_cannot_tell(capsys, file, release_folder, monkeypatch):
    absent = file.with_name("none.zip")
    code, _, _ = run_command(capsys, "check", absent, "--release", release_folder)
    assert code == 2
    code, out, _ = run_command(capsys, "check", file, "--release", file.parent, "--json")
    assert code == 2
    assert "no manifest.json" in json.loads(out)["error"]
    monkeypatch.setenv("MEMBOARD_LIMIT_NESTING", "deep")
    _, _, err = run_command(capsys, "check", file, "--release", release_folder)
    assert "MEMBOARD_LIMIT_NESTING" in err


def test_compact_and_expand_never_overwrite_or_leave_a_partial_file(capsys, file):
    small = file.with_name("small.zip")
    again = file.with_name("again.zip")
    assert run_command(capsys, "compact", file, small)[0] == 0
    assert run_command(capsys, "compact", file, small)[0] == 2
    assert run_command(capsys, "expand", small, file)[0] == 2
    assert run_command(capsys, "compact", small, again)[0] == 1
    assert sorted(file.parent.iterdir()) == [file, small]
    assert file.read_bytes() == archive()


def test_submit_sends_nothing_that_fails_its_local_check(capsys, file, release_folder):
    file.write_bytes(demo.build_sample("demo-faulty.zip"))
    target = ["--server", "http://127.0.0.1:1", "--release", "demo"]
    target += ["--memory", "m", "--harness", "h"]
    code, out, _ = run_command(
        capsys, "submit", file, *target, "--check-with", release_folder, "--json"
    )
    assert code == 1
    assert json.loads(out)["id"] is None
    assert len(json.loads(out)["problems"]) == 5


def test_client_commands_need_neither_django_nor_unix_modules(file, release_folder):
    script = """
import sys
sys.modules.update(dict.fromkeys(("django", "celery", "fcntl", "resource")))
import memboard.cli.convert
import memboard.cli.submit
from memboard.cli import main
sys.exit(main())
"""
    command = [sys.executable, "-c", script, "check", file, "--release", release_folder]
    assert subprocess.run(command, capture_output=True).returncode == 0


def test_check_and_pack_take_a_runners_folder(capsys, tmp_path, release_folder):
    folder = write_folder(demo.make_run((17, 15, 16)), tmp_path / "output")
    (folder / "grades/alex/001.json").unlink()
    code, out, _ = run_command(capsys, "check", folder, "--release", release_folder)
    assert code == 1
    assert "--partial" in out
    _, out, _ = run_command(capsys, "check", folder, "--release", release_folder, "--partial")
    assert "of 59 tests" in out
    assert "Failures:" in out
    code, _, err = run_command(capsys, "pack", folder, tmp_path / "out.zip")
    assert code == 1
    assert "tests/alex/001.json" in err
    run_command(capsys, "pack", folder, tmp_path / "out.zip", "--partial")
    assert zipfile.ZipFile(tmp_path / "out.zip").namelist() == ["ingestion.json", "tests.json"]


@pytest.fixture
def locomo(tmp_path):
    """The arguments that name a folder of results whose verdict has to be mapped."""
    save(tmp_path / "questions.json", LOCOMO)
    (tmp_path / "results").mkdir()
    (tmp_path / "results/rows.csv").write_text(PLAIN.replace("verdict", "mark"))
    (tmp_path / "results/.keys.json").write_text("{}")
    (tmp_path / "results/notes.txt").write_text("Private")
    return tmp_path / "results", "--benchmark", "locomo", "--release", tmp_path / "questions.json"


def test_check_offers_a_map_and_then_says_what_it_read(capsys, locomo):
    _, out, _ = run_command(capsys, "check", *locomo)
    assert "--map verdict=mark" in out
    _, out, _ = run_command(capsys, "check", *locomo, "--map", "verdict=mark")
    assert "id=id, answer=answer, verdict=mark" in out
    _, out, _ = run_command(capsys, "check", *locomo, "--map", "verdict=mark", "--json")
    assert "To Porto." in json.loads(out)["evidence"]["Sample row"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], {}),
        (["--map", "verdict=mark", "--partial"], {"map": {"verdict": "mark"}, "partial": True}),
    ],
)
def test_submit_sends_a_folders_results_and_only_the_options_given(
    capsys, locomo, monkeypatch, options, expected
):
    sent = {}

    def upload(portal, file, request, token):
        sent.update(request, names=zipfile.ZipFile(file).namelist())
        raise KeyboardInterrupt

    monkeypatch.setattr("memboard.cli.submit.Upload", upload)
    description = ("--server", "localhost", "--memory", "m", "--harness", "h")
    run_command(capsys, "submit", *locomo, *description, *options)
    assert sent["names"] == ["rows.csv"]
    assert sent["file_name"] == "results.zip"
    assert {key: sent[key] for key in ("map", "partial") if key in sent} == expected


def test_check_works_without_isa_l(file, release_folder):
    program = "import sys; sys.modules['isal'] = None; from memboard.cli import main; main()"
    arguments = ["check", file, "--release", release_folder, "--json"]
    printed = subprocess.check_output([sys.executable, "-c", program, *arguments])
    assert json.loads(printed)["summary"]["score"] == 80
