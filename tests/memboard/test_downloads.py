"""`check --release official`, and the downloads behind it, from a mirror on loopback."""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from leaderboard.imports.shipped import _reference_file
from memboard.cli import main
from memboard.downloads import transfer
from memboard.downloads.releases import official_release
from tests.support.mirror import Mirror
from tests.support.questions import LOCOMO, PLAIN
from tests.support.runs import archive
from validation.registry import BENCHMARKS

QUESTIONS = "locomo/locomo10.json"
CONTENT = json.dumps(LOCOMO)


@pytest.fixture
def mirror(tmp_path, monkeypatch, release_folder):
    monkeypatch.setenv("MEMBOARD_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(transfer, "PAUSES", (0, 0))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "questions.json").write_text(CONTENT)
    (tmp_path / "answers.csv").write_text(PLAIN)
    with Mirror(tmp_path / "mirror") as running:
        running.offer("locomo", tmp_path / "questions.json")
        running.offer("dolphinbench", release_folder)
        running.pin(monkeypatch)
        yield running


@pytest.fixture
def check(mirror, capsys):
    def check(*options, benchmark="locomo", release="official", file="answers.csv"):
        code = main(["check", file, "--benchmark", benchmark, "--release", release, *options])
        printed = capsys.readouterr()
        return code, printed.out + printed.err

    return check


def cached(tmp_path):
    return [path for path in (tmp_path / "cache/downloads").rglob("*") if path.is_file()]


def test_each_download_is_of_the_release_that_the_published_rows_name():
    sources = [benchmark for benchmark in BENCHMARKS.values() if not benchmark.uses_questions_of]
    downloadable = [benchmark for benchmark in sources if benchmark.download]
    assert len(downloadable) == 3
    for benchmark in downloadable:
        [published] = json.loads(_reference_file(benchmark).read_bytes())["releases"]
        assert benchmark.download.sha256 == published["sha256"]
        assert benchmark.download.name == published["name"]


def test_first_check_downloads_and_the_second_does_not(mirror, check):
    code, printed = check("--mirror", f"{mirror.url}/")
    assert code == 0
    assert "75.00%" in printed
    assert "CC BY-NC 4.0" in printed
    assert check()[0] == 0
    assert mirror.requests == [QUESTIONS]


def test_damaged_cache_is_downloaded_again(mirror, check, tmp_path):
    check()
    [file] = cached(tmp_path)
    file.write_text("[]")
    assert check()[0] == 0
    assert mirror.requests == [QUESTIONS] * 2


def test_file_called_official_is_reached_by_its_path(mirror, check, tmp_path):
    (tmp_path / "official").write_text(CONTENT)
    assert check(release="./official")[0] == 0
    assert mirror.requests == []
    assert "write ./official" in check()[1]


@pytest.mark.parametrize(
    ("faults", "last_range"),
    [
        ([503, 408], ""),
        (["redirect"], ""),
        (["cut"], f" bytes={len(CONTENT) // 2}-"),
        (["cut", "whole"], f" bytes={len(CONTENT) // 2}-"),
        (["cut", 416], ""),
    ],
)
def test_passing_faults_are_survived(mirror, check, faults, last_range):
    mirror.faults[QUESTIONS] = list(faults)
    assert check()[0] == 0
    assert mirror.requests[-1] == QUESTIONS + last_range


def test_download_that_keeps_getting_further_is_not_given_up(mirror, check):
    mirror.faults[QUESTIONS] = ["cut"] * 5
    assert check()[0] == 0


@pytest.mark.parametrize(
    ("faults", "message"),
    [([503] * 3, "503 Service Unavailable"), ([404], "404 Not Found"), (["loop"], "redirects")],
)
def test_lasting_fault_gives_no_verdict(mirror, check, tmp_path, faults, message):
    mirror.faults[QUESTIONS] = list(faults)
    code, printed = check()
    assert code == 2
    assert message in printed
    assert cached(tmp_path) == []


def test_mirrors_file_must_have_the_pinned_hash(mirror, check, tmp_path):
    (mirror.folder / QUESTIONS).write_text(CONTENT + " ")
    code, printed = check("--mirror", mirror.url.replace("//", "//user:secret@"))
    assert code == 2
    assert "is not the official file" in printed
    assert "secret" not in printed
    assert cached(tmp_path) == []


@pytest.mark.parametrize("faults", [[], ["unsized"]])
def test_file_past_the_cap_is_refused(mirror, check, monkeypatch, faults):
    mirror.pin(monkeypatch, most_bytes=100)
    mirror.faults[QUESTIONS] = list(faults)
    assert "past the limit of 100 bytes" in check()[1]


def test_manifests_files_are_each_checked_and_downloaded_once(mirror, check, tmp_path):
    (tmp_path / "run.zip").write_bytes(archive())
    changed = mirror.folder / "dolphinbench/tests/alex/007.yaml"
    original = changed.read_bytes()
    changed.write_bytes(original + b"\n")
    code, printed = check(benchmark="dolphinbench", file="run.zip")
    assert code == 2
    assert "007.yaml is not the official file" in printed
    changed.write_bytes(original)
    assert check(benchmark="dolphinbench", file="run.zip")[0] == 0
    assert len(mirror.requests) == len(set(mirror.requests)) + 1


@pytest.mark.parametrize("path", ["../out", "{}/out", "a/../../out", "..\\out", "C:out", ".. /out"])
def test_manifest_cannot_lead_out_of_its_folder(mirror, check, monkeypatch, tmp_path, path):
    files = {path.format(tmp_path): hashlib.sha256(b"").hexdigest()}
    (mirror.folder / "dolphinbench/manifest.json").write_text(json.dumps({"files": files}))
    mirror.pin(monkeypatch)
    assert "no path inside its folder" in check(benchmark="dolphinbench")[1]
    assert mirror.requests == ["dolphinbench/manifest.json"]


def test_two_downloads_at_once_both_succeed(mirror, tmp_path):
    benchmark = BENCHMARKS["dolphinbench"]
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(official_release, [benchmark] * 2, [tmp_path / "cache"] * 2)
    assert first == second
    assert len(cached(tmp_path)) == 64


def test_killed_processs_draft_is_cleared_away(mirror, check, tmp_path):
    draft = tmp_path / "cache/downloads/drafts/killed/draft"
    draft.parent.mkdir(parents=True)
    draft.write_text("half")
    os.utime(draft, (0, 0))
    check()
    assert not draft.parent.exists()


def test_wrong_requests_download_nothing(mirror, check):
    assert "wcatbench" in check(benchmark="wirecat")[1]
    assert "http or https address" in check("--mirror", "a folder")[1]
    assert "--mirror needs" in check("--mirror", mirror.url, release="questions.json")[1]
    assert "No such file" in check(file="absent.csv")[1]
    assert mirror.requests == []


def test_submit_checks_with_the_official_release_first(mirror, capsys, tmp_path):
    (tmp_path / "answers.csv").write_text("id,answer,verdict\nconv-99_q0,No,true\n")
    described = [
        "--benchmark",
        "locomo",
        "--release",
        "official",
        "--memory",
        "M",
        "--harness",
        "H",
    ]
    checked = ["--check-with", "official", "--mirror", mirror.url]
    assert main(["submit", "answers.csv", "--server", mirror.url, *described, *checked]) == 1
    assert "Nothing was uploaded" in capsys.readouterr().out
    assert mirror.requests == [QUESTIONS]


def test_check_downloads_without_django_or_unix(mirror):
    _, _, start, *settings = mirror.program
    without = "import sys; sys.modules.update(dict.fromkeys(('django', 'fcntl', 'resource'))); "
    arguments = ["check", "answers.csv", "--benchmark", "locomo", "--release", "official", "--json"]
    printed = subprocess.check_output(
        [sys.executable, "-c", without + start, *settings, *arguments]
    )
    assert json.loads(printed)["summary"]["score"] == 75
