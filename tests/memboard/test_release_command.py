"""`memboard release`: fetching, joining, disclosing, and the official runs."""

import hashlib
import json
import shlex
import shutil
import subprocess
import sys

import pytest

from leaderboard.board_lock import current_revision
from leaderboard.imports.shipped import load_reference
from leaderboard.models import Outcomes, Release, Result
from leaderboard.releases.installing import install_demo
from leaderboard.releases.lookup import installed_releases, pick
from leaderboard.runs.outcomes import items_of
from memboard.cli import main
from memboard.downloads import transfer
from memboard.server.greeting import greeting
from submissions.uploads.stores import part_store
from tests.support.mirror import Mirror, write_official_run
from tests.support.portal import publish, submit
from tests.support.questions import LOCOMO, PLAIN
from tests.support.stack import clean_environment
from validation.dolphinbench import DOLPHINBENCH
from validation.registry import BENCHMARKS

MEM0 = "hermes/gpt-5.6-luna/mem0"
PASSED = {"morgan": range(1, 11), "alex": range(1, 9), "riley": range(1, 13)}
MEM0_ROW = {"memory": "Mem0", "passes": 30, "morgan": 50, "alex": 40, "riley": 60}


@pytest.fixture
def release_command(db, monkeypatch, capsys):
    """Gives the exit code and all that was printed. The database is migrated already."""
    monkeypatch.setattr("memboard.management.commands.release.prepare_database", lambda: None)

    def run(*words):
        code = main(["release", *map(str, words)])
        printed = capsys.readouterr()
        return code, printed.out + printed.err

    return run


@pytest.fixture
def questions(tmp_path):
    (tmp_path / "questions.json").write_text(json.dumps(LOCOMO))
    return tmp_path / "questions.json"


@pytest.fixture
def checkout(tmp_path, release_folder):
    folder = shutil.copytree(release_folder, tmp_path / "checkout")
    write_official_run(folder, MEM0, "Mem0", PASSED)
    return folder


@pytest.fixture
def mirror(tmp_path, monkeypatch, questions, checkout):
    monkeypatch.setenv("MEMBOARD_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(transfer, "PAUSES", (0,))
    with Mirror(tmp_path / "mirror") as running:
        running.offer("locomo", questions)
        running.offer("dolphinbench", checkout)
        running.pin(monkeypatch)
        yield running


def published_release(benchmark, file, row):
    """A release that is not installed yet, and its one row."""
    sha256 = hashlib.sha256(file.read_bytes()).hexdigest()
    release = Release.objects.create(
        benchmark=benchmark, name="published", sha256=sha256, is_current=True
    )
    release.row = publish(release, row)[0]
    return release


@pytest.fixture
def locomo(db, questions):
    return published_release("locomo", questions, {"memory": "Zep", "passes": 3, "items": 4})


@pytest.fixture
def official_row(db, checkout):
    return published_release("dolphinbench", checkout / "manifest.json", MEM0_ROW).row


def printed_command(printed, action):
    """The words after `release`."""
    [line] = [line for line in printed.splitlines() if f"memboard release {action} " in line]
    words = shlex.split(line)
    return words[words.index("release") + 1 :]


def test_fetched_release_takes_uploads_as_official_beside_the_published_rows(
    release_command, mirror, locomo
):
    code, printed = release_command("fetch", "locomo", "--mirror", mirror.url)
    assert code == 0
    assert "CC BY-NC 4.0" in printed
    assert "join its 1 published row" in printed
    assert "Its questions and their gold answers are public" in printed
    part_store().prepare()
    receipt = submit(PLAIN.encode(), {"benchmark": "locomo", "release": "official"})
    assert receipt.result.release == locomo
    assert receipt.result.release.name == "published"


def test_empty_install_fetches_the_release_of_the_shipped_rows(questions, migrated_folder):
    with Mirror(migrated_folder / "mirror") as mirror:
        mirror.offer("locomo", questions)
        fetch = [*mirror.program, "release", "fetch", "locomo", "--mirror", mirror.url]
        printed = subprocess.check_output(fetch, env=clean_environment(migrated_folder), text=True)
    assert "Installed LoCoMo locomo10" in printed
    assert "New submissions to it join its" in printed


def test_fetching_again_downloads_nothing_and_keeps_what_is_public(
    release_command, mirror, locomo, tmp_path
):
    release_command("fetch", "locomo", "--public", "questions")
    shutil.rmtree(tmp_path / "cache")
    assert "installed already" in release_command("fetch", "locomo", "LoCoMo")[1]
    assert len(mirror.requests) == 1
    assert Release.objects.get().disclosure == "questions"
    release_command("fetch", "locomo", "--public", "nothing")
    assert Release.objects.get().disclosure == "nothing"


def test_wrong_download_installs_nothing_and_stops_no_other(release_command, mirror, locomo):
    (mirror.folder / "dolphinbench/tests/alex/001.yaml").write_text("changed")
    code, printed = release_command("fetch", "dolphinbench", "locomo")
    assert code == 2
    assert "DolphinBench was not installed" in printed
    assert list(Release.objects.exclude(installed_at=None)) == [locomo]


def test_fetch_works_for_a_user_without_a_cache(release_command, mirror, monkeypatch, questions):
    monkeypatch.setenv("MEMBOARD_CACHE_DIR", str(questions / "no-folder"))
    assert release_command("fetch", "locomo")[0] == 0
    assert Release.objects.get().name == "locomo10"


def test_hopeless_fetch_is_refused_before_any_download(release_command, mirror):
    code, printed = release_command("fetch", "locomo", "es-memeval")
    assert code == 2
    assert "evo_emo.json" in printed
    Release.objects.create(benchmark="locomo", name="locomo10", sha256="0" * 64)
    assert "is the release with hash 000" in release_command("fetch", "locomo")[1]
    assert mirror.requests == []


def test_release_named_official_comes_first(release_command, mirror, locomo, questions):
    release_command("fetch", "locomo")
    questions.write_text(json.dumps(LOCOMO[:1]))
    release_command("add", "locomo", questions, "--name", "Official")
    assert pick(installed_releases("locomo"), "official").name == "Official"


def test_start_up_message_names_the_fetch_step_while_it_is_needed(release_command, mirror):
    install_demo(DOLPHINBENCH)
    command = printed_command(greeting("http://site"), "fetch")
    assert command == ["fetch", "dolphinbench", "locomo", "longmemeval"]
    release_command("fetch", "locomo")
    assert "locomo" not in printed_command(greeting("http://site"), "fetch")
    for key in ("dolphinbench", "longmemeval"):
        Release.objects.create(benchmark=key, name="own", installed_at="2030-01-01T00:00Z")
    assert "release fetch" not in greeting("http://site")


def test_other_file_comes_with_commands_that_work(release_command, locomo, questions):
    questions.write_text(json.dumps(LOCOMO, indent=1))
    _, printed = release_command("add", "locomo", questions, "--name", "my copy")
    for action in ("equate", "current", "public"):
        assert release_command(*printed_command(printed, action))[0] == 0
    added = Release.objects.get(name="my copy")
    assert added.same_as == locomo
    assert added.is_current
    assert added.disclosure == "nothing"
    _, printed = release_command("add", "locomo", questions, "--name", "my copy")
    assert "join its 1 published row" in printed
    assert "are private" in printed


def test_release_from_before_disclosure_stays_private_but_the_demo_does_not(
    release_command, questions
):
    install_demo(DOLPHINBENCH)
    release_command("add", "locomo", questions, "--name", "old")
    assert set(Release.objects.values_list("disclosure", flat=True)) == {"all"}
    Release.objects.update(disclosure="")
    install_demo(DOLPHINBENCH)
    release_command("add", "locomo", questions, "--name", "old")
    assert dict(Release.objects.values_list("name", "disclosure")) == {"demo": "all", "old": ""}
    before = current_revision()
    release_command("public", "locomo", "old", "questions")
    assert current_revision() != before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["current", "locomo", "absent"], "It has: published"),
        (["public", "locomo", "", "all"], "has no release"),
        (["equate", "locomo", "published", "PUBLISHED"], "Name two releases"),
        (["detach", "absent"], "There is no result"),
    ],
)
def test_wrong_name_is_refused(release_command, locomo, words, message):
    code, printed = release_command(*words)
    assert code == 2
    assert message in printed


def add_checkout(release_command, checkout):
    return release_command("add", "dolphinbench", checkout, "--name", "v1")[1]


def test_upload_is_compared_with_an_official_row_test_by_test(
    release_command, checkout, client, official_row
):
    load_reference(BENCHMARKS["dolphinbench"])
    assert f"Attached results/{MEM0}" in add_checkout(release_command, checkout)
    part_store().prepare()
    upload = submit().result
    page = client.get("/compare/", {"a": upload.pk, "b": official_row.pk})
    assert "Exact McNemar test, paired by test" in page.text
    ours = {item.id for item in items_of(upload) if item.score}
    theirs = {f"{persona}/{number:03d}" for persona in PASSED for number in PASSED[persona]}
    splits = page.context["comparison"].splits.values()
    assert {item.id for split in splits for item in split.only_first} == ours - theirs
    assert {item.id for split in splits for item in split.only_second} == theirs - ours
    assert f"/questions/{min(theirs - ours)}?release=v1" in page.text


def test_official_row_keeps_its_figures_and_shows_each_tests_record(
    release_command, checkout, client, official_row
):
    before = Result.objects.values().get()
    add_checkout(release_command, checkout)
    assert "Attached 1 of 1" in add_checkout(release_command, checkout)
    assert Result.objects.values().get() == before
    source = Result.objects.get().scored_run.evidence_source
    assert "mem0ai/dolphinbench" in source
    assert str(checkout) not in source
    page = client.get(f"{official_row.get_absolute_url()}items/alex/020").text
    for text in ("$0.0125", "12.5 s", "It names the day.", "Another day.", "&lt;b&gt;sent"):
        assert text in page


@pytest.mark.parametrize(
    ("memory", "changes", "reason"),
    [
        ("Mem0", {"alex": range(1, 10)}, "31 of 60 in all, against 30 of 60"),
        ("Mem0", {"alex": range(1, 10), "riley": range(1, 12)}, "9 for alex, against 8"),
        ("Mem0", {"sam": ()}, "has some that the release lacks"),
        ("Honcho", {}, "No official row is for Honcho"),
    ],
)
def test_run_that_is_not_the_published_one_is_left_out(
    release_command, checkout, official_row, memory, changes, reason
):
    write_official_run(checkout, MEM0, memory, PASSED | changes)
    assert reason in add_checkout(release_command, checkout)
    assert not Outcomes.objects.exists()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("<html>", "alex/tests.json is not a JSON object"),
        ("{}", "has no list of tests"),
        ('{"tests": [{"id": "001", "passed": "yes"}]}', "lacks its id or its verdict"),
        ('{"tests": [{"id": 1, "passed": true, "grading": 5, "tool_calls": 5}]}', '"alex/002"'),
    ],
)
def test_unreadable_run_stops_no_other(release_command, checkout, official_row, content, reason):
    broken = write_official_run(checkout, "hermes/gpt-5.6-luna/copy", "Mem0", PASSED)
    (broken / "alex/tests.json").write_text(content)
    printed = add_checkout(release_command, checkout)
    assert reason in printed
    assert "Attached 1 of 2" in printed


def test_uninstalling_drops_the_attached_outcomes(release_command, checkout, official_row):
    add_checkout(release_command, checkout)
    assert release_command("remove", "dolphinbench", "v1")[0] == 0
    row = Result.objects.get()
    assert not Outcomes.objects.exists()
    assert not row.evidence_blocks.exists()
    assert not row.scored_run.evidence_source
    assert not row.scored_run.evidence_public


def test_fetch_prints_the_command_for_the_official_runs(release_command, mirror, official_row):
    for paths in DOLPHINBENCH.official_runs().files:
        name = paths[0].removeprefix("results/").removesuffix("/configuration.json")
        memory = "Mem0" if name == MEM0 else "Other"
        write_official_run(mirror.folder / "dolphinbench", name, memory, PASSED)
    _, printed = release_command("fetch", "dolphinbench", "--mirror", mirror.url)
    assert "No hashes are published" in printed
    assert not any("results/" in request for request in mirror.requests)
    assert "--results" not in release_command("fetch", "dolphinbench", "--no-results")[1]
    command = printed_command(printed, "fetch")
    code, printed = release_command(*command)
    assert code == 0
    assert "Attached 1 of 13" in printed
    assert Result.objects.get().scored_run.evidence_source.endswith("from a mirror")
    mirror.requests.clear()
    assert "attached already" in release_command(*command)[1]
    assert mirror.requests == []


@pytest.mark.parametrize(("answer", "attached"), [("y", 1), ("", 0)])
def test_fetch_asks_on_a_terminal(
    release_command, mirror, official_row, monkeypatch, answer, attached
):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda question: answer)
    release_command("fetch", "dolphinbench")
    assert Outcomes.objects.count() == attached


def test_failed_download_of_the_runs_leaves_the_release_installed(
    release_command, mirror, official_row
):
    mirror.faults[f"dolphinbench/results/{MEM0}/riley/tests.json"] = [500, 500]
    code, printed = release_command("fetch", "dolphinbench", "--results")
    assert code == 2
    assert "is installed, but not all its official runs arrived" in printed
    assert Release.objects.get().installed_at
    assert not Outcomes.objects.exists()


def test_file_is_attached_and_detached(release_command, locomo, questions, tmp_path):
    release_command("add", "locomo", questions, "--name", "published")
    file = tmp_path / "two.json"
    rows = [line.split(",") for line in PLAIN.splitlines()[1:]]
    runs = {
        "zep": [{"id": key, "answer": given, "verdict": right} for key, given, right in rows],
        "other": [{"id": key, "answer": "No idea", "verdict": "False"} for key, _, _ in rows],
    }
    file.write_text(json.dumps(runs))
    attach = ["attach", locomo.row.pk, file, "--source", "Its repository"]
    code, printed = release_command(*attach)
    assert code == 2
    assert "--run zep" in printed
    assert "gives 0.00% on 4 questions" in release_command(*attach, "--run", "other")[1]
    assert release_command(*attach, "--run", "zep", "--map", "verdict=verdict")[0] == 0
    assert len(items_of(locomo.row)) == 4
    assert release_command("detach", locomo.row.pk)[0] == 0
    assert "No evidence is attached" in release_command("detach", locomo.row.pk)[1]
