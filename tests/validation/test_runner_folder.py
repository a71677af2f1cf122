"""DolphinBench before the end: the official runner's folder, and partial runs."""

import io
import json
import shutil
import zipfile

import pytest

from tests.support.runs import check, found, save, write_folder
from validation.benchmark import Job
from validation.dolphinbench import DOLPHINBENCH, demo, engine, packing
from validation.findings import Fault
from validation.limits import Limits


@pytest.fixture
def folder(run, tmp_path):
    return write_folder(run, tmp_path / "output")


def check_folder(index, folder, **options):
    return packing.validate(folder, Job(index, "output", **options))


def check_partial(index, run):
    data = run if isinstance(run, bytes) else demo.pack(run)
    return engine.validate(io.BytesIO(data), Job(index, "run.zip", partial=True))


def packed(folder, **options):
    target = io.BytesIO()
    packing.pack(folder, target, Limits(), lambda share: None, **options)
    return target.getvalue()


def edit(path, **members):
    save(path, json.loads(path.read_text()) | members)


def test_folder_and_its_zips_get_the_summary_of_the_run(index, run, folder):
    expected = check(index, run).summary
    assert check_folder(index, folder, strict=True).summary == expected
    assert check(index, packed(folder), strict=True).summary == expected
    assert check(index, packed(folder, compacted=True)).summary == expected


def test_packing_gives_the_same_bytes_again_and_leaves_the_folder_alone(folder):
    def state():
        return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}

    before = state()
    assert packed(folder) == packed(folder)
    assert state() == before


def test_record_with_other_settings_keeps_them_in_its_responses(folder):
    edit(folder / "ingestion/riley/000002.json", settings={"model": "another"})
    document = json.loads(zipfile.ZipFile(io.BytesIO(packed(folder))).read("ingestion.json"))
    own = {
        (session["persona"], session["session_id"]): message["settings"]["model"]
        for session in document["sessions"]
        for message in session["messages"]
        if "settings" in message
    }
    assert own == {("riley", "000002"): "another"}


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("tests/alex/003.json", '{"settings": {"model', "json_cut_off"),
        ("ingestion/alex/000002.json", '{"settings": {}}', "missing_key"),
        ("grades/alex/003.json", '{"settings": [], "checks": []}', "wrong_type"),
        ("costs/tests.json", '{"total_cost_usd": "free"}', "wrong_type"),
    ],
)
def test_fault_is_named_by_its_file(index, folder, name, content, code):
    (folder / name).write_text(content)
    assert (code, name) in found(check_folder(index, folder).problems)
    with pytest.raises(Fault) as raised:
        packed(folder)
    assert raised.value.where == name


def test_grades_must_agree_on_the_judge(index, run, folder):
    settings = {**run["tests.json"]["judge_settings"], "system_prompt": "Be kind."}
    edit(folder / "grades/riley/020.json", settings=settings)
    edit(folder / "grades/alex/001.json", settings={**settings, "system_prompt": "Be hard."})
    problems = check_folder(index, folder).problems
    assert problems[0].code == "judge_settings_differ"
    assert "grades/alex/001.json" in problems[0].message


def test_calls_under_way_are_no_records(index, folder):
    (folder / "tests/riley/020.json").write_text('{"sett')
    (folder / "tests/riley/020.inflight").write_text("")
    (folder / "tests/riley/019.returned").write_text("raw")
    assert check_folder(index, folder, partial=True).summary["items"] == 59


def test_ingestion_so_far_is_checked_and_says_what_is_missing(index, folder):
    for name in ("tests", "grades", "costs", "ingestion/riley"):
        shutil.rmtree(folder / name)
    report = check_folder(index, folder, partial=True)
    assert report.problems == []
    assert report.summary["items"] == 0
    assert "total_cost_usd" not in report.summary
    assert "of riley's, first 000001" in report.notes[0].message
    assert check_partial(index, packed(folder, partial=True)).summary == report.summary


def test_unfinished_folder_is_packed_only_as_partial(index, folder):
    (folder / "grades/alex/001.json").unlink()
    with pytest.raises(Fault, match="--partial"):
        packed(folder)
    assert check_partial(index, packed(folder, partial=True)).summary["items"] == 59


def test_some_tests_get_their_verdicts_and_are_a_subset(index, run):
    whole = {outcome.id: outcome for outcome in check(index, run).outcomes}
    del run["tests.json"]["tests"][10:]
    report = check_partial(index, run)
    assert report.outcomes == [whole[outcome.id] for outcome in report.outcomes]
    assert report.summary["score"] == 10 * sum(outcome.score for outcome in report.outcomes)
    assert report.conditions["questions"][0].startswith("10 of 60 tests")


def test_every_test_after_part_of_the_history_is_still_a_subset(index, run):
    run["ingestion.json"]["sessions"].pop()
    assert "sessions" in check_partial(index, run).conditions["questions"][0]


def test_finished_run_is_no_subset_even_as_partial(index, run):
    assert check_partial(index, run) == check(index, run)


def test_zip_of_the_ingestion_alone_is_partial(index, run):
    del run["tests.json"]
    assert check_partial(index, run).summary["items"] == 0


def test_partial_is_offered_only_where_it_would_help(index, run):
    run["tests.json"]["tests"].pop()
    assert [choice["ask"] for choice in check(index, run).choices] == ["partial"]
    run["tests.json"]["tests"][0]["duration_ms"] = "long"
    assert check(index, run).choices == []
    assert [problem.code for problem in check_partial(index, run).problems] == ["wrong_type"]


def test_subset_field_is_marked_as_added_later():
    assert [field.key for field in DOLPHINBENCH.cohort_fields if field.added_later] == ["questions"]
