"""A verdict stays with its question when a release loses, gains, rewords or moves one."""

import copy
import json
import re
from pathlib import Path

import pytest

from tests.support.questions import compiled, validated

SHARED = Path(__file__).parents[3] / "shared/data/question-sets/locomo"
ASKED = [
    ("Where did Ana move last spring?", "Porto"),
    ("Which instrument does Bo play?", "the viola"),
    ("When was the harbour festival?", "May 2021"),
    ("Who repaired the old boat?", "Ines"),
    ("Who repaired the old boat?", "Ines"),
    ("How many cats live with Teo?", "three"),
    ("What is sold at the corner shop?", "maps"),
    ("Why was the train delayed?", "snow"),
    ("Whose umbrella went missing?", "Lena's"),
    ("Is the library open on Sundays?", "no"),
]
NEW = ("Name the colour of Jo's bicycle.", "green")
REWORDED = ("Which musical instrument does Bo play?", "the viola")
# Each correction lists its questions: an earlier one by its position, or a new one.
CORRECTIONS = {
    "deleted": [0, *range(2, 10)],
    "inserted": [0, NEW, *range(1, 10)],
    "reworded": [0, REWORDED, *range(2, 10)],
    "reworded and shifted": [REWORDED, *range(2, 10)],
    "replaced": [0, NEW, *range(2, 10)],
    "moved": [*range(1, 10), 0],
    "repeated": [*range(8), ASKED[1], 8, 9],
    "copy deleted": [*range(4), *range(5, 10)],
}


def locomo(asked):
    rows = [{"question": text, "answer": gold, "category": 4} for text, gold in asked]
    return [{"sample_id": "conv-26", "qa": rows}]


def lifebench(asked):
    rows = [{"question": text, "answer": gold, "category": 0} for text, gold in asked]
    return [{"sample_id": "ana", "qa": rows}]


def esmemeval(asked):
    rows = [
        {"idx": position, "question": text, "answer": gold, "capability": "ie"}
        for position, (text, gold) in enumerate(asked)
    ]
    return [{"id": "ana", "questions": [{"id": "g", "questions": rows}]}]


def rows_of(prefix, make):
    """Each answer names the position of its question, and the even ones are right."""
    return [
        make(f"{prefix}{position}", text, f"answer {position}", position % 2 == 0)
        for position, (text, _) in enumerate(ASKED)
    ]


def plain_row(key, text, answer, right):
    return {"id": key, "question": text, "answer": answer, "verdict": int(right)}


def bare_row(key, text, answer, right):
    return {"id": key, "answer": answer, "verdict": int(right)}


def text_row(key, text, answer, right):
    return {"question": text, "response": answer, "llm_score": int(right)}


def mem0_row(key, text, answer, right):
    result = {"generated_answer": answer, "score": int(right)}
    return {"question_id": key, "question": text, "cutoff_results": {"top_10": result}}


def official_row(key, text, answer, right):
    return {"question_id": key, "question": text, "generated_answer": answer, "is_correct": right}


WITH_BOTH = {
    "locomo by content": ("locomo", locomo, rows_of("conv-26_q", plain_row)),
    "locomo by Mem0": ("locomo", locomo, {"evaluations": rows_of("conv0_q", mem0_row)}),
    "lifebench by content": ("lifebench", lifebench, rows_of("ana_q", plain_row)),
    "lifebench official": (
        "lifebench",
        lifebench,
        {"detailed_results": rows_of("ana_q", official_row)},
    ),
    "es-memeval": ("es-memeval", esmemeval, rows_of("ana::g::", plain_row)),
}
FILES = WITH_BOTH | {
    "ids alone": ("locomo", locomo, rows_of("conv-26_q", bare_row)),
    "texts alone": ("locomo", locomo, rows_of("", text_row)),
}


def corrected_index(benchmark, write, correction):
    listed = CORRECTIONS[correction]
    return compiled(benchmark, write([ASKED[one] if type(one) is int else one for one in listed]))


def expected_answers(index, correction):
    origins = [1 if one == REWORDED else one for one in CORRECTIONS[correction]]
    pairs = zip(index["questions"], origins, strict=True)
    return {key: f"answer {origin}" for key, origin in pairs if type(origin) is int}


def answers_in(report):
    return {one.id: re.search(r"answer \d", str(one.lines))[0] for one in report.outcomes}


def codes(findings):
    return {finding.code for finding in findings}


@pytest.mark.parametrize("correction", CORRECTIONS)
@pytest.mark.parametrize("file", FILES)
def test_rescoring_follows_each_question(file, correction):
    benchmark, write, result = FILES[file]
    index = corrected_index(benchmark, write, correction)
    report = validated(benchmark, index, result, own_index=compiled(benchmark, write(ASKED)))
    assert answers_in(report) == expected_answers(index, correction)


@pytest.mark.parametrize("correction", ["deleted", "inserted", "moved", "reworded"])
@pytest.mark.parametrize("file", WITH_BOTH)
def test_a_check_goes_by_the_text_where_it_knows_one(file, correction):
    benchmark, write, result = FILES[file]
    index = corrected_index(benchmark, write, correction)
    report = validated(benchmark, index, result)
    assert answers_in(report) == expected_answers(index, correction)


@pytest.mark.parametrize("file", WITH_BOTH)
def test_a_check_says_when_an_id_counts_against_another_wording(file):
    benchmark, write, result = FILES[file]
    report = validated(benchmark, corrected_index(benchmark, write, "reworded"), result)
    assert "question_reworded" in codes(report.notes)


def test_a_check_says_when_only_the_golds_show_a_shift():
    rows = zip(FILES["ids alone"][2], ASKED, strict=True)
    result = [row | {"gold_answer": gold} for row, (_, gold) in rows]
    assert "gold_moved" not in codes(
        validated("locomo", compiled("locomo", locomo(ASKED)), result).notes
    )
    moved = corrected_index("locomo", locomo, "moved")
    assert "gold_moved" in codes(validated("locomo", moved, result).notes)
    assert "gold_moved" not in codes(validated("locomo", moved, result, quotes_release=False).notes)


@pytest.mark.parametrize("prompt", ["{} Be brief.", "Answer from memory. Question: {}"])
def test_a_check_goes_by_a_text_inside_a_prompt(prompt):
    result = [
        row | {"question": prompt.format(row["question"])} for row in FILES["locomo by content"][2]
    ]
    index = corrected_index("locomo", locomo, "moved")
    assert answers_in(validated("locomo", index, result)) == expected_answers(index, "moved")


@pytest.mark.parametrize("file", [*WITH_BOTH, "texts alone"])
def test_a_check_says_that_it_left_out_a_deleted_question(file):
    benchmark, write, result = FILES[file]
    report = validated(benchmark, corrected_index(benchmark, write, "deleted"), result)
    assert {note.code: note.count for note in report.notes}["questions_removed"] == 1


def test_a_check_refuses_a_file_with_many_unknown_questions():
    report = validated("locomo", compiled("locomo", locomo(ASKED[:7])), FILES["texts alone"][2])
    assert codes(report.problems) == {"question_unknown"}


@pytest.mark.parametrize("file", WITH_BOTH)
def test_a_check_refuses_an_unknown_row_that_may_stand_for_a_missing_question(file):
    benchmark, write, result = FILES[file]
    report = validated(benchmark, corrected_index(benchmark, write, "replaced"), result)
    assert [(one.code, one.count) for one in report.problems] == [("question_unknown", 1)]
    assert "Which instrument does Bo play?" in report.problems[0].message


def test_naming_the_id_field_does_not_silence_the_texts():
    benchmark, write, result = FILES["lifebench by content"]
    index = corrected_index(benchmark, write, "moved")
    report = validated(benchmark, index, result, fields={"id": "id"})
    assert answers_in(report) == expected_answers(index, "moved")
    assert "question_moved" in codes(report.notes)


def test_a_key_without_texts_is_no_correction_of_one_with_other_answers():
    def key(word):
        return [{"id": f"q0{n}", "answers": [f"{word} {n}"], "sources": []} for n in range(4)]

    result = [{"id": f"q0{n}", "answer": f"red {n}"} for n in range(4)]
    own = compiled("wirecat", key("red"))
    report = validated("wirecat", compiled("wirecat", key("blue")), result, own_index=own)
    assert codes(report.problems) == {"no_questions"}


@pytest.mark.parametrize(
    "name",
    ["mem0_platform_top200.json.gz", "memobase_eval_0710_3000.json", "zep_locomo_grades.json"],
)
def test_real_runs_keep_their_verdicts_when_locomo_loses_a_question(name):
    if not SHARED.is_dir():
        pytest.skip("The real result files are not in ../shared.")
    questions = json.loads((SHARED / "locomo10.json").read_bytes())
    shorter = copy.deepcopy(questions)
    del shorter[0]["qa"][2]
    own = compiled("locomo", questions)
    result = (SHARED / name).read_bytes()
    before = validated("locomo", own, result).outcomes
    del before[2]
    expected = [(one.lines, one.score) for one in before]
    for own_index in (own, None):
        after = validated("locomo", compiled("locomo", shorter), result, own_index=own_index)
        assert [(one.lines, one.score) for one in after.outcomes] == expected
