"""Benchmarks that a TOML file declares."""

import io
import json

import pytest

from memboard.cli import main
from tests.support.recall import DECLARATION, gold, results, write_recall
from validation.benchmark import Job, ReleaseError
from validation.declared import declared_benchmark, read_declaration
from validation.declared.matching import exact_match, token_f1
from validation.indexes import compile_release
from validation.release_files import compile_packed, pack_release

SOUND = DECLARATION.format(scoring="exact match")


def validate(path, data):
    benchmark, questions = read_declaration(path)
    _, index = compile_release(benchmark, questions)
    return benchmark.engine().validate(io.BytesIO(data), Job(index))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('name = "Recall"', "", "name: it is missing"),
        ("name =", "nmae =", "nmae: there is no such key"),
        ('"recall"', '"locomo"', "key: a built-in benchmark has this key"),
        ('"recall"', '"My Recall"', "key: up to 40 small letters"),
        ('"Recall"', "3", "name: text in quotes is expected"),
        ("exact match", "fuzzy", "scoring: Input should be 'recorded verdicts'"),
        ("even =", "score =", "groups.score: the portal uses this name itself"),
        ("even =", "model =", "groups.model: a cohort field has this key too"),
        ('model = "reader-1"', 'reader = "x"', "protocols.Recall official.reader: it is not in"),
        ("[groups]", 'paper = "javascript:x"\n[groups]', "paper: an http or https address"),
        ("[groups]", "[groups", "not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_key(old, new, said):
    with pytest.raises(ReleaseError) as error:
        declared_benchmark(SOUND.replace(old, new, 1))
    assert said in str(error.value)


def test_a_declaration_as_windows_saves_it_is_the_same(tmp_path):
    path = write_recall(tmp_path, "Token_F1")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_declaration(path)[0].score_label == "Token F1"


@pytest.mark.parametrize(
    ("line", "said"),
    [("q99,Who?,Kim,other", "line 62: its group"), ("q99,,Kim,odd", "line 62: it has no question")],
)
def test_a_mistake_in_the_questions_is_named_with_its_line(tmp_path, line, said):
    path = write_recall(tmp_path)
    with (tmp_path / "questions.csv").open("a") as file:
        file.write(line)
    with pytest.raises(ReleaseError, match=said):
        compile_release(*read_declaration(path))


def test_recorded_verdicts_are_read_from_any_layout_and_screened(tmp_path):
    rows = [
        {
            "asked": f"What is kept in box {n}?",
            "out": {"response": "a jug", "correct": "yes" if n < 6 else "no"},
        }
        for n in range(60)
    ]
    report = validate(write_recall(tmp_path), json.dumps({"all": rows}).encode())
    assert report.summary["score"] == 10
    assert report.summary["metrics"] == {"even": 10, "odd": 10}
    assert report.summary["screen"]["status"] == "passed"


@pytest.mark.parametrize("wrong", [0, 15])
def test_exact_match_goes_by_the_answers_and_not_by_the_files_verdicts(tmp_path, wrong):
    answers = ["a jug" if n < wrong else f"The {gold(n).upper()}." for n in range(60)]
    lines = [f"q{n},{given},true" for n, given in enumerate(answers)]
    report = validate(
        write_recall(tmp_path, "exact match"), "\n".join(["id,answer,verdict", *lines]).encode()
    )
    assert report.summary["passes"] == 60 - wrong


@pytest.mark.parametrize("names", [["answer"], ["prediction"], ["answer", "prediction"]])
def test_answers_that_are_mostly_the_gold_itself_are_still_the_answers(tmp_path, names):
    rows = [{"qid": f"q{n}", "em": True, **dict.fromkeys(names, gold(n))} for n in range(60)]
    for row in rows[:3]:
        row[names[-1]] = "a jug"
    report = validate(write_recall(tmp_path, "exact match"), json.dumps(rows).encode())
    assert report.summary["score"] == 95


def test_exact_match_needs_answers(tmp_path):
    report = validate(write_recall(tmp_path, "exact match"), results(columns=("verdict",)))
    assert report.problems[0].code == "answers_missing"


def test_token_f1_gives_partial_credit(tmp_path):
    report = validate(write_recall(tmp_path, "token F1"), results(range(30), columns=("answer",)))
    # One word in common, of the answer's six and the gold's one, for half of the questions.
    assert report.summary["score"] == pytest.approx(100 * (2 / 7) / 2)


@pytest.mark.parametrize(
    ("given", "wanted", "match", "f1"),
    [
        ("the  Blue-bell!", "A bluebell", 1, 1),
        ("red red car", "red bus", 0, 0.4),
        ("", "A", 0, 0),
        ("a.", "A", 1, 1),
        ("?", "!", 0, 0),
    ],
)
def test_matching(given, wanted, match, f1):
    assert exact_match(given, wanted) == match
    assert token_f1(given, wanted) == pytest.approx(f1)


def test_another_scoring_is_another_release_also_from_its_stored_files(tmp_path):
    hashes = set()
    for scoring in ("exact match", "token f1"):
        benchmark, questions = read_declaration(write_recall(tmp_path, scoring))
        sha256, _ = compile_release(benchmark, questions)
        assert compile_packed(benchmark, pack_release(benchmark, questions))[0] == sha256
        hashes.add(sha256)
    assert len(hashes) == 2


def test_check_takes_the_declaration_as_its_release(tmp_path, capsys):
    (tmp_path / "run.csv").write_bytes(results(range(45)))
    check = ["check", str(tmp_path / "run.csv"), "--release", str(write_recall(tmp_path))]
    assert main(check) == 0
    assert "75.00%" in capsys.readouterr().out
    assert main([*check, "--benchmark", "locomo"]) == 2
    assert 'has key = "recall"' in capsys.readouterr().err


def test_a_group_that_is_named_by_both_key_and_label_is_one_group(tmp_path):
    path = write_recall(tmp_path, "exact match")
    questions = tmp_path / "questions.csv"
    questions.write_text(questions.read_text().replace(f"{gold(58)},even", f"{gold(58)},Even ones"))
    report = validate(path, f"id,answer\nq0,{gold(0)}\nq58,a jug".encode())
    assert report.summary["metrics"] == {"even": 50}
