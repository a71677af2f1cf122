"""A small file must not cost much, and a table as people save it must be read right."""

import gzip
import json
import random
import tracemalloc
from dataclasses import asdict

import pytest

from tests.support.harnesses import disguise, make_release, make_run
from tests.support.mutations import mutated
from tests.support.questions import LOCOMO, PLAIN, compiled, lines, scored, validated
from validation.limits import MIB


def locomo(result, **limits):
    return scored("locomo", LOCOMO, result, **limits)


def passes_as_rows(count):
    return "id,verdict,pass\n" + "".join(f"conv-26_q0,1,{number}\n" for number in range(count))


PASSES = {
    "rows": passes_as_rows,
    "a list": lambda count: [{"id": "conv-26_q0", "judge": [1] * count}],
    "members": lambda count: [{"id": "conv-26_q0", "votes": dict.fromkeys(range(count), 1)}],
    "lists": lambda count: {"trials": [{"rows": [{"id": "conv-26_q0", "correct": 1}]}] * count},
}


@pytest.mark.parametrize("shape", PASSES)
def test_passes_are_limited(shape):
    assert len(locomo(PASSES[shape](100)).summary["pass_scores"]) == 100
    assert locomo(PASSES[shape](101)).problems[0].code == "limit_passes"


def test_passes_are_limited_in_a_named_layout():
    key = [{"id": "q01", "answers": ["Oak"], "sources": []}]
    rows = [{"id": "q01", "answer": "Oak", "pass": number} for number in range(4)]
    assert scored("wirecat", key, rows, passes=3).problems[0].code == "limit_passes"


def wide(count):
    return "id,verdict," + ",".join(f"c{number}" for number in range(count - 2)) + "\nconv-26_q0,1"


def test_columns_are_limited():
    assert locomo(wide(1000)).summary["score"] == 100
    assert locomo(wide(1001)).problems[0].code == "limit_columns"
    assert locomo("," * MIB).problems[0].code == "limit_columns"


def test_tiny_values_are_limited_over_all_rows():
    content = gzip.compress(lines([{"a": [{}] * 900}] * 50).encode())
    assert locomo(content, record_values=10_000).problems[0].code == "limit_records"


@pytest.mark.parametrize("row", ["{}", "[]", "0", "null"])
def test_empty_rows_are_refused_long_before_the_limit_on_rows(row):
    [problem] = locomo(f"[{{}}{f',{row}' * 2000}]").problems
    assert "1,000 empty rows" in problem.message


def test_pairing_answers_with_verdicts_is_limited():
    verdicts = {f"v{number}": [{"id": "conv-26_q0", "correct": 1}] for number in range(201)}
    content = {**verdicts, "answers": [{"id": "conv-26_q0", "pred": "x"}]}
    assert locomo(content).problems[0].code == "limit_records"


@pytest.mark.parametrize("title", ["[draft] My run", "PK's run", "{v2} results"])
def test_title_may_start_like_another_format(title):
    assert locomo(f"{title}\n{PLAIN}").summary["score"] == 75


@pytest.mark.parametrize("later", ["viola", '"the viola, I think"'])
def test_unclosed_quote_is_named(later):
    rows = ['conv-26_q0,1,"Porto', "conv-26_q2,0,2020", f"conv-42_q0,1,{later}"]
    [problem] = locomo("id,verdict,answer\n" + "\n".join(rows)).problems
    assert problem.message.startswith("Line 2 opens a quote")


def test_quoted_answer_may_span_lines():
    table = PLAIN.replace("To Porto.", '"To ""Porto"",\nI think" ')
    assert locomo(table).outcomes[0].lines[-1].text == 'To "Porto",\nI think'


def test_damaged_files_get_small_reports_in_little_memory():
    release = make_release()
    index = compiled("locomo", release)
    run = make_run(release)
    tracemalloc.start()
    try:
        for seed in range(60):
            rng = random.Random(seed)
            report = validated("locomo", index, mutated(disguise(run, rng), rng))
            stored = json.dumps(asdict(report), ensure_ascii=False, allow_nan=False).encode()
            assert len(stored) < 100_000, seed
            assert tracemalloc.get_traced_memory()[1] < 30 * MIB, seed
    finally:
        tracemalloc.stop()
