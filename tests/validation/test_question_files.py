"""What question sets share: containers, the plain layout, coverage and notes, shown on LoCoMo."""

import copy
import gzip
import json
import unicodedata
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.questions import ANSWERS, LOCOMO, PLAIN, as_bytes, lines, mem0_paper_file, scored
from tests.support.runs import ODD_VALUES, found, places, replace_at
from validation.benchmark import ReleaseError
from validation.dolphinbench.demo import pack
from validation.limits import MIB


def locomo(result, **options):
    return scored("locomo", LOCOMO, result, **options)


def by_conversation(key_prefix, make_row):
    rows = {f"{key_prefix}0": [], f"{key_prefix}1": []}
    for answer in ANSWERS:
        rows[f"{key_prefix}{answer.conversation}"].append(make_row(answer))
    return rows


def mem0(two=False, claim=75.0, **metadata):
    """With `two`, the file has a second run, in which every answer is wrong."""

    def row(answer):
        judged = {
            "judgment": "CORRECT" if answer.right else "WRONG",
            "score": float(answer.right),
            "generated_answer": answer.given,
        }
        cutoffs = {"top_50": judged}
        if two:
            cutoffs["top_10"] = {"judgment": "WRONG", "score": 0.4}
        return {"question_id": answer.short_id, "cutoff_results": cutoffs}

    return {
        "metadata": {"answerer_model": "m1", "judge_model": "m2", **metadata},
        "metrics_by_cutoff": {"top_50": {"overall": {"total": 4, "accuracy": claim}}},
        "evaluations": list(map(row, ANSWERS)),
    }


def amb(**fields):
    rows = [
        {
            "query_id": answer.id,
            "answer": answer.given,
            "correct": answer.right,
            "meta": {"category": "open-domain"},
        }
        for answer in ANSWERS
    ]
    return {"accuracy": 0.75, "answer_llm": "m1", "results": rows, **fields}


def zep_row(answer):
    return {"question": answer.question, "answer": answer.given, "grade": answer.right}


def repeated_row(answer):
    return {
        "question_id": f"locomo_{answer.conversation}_qa{answer.position}",
        "generated_answer": answer.given,
        "llm_judgments": {"1": answer.right},
    }


def hms_row(answer):
    return {
        "sample_id": answer.sample_id,
        "qa_index": answer.position,
        "responses": [answer.given],
        "judge": [int(answer.right)],
    }


def plain_row(answer):
    return {"ID": answer.short_id, "Answer": answer.given, "Verdict": answer.right}


LAYOUTS = {
    "mem0 paper": mem0_paper_file(),
    "zep": by_conversation("locomo_experiment_user_", zep_row),
    "mem0": mem0(),
    "repeated": {"detailed_results": by_conversation("locomo_exp_user_", repeated_row)},
    "hms": list(map(hms_row, ANSWERS)),
    "amb": amb(),
    "plain": list(map(plain_row, ANSWERS)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_locomo_layout_gives_the_worked_figures(layout):
    content = LAYOUTS[layout]
    report = locomo(lines(content) if isinstance(content, list) else content)
    assert report.problems == []
    assert report.notes == []
    assert report.summary["score"] == 75
    assert report.summary["items"] == 4
    # F1 is 2/3, 1, 0 and 2/3. BLEU-1 is 1/3, 1, 0 and 1/e.
    expected = {
        "single_hop": 50,
        "temporal": 100,
        "multi_hop": 100,
        "held_out": 100,
        "f1": 58.333,
        "bleu1": 42.530,
    }
    assert {key: report.summary["metrics"][key] for key in expected} == pytest.approx(
        expected, abs=0.001
    )
    assert [(item.id, item.score) for item in report.outcomes][1:3] == [
        ("conv-26_q2", 1),
        ("conv-26_q3", 0),
    ]


@pytest.mark.parametrize(
    "wrap",
    [
        gzip.compress,
        lambda data: pack(
            {"README.md": b"# Notes", "run/results.txt": data, "__MACOSX/run/._results.txt": b"\0"}
        ),
        lambda data: pack({"a.gz": gzip.compress(data)}),
        lambda data: b"\xef\xbb\xbf" + data,
    ],
)
@pytest.mark.parametrize("content", [PLAIN, LAYOUTS["amb"]], ids=["csv", "json"])
def test_container_is_told_by_its_content(content, wrap):
    assert locomo(wrap(as_bytes(content))).summary["score"] == 75


def test_table_as_a_spreadsheet_saves_it():
    table = PLAIN.replace("id,", " ID ,").replace("True", "TRUE")
    table = table.replace(",", ";").replace("\n", ";\r\n\r\n")
    saved = f"My run;;\r\n;;\r\n{table}"
    assert locomo(saved).summary == locomo(PLAIN).summary


def test_table_pasted_from_markdown_with_accents_as_macos_stores_them():
    composed = PLAIN.replace("To Porto.", "Porto café")
    pasted = f"```csv\n{unicodedata.normalize('NFD', composed)}```\n"
    assert locomo(pasted).summary == locomo(composed).summary


def test_passes_are_scored_one_by_one_and_then_averaged():
    rows = [{**row, "pass": 1} for row in LAYOUTS["plain"]]
    rows += [{**row, "Verdict": "no", "pass": 2} for row in LAYOUTS["plain"]]
    summary = locomo(lines(rows)).summary
    assert summary["score"] == 37.5
    assert summary["pass_scores"] == [75, 0]
    assert summary["metrics"]["deviation"] == pytest.approx(75 / 2**0.5)
    assert found(locomo(lines(rows[:-1])).problems) == [("pass_missing", "questions/conv-42_q0")]


def test_repeated_judgments_give_the_population_deviation_and_another_verdict_rule():
    file = copy.deepcopy(LAYOUTS["repeated"])
    for rows in file["detailed_results"].values():
        for row in rows:
            row["llm_judgments"]["2"] = True
    report = locomo(file)
    assert report.summary["score"] == 87.5
    assert report.summary["metrics"]["judge_deviation"] == 12.5
    assert report.conditions == {"verdict_rule": ["mean"]}


def test_rows_without_ids_keep_their_questions_across_gaps_and_adversarial_rows():
    file = mem0_paper_file()
    file["0"][1] = {
        "question": "Which boat is hers?",
        "response": "None",
        "category": "5",
        "llm_score": 1,
    }
    report = locomo(file)
    assert [(item.id, item.score) for item in report.outcomes] == [
        ("conv-26_q0", 1),
        ("conv-26_q3", 0),
        ("conv-42_q0", 1),
    ]
    assert [note.code for note in report.notes] == ["questions_left_out", "subset"]
    assert report.conditions["questions"][0].startswith("3 of 4 questions")


def test_subsets_of_one_size_are_different_sets():
    first = locomo(lines(LAYOUTS["plain"][0:2]))
    second = locomo(lines(LAYOUTS["plain"][1:3]))
    assert first.conditions != second.conditions


@pytest.mark.parametrize(
    ("content", "code", "where"),
    [
        (PLAIN + "conv-99_q0,x,1\n", "question_unknown", "questions/conv-99_q0"),
        (PLAIN + "conv0_q0,x,1\n", "question_repeated", "questions/conv-26_q0"),
        (PLAIN + "conv-26_q0,x,1\n", "question_repeated", "questions/conv-26_q0"),
        (PLAIN.replace("False", ""), "question_unjudged", "questions/conv-26_q3"),
        (PLAIN.replace("False", "0.5"), "verdict_unclear", "result: line 4"),
        (PLAIN.replace("Lisbon", "Lisbon, I think"), "table_row", "result"),
        ("id,answer\nconv-26_q0,Porto\n", "file_unjudged", "result"),
        (PLAIN.encode("utf-16"), "table_encoding", "result"),
        (
            {**mem0_paper_file(), "1": [{"question": "Who?", "llm_score": 1}]},
            "question_unknown",
            "result: 1[0]",
        ),
        ("id,answer,verdict\n", "no_questions", "result"),
        ("id,verdict,pass\nconv-26_q0,1,1\nq99,1,42\n", "question_unknown", "questions/q99"),
        ("# My run\n" + lines(LAYOUTS["hms"]), "json_syntax", "result"),
        ({"scores": []}, "layout_unknown", "result"),
        (lines(LAYOUTS["hms"])[:-20], "json_cut_off", "result"),
        (gzip.compress(PLAIN.encode())[:-9], "gzip_damaged", "result"),
        (b"7z\xbc\xaf\x27\x1c....", "format_unknown", "result"),
    ],
)
def test_problems_are_located(content, code, where):
    assert found(locomo(content).problems) == [(code, where)]


def test_another_benchmarks_ids_raise_that_question():
    problems = locomo("id,verdict\nq01,1\n").problems
    assert "Are the benchmark and release right?" in problems[-1].message


def test_file_with_several_runs_lists_the_choices():
    [problem] = locomo(mem0(two=True)).problems
    assert problem.code == "run_unclear"
    assert '"top_50", "top_10"' in problem.message


@pytest.mark.parametrize(("run", "score"), [("top_50", 75), ("top_10", 0)])
def test_the_chosen_run_is_scored(run, score):
    assert locomo(mem0(two=True), run=run).summary["score"] == score


@pytest.mark.parametrize("run", ["", "top_50"])
def test_a_files_only_run_has_no_name(run):
    assert locomo(mem0(), run=run).run == ""


TWO_FILES = pack({"a.json": mem0(two=True), "b.csv": PLAIN.encode()})


@pytest.mark.parametrize(
    ("run", "choices"),
    [("", '"a.json:top_50", "a.json:top_10", "b.csv"'), ("a.json", '"a.json:top_50"')],
)
def test_zip_lists_every_run_by_its_whole_name(run, choices):
    assert choices in locomo(TWO_FILES, run=run).problems[0].message


@pytest.mark.parametrize("run", ["a.json:top_10", "b.csv"])
def test_run_in_a_zip_is_named_with_its_file(run):
    assert locomo(TWO_FILES, run=run).run == run


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (mem0(claim=91.0), "summary_differs"),
        (amb(accuracy=0.7512), "summary_differs"),
        (amb(total_queries=1540), "summary_differs"),
        (mem0(merged_from_questions="conv0_q0,conv0_q2"), "rows_merged"),
        (amb(oracle=True), "ceiling"),
        (
            PLAIN.replace("To Porto.", "Porto")
            .replace("Lisbon", "Porto")
            .replace("viola", "the viola"),
            "answers_verbatim",
        ),
    ],
)
def test_oddity_gets_a_note_and_the_rows_still_set_the_score(content, code):
    report = locomo(content)
    assert report.summary["score"] == 75
    assert [note.code for note in report.notes] == [code]


def test_failed_judgment_in_mem0s_layout_is_noted_and_counts_as_wrong():
    report = locomo(json.dumps(mem0()).replace("WRONG", "ERROR"))
    assert report.summary["score"] == 75
    assert [note.code for note in report.notes] == ["verdicts_failed"]


ENDLESS_ROW = b'{"results":[{"a":"' + b"x" * 5 * MIB


@pytest.mark.parametrize(
    ("content", "limits", "code"),
    [
        (ENDLESS_ROW, {"record_bytes": MIB}, "limit_record"),
        (ENDLESS_ROW, {"inflated_bytes": MIB}, "limit_inflated"),
        (b"x" * 5 * MIB, {"record_bytes": MIB}, "limit_records"),
        (b"[" * 500, {}, "limit_nesting"),
    ],
    ids=["record", "inflated", "table", "nesting"],
)
def test_limits_hold_inside_gzip(content, limits, code):
    assert locomo(gzip.compress(content), **limits).problems[0].code == code


@pytest.mark.parametrize("name", ["context", "retrievedMemories"])
def test_retrieved_context_does_not_count_towards_the_limit(name):
    bulky = amb()
    bulky["results"] = [{**row, name: "x" * 900_000} for row in bulky["results"]]
    assert locomo(bulky, record_bytes=MIB).summary["score"] == 75


@pytest.mark.parametrize(
    "benchmark", ["longmemeval", "lifebench", "wirecat", "emo-bench", "es-memeval"]
)
def test_another_benchmarks_question_file_is_refused(benchmark):
    with pytest.raises(ReleaseError, match="not this benchmark's question file"):
        scored(benchmark, [{"title": "Something else"}], PLAIN)


@settings(max_examples=300)
@given(st.sampled_from(sorted(LAYOUTS)), st.randoms(use_true_random=False))
def test_any_wrong_value_gives_a_report(layout, rng):
    file = copy.deepcopy(LAYOUTS[layout])
    replace_at(file, rng.choice(places(file)[1:]), rng.choice(ODD_VALUES))
    assert json.dumps(asdict(locomo(file)), ensure_ascii=False, allow_nan=False).encode()
