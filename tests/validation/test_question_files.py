"""What all question sets share: containers, the plain layout, coverage and notes. LoCoMo stands for them all."""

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


def by_conversation(key, row):
    return {key(c): [row(*answer) for answer in ANSWERS if answer[0] == c] for c in (0, 1)}


def mem0(**metadata):
    def results(given, right):
        judged = {
            "judgment": "CORRECT" if right else "ERROR",
            "score": float(right),
            "generated_answer": given,
        }
        return {"top_50": judged} | (
            {"top_10": {"judgment": "WRONG", "score": 0.4}} if metadata.get("two") else {}
        )

    return {
        "metadata": {"answerer_model": "m1", "judge_model": "m2", **metadata},
        "metrics_by_cutoff": {
            "top_50": {"overall": {"total": 4, "accuracy": metadata.get("claim", 75.0)}}
        },
        "evaluations": [
            {"question_id": f"conv{c}_q{n}", "cutoff_results": results(a, ok)}
            for c, n, _, a, ok in ANSWERS
        ],
    }


def amb(**fields):
    rows = [
        {
            "query_id": f"{LOCOMO[c]['sample_id']}_q{n}",
            "answer": a,
            "correct": ok,
            "meta": {"category": "open-domain"},
        }
        for c, n, _, a, ok in ANSWERS
    ]
    return {"accuracy": 0.75, "answer_llm": "m1", "results": rows, **fields}


LAYOUTS = {
    "A": mem0_paper_file(),
    "B": by_conversation(
        "locomo_experiment_user_{}".format,
        lambda c, n, q, a, ok: {"question": q, "answer": a, "grade": ok},
    ),
    "C": mem0(),
    "D": {
        "detailed_results": by_conversation(
            "locomo_exp_user_{}".format,
            lambda c, n, q, a, ok: {
                "question_id": f"locomo_{c}_qa{n}",
                "generated_answer": a,
                "llm_judgments": {"1": ok},
            },
        )
    },
    "E": [
        {"sample_id": LOCOMO[c]["sample_id"], "qa_index": n, "responses": [a], "judge": [int(ok)]}
        for c, n, _, a, ok in ANSWERS
    ],
    "F": amb(),
    "plain": [{"ID": f"conv{c}_q{n}", "Answer": a, "Verdict": ok} for c, n, _, a, ok in ANSWERS],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_locomo_layout_gives_the_worked_figures(layout):
    content = LAYOUTS[layout]
    report = locomo(lines(content) if isinstance(content, list) else content)
    assert (report.problems, report.notes, report.summary["score"], report.summary["items"]) == (
        [],
        [],
        75,
        4,
    )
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
@pytest.mark.parametrize("content", [PLAIN, LAYOUTS["F"]], ids=["csv", "json"])
def test_container_is_told_by_its_content(content, wrap):
    assert locomo(wrap(as_bytes(content))).summary["score"] == 75


def test_table_as_a_spreadsheet_saves_it():
    saved = "My run;;\r\n;;\r\n" + PLAIN.replace(",", ";").replace("\n", ";\r\n\r\n").replace(
        "True", "TRUE"
    ).replace("id;", " ID ;")
    assert locomo(saved).summary == locomo(PLAIN).summary


def test_table_pasted_from_markdown_with_accents_as_macos_stores_them():
    composed = PLAIN.replace("To Porto.", "Porto café")
    assert (
        locomo(f"```csv\n{unicodedata.normalize('NFD', composed)}```\n").summary
        == locomo(composed).summary
    )


def test_passes_are_scored_one_by_one_and_then_averaged():
    rows = [{**row, "pass": 1} for row in LAYOUTS["plain"]] + [
        {**row, "Verdict": "no", "pass": 2} for row in LAYOUTS["plain"]
    ]
    summary = locomo(lines(rows)).summary
    assert (summary["score"], summary["pass_scores"]) == (37.5, [75, 0])
    assert summary["metrics"]["deviation"] == pytest.approx(75 / 2**0.5)
    assert found(locomo(lines(rows[:-1])).problems) == [("pass_missing", "questions/conv-42_q0")]


def test_repeated_judgments_give_the_population_deviation_and_another_verdict_rule():
    file = copy.deepcopy(LAYOUTS["D"])
    for row in (row for rows in file["detailed_results"].values() for row in rows):
        row["llm_judgments"]["2"] = True
    report = locomo(file)
    assert (report.summary["score"], report.summary["metrics"]["judge_deviation"]) == (87.5, 12.5)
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
    first, second = (
        locomo(lines(LAYOUTS["plain"][start : start + 2])).conditions for start in (0, 1)
    )
    assert first != second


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
        ("id,verdict,pass\nconv-26_q0,1,1\nTotal,1,42\n", "question_unknown", "questions/Total"),
        ("# My run\n" + lines(LAYOUTS["E"]), "json_syntax", "result"),
        ({"scores": []}, "layout_unknown", "result"),
        (lines(LAYOUTS["E"])[:-20], "json_cut_off", "result"),
        (gzip.compress(PLAIN.encode())[:-9], "gzip_damaged", "result"),
        (b"7z\xbc\xaf\x27\x1c....", "format_unknown", "result"),
    ],
)
def test_problems_are_located(content, code, where):
    assert found(locomo(content).problems) == [(code, where)]


def test_another_benchmarks_ids_raise_that_question():
    assert (
        "Are the benchmark and release right?" in locomo("id,verdict\nq01,1\n").problems[-1].message
    )


def test_file_with_several_runs_lists_the_choices():
    [problem] = locomo(mem0(two=True)).problems
    assert (problem.code, '"top_50", "top_10"' in problem.message) == ("run_unclear", True)
    assert [locomo(mem0(two=True), run=run).summary["score"] for run in ("top_50", "top_10")] == [
        75,
        0,
    ]
    assert [locomo(mem0(), run=run).run for run in ("", "top_50")] == ["", ""]
    both = pack({"a.json": mem0(two=True), "b.csv": PLAIN.encode()})
    assert '"a.json", "b.csv"' in locomo(both).problems[0].message
    assert '"a.json:top_50"' in locomo(both, run="a.json").problems[0].message
    assert [locomo(both, run=run).run for run in ("a.json:top_10", "b.csv")] == [
        "a.json:top_10",
        "b.csv",
    ]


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
    assert (report.summary["score"], [note.code for note in report.notes]) == (75, [code])


def test_limits_hold_inside_gzip_but_retrieved_context_is_not_kept():
    endless = gzip.compress(b'{"results":[{"a":"' + b"x" * 5 * MIB)
    assert locomo(endless, record_bytes=MIB).problems[0].code == "limit_record"
    assert locomo(endless, inflated_bytes=MIB).problems[0].code == "limit_inflated"
    assert (
        locomo(gzip.compress(b"x" * 5 * MIB), record_bytes=MIB).problems[0].code == "limit_records"
    )
    assert locomo(gzip.compress(b"[" * 500)).problems[0].code == "limit_nesting"
    bulky = amb()
    bulky["results"] = [{**row, "context": "x" * 900_000} for row in bulky["results"]]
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
