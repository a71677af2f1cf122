"""These tests cover what `memboard check` shows of groups, usage and single questions."""

import csv
import json

import pytest

from tests.memboard.test_cli import run_command
from tests.support.questions import ANSWERS, LOCOMO
from tests.support.runs import archive


@pytest.fixture
def check(capsys, tmp_path):
    rows = [{"id": row.id, "answer": row.given, "verdict": row.right, "took": 2} for row in ANSWERS]
    rows[2]["answer"] = "=1+1"
    (tmp_path / "run.json").write_text(json.dumps(rows))
    (tmp_path / "questions.json").write_text(json.dumps(LOCOMO))
    release = ("--benchmark", "locomo", "--release", tmp_path / "questions.json")
    return lambda *more: run_command(capsys, "check", tmp_path / "run.json", *release, *more)


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_score_has_its_interval_and_a_table_by_group(check):
    _, out, _ = check("--map", "latency=took")
    assert "75.00% (3 of 4 questions), 95% interval 30.1 to 95.4" in out
    assert "single-hop 2 50.00% 9.5 to 90.5" in " ".join(out.split())
    assert "F1, temporal" not in out
    assert "2.00 s median" in out


def test_rows_keep_an_answer_as_text(check, tmp_path):
    check("--map", "latency=took", "--rows", tmp_path / "rows.csv")
    assert read_rows(tmp_path / "rows.csv")[2] == {
        "id": "conv-26_q3",
        "group": "single-hop",
        "question": "Where did Ana move?",
        "gold": "Porto",
        "answer": "'=1+1",
        "score": "0.0",
        "latency_seconds": "2.0",
        "input_tokens": "",
        "cost_usd": "",
        "failure": "Judge said no",
    }


def test_rows_never_replace_the_run(check, tmp_path):
    code, _, _ = check("--rows", tmp_path / "run.json")
    assert code == 2
    assert check()[0] == 0


def test_rejected_run_writes_no_rows(check, tmp_path):
    _, _, err = check("--map", "cost=absent", "--rows", tmp_path / "rows.csv")
    assert "was not written" in err
    assert not (tmp_path / "rows.csv").exists()


def test_dolphinbench_rows_have_calls_and_usage(capsys, tmp_path, release_folder):
    (tmp_path / "run.zip").write_bytes(archive())
    options = ("--release", release_folder, "--rows", tmp_path / "rows.csv")
    run_command(capsys, "check", tmp_path / "run.zip", *options)
    rows = read_rows(tmp_path / "rows.csv")
    assert len(rows) == 60
    assert all(row["answer"] and int(row["input_tokens"]) > 0 for row in rows)
