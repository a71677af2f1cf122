"""Public result files that are easy to misread. Their licences keep them out of this repository."""

from functools import cache
from pathlib import Path

import pytest

from tests.support.questions import compiled, validated
from tests.support.services import unavailable

DATA = Path(__file__).resolve().parents[3] / "shared/data/question-sets"
RELEASES = {"locomo": "locomo/locomo10.json", "longmemeval": "longmemeval/questions.json"}


@cache
def index_of(benchmark):
    if not DATA.is_dir():
        unavailable("These files are in ../shared, which is not there.")
    return compiled(benchmark, DATA / RELEASES[benchmark])


def check(benchmark, name, **options):
    index = index_of(benchmark)
    content = (DATA / "hard-to-read" / name).read_bytes()
    return validated(benchmark, index, content, **options)


def figures(report):
    return round(report.summary["score"], 2), report.summary["items"]


def test_file_whose_judge_was_off_is_one_of_answers_alone():
    report = check("locomo", "plast-mem.json.gz")
    assert [problem.code for problem in report.problems] == ["file_unjudged"]
    ignored = {"alike_verdicts": "ignored"}
    report = check("locomo", "plast-mem.json.gz", fields=ignored, takes_unjudged=True)
    assert report.status == "accepted"
    assert report.summary is None


@pytest.mark.parametrize("field", ["judgment", "score"])
def test_failed_verdicts_are_counted_in_a_note(field):
    report = check("locomo", "vayl.json.gz", fields={"verdict": f"cutoff_results.top_200.{field}"})
    assert figures(report) == (32.89, 152)
    assert {note.code: note.count for note in report.notes}["verdicts_failed"] == 77


def test_arm_that_never_ran_does_not_hide_the_answers_of_another():
    report = check("longmemeval", "inspeximus-lme.json.gz", run="inspeximus")
    assert figures(report) == (45.0, 20)
    assert "answer=answer" in report.evidence["Fields read"]


def test_each_strategy_in_each_experiment_is_a_run():
    [choice] = check("longmemeval", "ahc-lme.jsonl.gz").choices
    assert len(choice["options"]) == 11
    report = check("longmemeval", "ahc-lme.jsonl.gz", run="task_aware/main_seed42_b8k")
    assert figures(report) == (73.33, 120)
