"""Declared benchmarks whose judge gives partial credit. All the data is made up."""

import io
import json

import pytest

from tests.support.recall import SIZE, answer, write_recall
from validation.benchmark import Job, ReleaseError
from validation.declared import read_declaration
from validation.indexes import compile_release

RUBRICS = ([1], [1, 0.5], [0.5], [0.5, 0, 0, 0.5], [0, 0], [1, 0, 1, 1])
MEAN = 100 * (1 + 0.75 + 0.5 + 0.25 + 0 + 0.75) / 6


def declare(folder, maximum=None):
    return read_declaration(write_recall(folder, "recorded scores", maximum=maximum))


def rows_with(fields):
    """`fields` is given a question's score and its rubric's scores."""
    rows = []
    for n in range(SIZE):
        rubric = RUBRICS[n % len(RUBRICS)]
        score = sum(rubric) / len(rubric)
        rows.append({"id": f"q{n}", "answer": answer(n, score > 0, "It"), **fields(score, rubric)})
    return rows


def validate(folder, rows, maximum=None, **job):
    benchmark, questions = declare(folder, maximum)
    _, index = compile_release(benchmark, questions)
    data = rows if isinstance(rows, bytes) else json.dumps(rows).encode()
    return benchmark.engine().validate(io.BytesIO(data), Job(index, **job))


def options(report):
    return [option["value"] for option in report.choices[0]["options"]]


def items(rubric):
    return [{"name": f"point {n}", "score": one, "reason": "So."} for n, one in enumerate(rubric)]


LAYOUTS = {
    "plain": lambda score, rubric: {"score": score},
    "as a verdict": lambda score, rubric: {"verdict": score},
    "nested": lambda score, rubric: {"evaluation": {"judge": {"final_score": score}}},
    "as text": lambda score, rubric: {"llm_judge_score": f" {score:.2f}"},
    "decimal comma": lambda score, rubric: {"Rating": f"{score:.3f}".replace(".", ",")},
    "percent sign": lambda score, rubric: {"score": f"{100 * score:g} %"},
    "ratio": lambda score, rubric: {"points": f"{4 * score:g}/4"},
    "passed beside": lambda score, rubric: {"correct": score >= 0.5, "score": score},
    "judgment beside": lambda score, rubric: {
        "judgment": "PASS" if score == 1 else "FAIL",
        "score": score,
    },
    "percent beside": lambda score, rubric: {"score_pct": 100 * score, "score": score},
    "rounded beside": lambda score, rubric: {"grade": score, "score": round(score + 0.004, 2)},
    "list beside": lambda score, rubric: {"scores": rubric, "score": score},
    "rubric beside": lambda score, rubric: {"rubric": items(rubric), "nugget_avg": score},
    "judge's replies beside": lambda score, rubric: {
        "llm_judge_responses": items(rubric),
        "llm_judge_score": score,
    },
    "rubric's totals beside": lambda score, rubric: {
        "rubric_total": len(rubric),
        "total_score": sum(rubric),
        "score": score,
    },
    "other figures beside": lambda score, rubric: {
        "f1_score": 0.9 - score / 2,
        "confidence_score": 1 - score,
        "max_score": 1,
        "memories": [{"text": "A note.", "score": 0.83}],
        "retrieval": {"score": 0.3},
        "score": score,
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_questions_score_is_found_by_content(tmp_path, layout):
    report = validate(tmp_path, {"results": rows_with(LAYOUTS[layout])})
    assert report.problems == []
    assert report.summary["score"] == pytest.approx(MEAN)
    assert report.conditions["credit"] == ["partial credit"]


def test_a_pass_mark_does_not_stand_in_for_a_score_with_an_unusual_name(tmp_path):
    rows = rows_with(lambda score, rubric: {"correct": score >= 0.5, "quality": score})
    assert options(validate(tmp_path, rows)) == ["quality", "correct"]
    chosen = validate(tmp_path, rows, fields={"verdict": "quality"})
    assert chosen.summary["score"] == pytest.approx(MEAN)


def test_a_spreadsheets_file_gives_the_same_score(tmp_path):
    rows = rows_with(lambda score, rubric: {"score": str(score).replace(".", ",")})
    lines = ["My results;", "ID;Score", *(f"{row['id']};{row['score']}" for row in rows), ";"]
    report = validate(tmp_path, "\r\n".join(lines).encode("utf-8-sig"))
    assert report.summary["score"] == pytest.approx(MEAN)


@pytest.mark.parametrize("maximum", [4, 10, 100])
def test_a_score_is_a_share_of_the_declared_maximum(tmp_path, maximum):
    rows = rows_with(lambda score, rubric: {"score": score * maximum, "passed": int(score > 0.6)})
    assert validate(tmp_path, rows, maximum).summary["score"] == pytest.approx(MEAN)


@pytest.mark.parametrize("maximum", [None, 10])
def test_true_and_false_are_full_marks_and_none_and_rank_apart(tmp_path, maximum):
    rows = rows_with(lambda score, rubric: {"correct": score > 0.6, "score": None})
    report = validate(tmp_path, rows, maximum)
    assert report.summary["score"] == 50
    assert report.conditions["credit"] == ["right or wrong only"]


def test_the_run_says_that_nothing_screens_it(tmp_path):
    report = validate(tmp_path, rows_with(LAYOUTS["plain"]))
    assert "screen" not in report.summary
    assert [note.code for note in report.notes] == ["scores_unchecked"]


@pytest.mark.parametrize(
    ("maximum", "factor", "scale"),
    [(None, 100, "percent"), (100, 1, "fraction"), (2, 1, "fraction")],
)
def test_scores_on_another_scale_are_asked_about(tmp_path, maximum, factor, scale):
    rows = rows_with(lambda score, rubric: {"score": score * factor, "correct": score > 0.6})
    assert scale in options(validate(tmp_path, rows, maximum))
    report = validate(tmp_path, rows, maximum, fields={"score_scale": scale})
    assert report.summary["score"] == pytest.approx(MEAN)
    assert "scale_chosen" in [note.code for note in report.notes]


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (1.5, "score_out_of_range"),
        (-1, "score_out_of_range"),
        ("120%", "score_out_of_range"),
        (10**400, "score_unclear"),
        ("partly", "score_unclear"),
        (None, "question_unjudged"),
        (float("nan"), "question_unjudged"),
    ],
)
def test_a_bad_score_is_named_and_no_other_field_stands_in(tmp_path, value, code):
    rows = rows_with(LAYOUTS["passed beside"])
    rows[7]["score"] = value
    report = validate(tmp_path, rows)
    assert report.status == "rejected"
    assert [problem.code for problem in report.problems] == [code]


def test_missing_scores_may_count_as_none(tmp_path):
    rows = rows_with(LAYOUTS["plain"])
    del rows[0]["score"]
    report = validate(tmp_path, rows, fields={"blank_verdicts": "wrong"})
    assert report.summary["score"] == pytest.approx(MEAN - 100 / SIZE)


@pytest.mark.parametrize("other", [lambda score: score / 2, lambda score: score == 0.5])
def test_fields_that_disagree_are_asked_about(tmp_path, other):
    rows = rows_with(lambda score, rubric: {"score": score, "grade": other(score)})
    assert options(validate(tmp_path, rows)) == ["score", "grade"]
    report = validate(tmp_path, rows, fields={"verdict": "score"})
    assert report.summary["score"] == pytest.approx(MEAN)


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        (lambda score, rubric: {"nuggets": items(rubric), "pass": score > 0.6}, "nuggets.*.score"),
        (lambda score, rubric: {"scores": rubric}, "scores"),
        (lambda score, rubric: {"quality": score}, "quality"),
        (lambda score, rubric: {"relevance_score": score}, "relevance_score"),
    ],
)
def test_a_rubric_alone_or_an_unnamed_number_is_read_only_on_request(tmp_path, fields, path):
    rows = rows_with(fields)
    assert options(validate(tmp_path, rows)) == [path]
    report = validate(tmp_path, rows, fields={"verdict": path})
    assert report.summary["pass_scores"] == [pytest.approx(MEAN)]


def test_each_cutoff_is_a_run_of_its_own(tmp_path):
    rows = rows_with(LAYOUTS["plain"])
    for row in rows:
        score = row.pop("score")
        deep = {"generated_answer": row.pop("answer"), "score": score, "judgment": score > 0.6}
        shallow = {
            "generated_answer": f"Not {row['id']}",
            "score": score / 2,
            "judgment": score == 1,
        }
        row["cutoffs"] = {"top_200": deep, "top_50": shallow}
    assert options(validate(tmp_path, rows)) == ["top_200", "top_50"]
    assert validate(tmp_path, rows, run="top_50").summary["score"] == pytest.approx(MEAN / 2)


def test_passes_are_averaged_and_passes_of_verdicts_are_not_partial_credit(tmp_path):
    first = rows_with(lambda score, rubric: {"pass": 1, "score": score > 0.6})
    second = rows_with(lambda score, rubric: {"pass": 2, "score": True})
    report = validate(tmp_path, first + second)
    assert report.summary["pass_scores"] == [50, 100]
    assert report.conditions["credit"] == ["right or wrong only"]


def test_another_maximum_makes_another_release(tmp_path):
    hashes = [compile_release(*declare(tmp_path, maximum))[0] for maximum in (None, 1, 2)]
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.parametrize("maximum", ["0", '"10"', "inf", "true"])
def test_a_maximum_is_a_number_above_zero(tmp_path, maximum):
    with pytest.raises(ReleaseError, match="maximum: "):
        declare(tmp_path, maximum)
