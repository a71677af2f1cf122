"""These tests cover the usage and the retrieved ids that rows record beside their answers."""

import json
from collections import Counter

import pytest

from tests.support.harnesses import table
from tests.support.questions import compiled, validated
from tests.validation.test_hard_files import DATA, index_of
from validation.dolphinbench.demo import pack

ALL = "Wrong with all evidence retrieved"
SOME = "Wrong with some evidence retrieved"
NONE = "Wrong with no evidence retrieved"
UNSPLIT = {"Judge said no": 3}
EVIDENCE = ["D1:1", "D2:2"]
QUESTIONS = [
    {"question": f"What came on day {day}?", "answer": f"kite{day}", "category": 1}
    | {"evidence": ["D1:01; D2:2", "D9:9"]}
    for day in range(6)
] + [{"question": f"Whose boat is number {number}?", "category": 5} for number in range(2)]
TURNS = {f"session_{s}": [{"dia_id": f"D{s}:{turn}"} for turn in (1, 2)] for s in (1, 2, 3)}
INDEX = compiled("locomo", [{"sample_id": "conv-1", "conversation": TURNS, "qa": QUESTIONS}])
FOUND = [[*EVIDENCE, "D3:1"], ["D1:1", "D3:1"], ["D3:1", "D3:2"]] * 2


def rows(**more):
    """Return three wrong rows and three right ones. Each of `more` has one value, or six."""
    return [
        {
            "qid": f"conv-1_q{day}",
            "pred": f"It was kite{day}" if day > 2 else f"Some toy, {day}",
            "correct": day > 2,
            **{name: value[day] if type(value) is list else value for name, value in more.items()},
        }
        for day in range(6)
    ]


def read(content, **options):
    return validated("locomo", INDEX, content, **options)


def usage(report):
    keys = ("median_latency_seconds", "median_input_tokens", "total_cost_usd")
    return tuple(report.summary.get(key) for key in keys)


def failures(report):
    return Counter(outcome.failure for outcome in report.outcomes if outcome.failure)


@pytest.mark.parametrize("form", [list, table])
def test_plainly_named_usage_is_read_and_changes_no_hash(form):
    report = read(form(rows(latency_ms=1500, context_tokens=900, cost_usd=0.25)))
    assert usage(report) == (1.5, 900, 1.5)
    assert report.summary["median_answer_words"] == 3
    assert report.outcomes[0].usage == {"latency": 1.5, "input_tokens": 900, "cost": 0.25}
    assert "latency=latency_ms" in report.evidence["Usage read"]
    assert report.content_sha256 == read(rows()).content_sha256


@pytest.mark.parametrize(
    "fields",
    [
        {"judge_latency_s": 2, "eval_prompt_tokens": 200, "grader": {"cost_usd": 0.1}},
        {"latency": 2, "total_tokens": 200, "cost": 0.1},
        {"ingest_ms": 2, "max_context_tokens": 200, "cached_input_tokens": 5},
        {"latency_ms": 0, "input_tokens": -1, "cost_usd": "n/a"},
        {"cost_usd": [0.1, None, 0.1, None, 0.1, 0.1]},
        {"total_cost_usd": [1, 2, 3, 4, 5, 6]},
        {"latency_ms": 900, "elapsed_s": 30},
        {"start_time_s": 5000, "end_time_s": 5002},
    ],
)
def test_doubtful_usage_is_left_out(fields):
    assert usage(read(rows(**fields))) == (None, None, None)


def test_running_total_is_left_out_under_any_name():
    first = rows(trial=1, elapsed_s=[1, 3, 5, 7, 9, 11])
    second = rows(trial=2, elapsed_s=[2, 4, 6, 8, 10, 12])
    assert usage(read(first + second)) == (None, None, None)


def test_cached_tokens_are_added_where_they_are_listed_apart():
    used = {"input_tokens": 12, "cache_read_input_tokens": 800, "cache_creation_input_tokens": 88}
    assert usage(read(rows(usage=used)))[1] == 900


def test_seconds_with_a_decimal_comma_are_read():
    assert usage(read(table(rows(latency_s="2,125"))))[0] == 2.125


def test_count_of_output_tokens_is_not_taken_for_an_answer():
    counts = [{"input": 900, "output": 40 + day} for day in range(6)]
    assert usage(read(rows(tokens=counts)))[1] == 900


def test_usage_in_the_judges_own_file_is_left_out():
    answers = [{"qid": row["qid"], "pred": row["pred"], "latency_s": 4} for row in rows()]
    labels = [{"qid": row["qid"], "correct": row["correct"], "cost_usd": 1} for row in rows()]
    files = {"answers.json": json.dumps(answers), "labels.json": json.dumps(labels)}
    assert usage(read(pack({name: text.encode() for name, text in files.items()}))) == (
        4,
        None,
        None,
    )


def test_each_system_of_a_row_gets_its_own_fields():
    written = [
        {"qid": row["qid"], "latency_s": 9}
        | {"zep": {"answer": row["pred"], "correct": row["correct"], "latency_s": 1}}
        | {"rag": {"answer": f"No idea {day}", "correct": day == 0, "retrieved_ids": FOUND[day]}}
        for day, row in enumerate(rows())
    ]
    zep = read(written, run="zep")
    assert usage(zep) == (1, None, None)
    assert failures(zep) == UNSPLIT
    rag = read(written, run="rag")
    assert usage(rag) == (None, None, None)
    assert failures(rag) == {ALL: 1, SOME: 2, NONE: 2}


def test_cost_counts_once_for_each_time_that_the_answers_were_written():
    first = rows(trial=1, cost_usd=1)
    assert usage(read(first + rows(trial=2, cost_usd=1)))[2] == 6
    assert usage(read(first + rows(trial=2, cost_usd=2)))[2] == 18


def test_map_names_another_field_or_none():
    written = rows(took_us=2e6, latency_ms=5, cost_usd=1, retrieved_ids=FOUND)
    report = read(written, fields={"latency": "took_us", "cost": "none", "retrieved": "none"})
    assert usage(report) == (2, None, None)
    assert failures(report) == UNSPLIT


def test_map_of_a_missing_field_offers_the_others():
    [choice] = read(rows(took=2), fields={"latency": "taken"}).choices
    assert choice["ask"] == "latency"
    assert [option["value"] for option in choice["options"]] == ["none", "took"]


def test_wrong_answers_are_split_by_the_evidence_retrieved():
    report = read(rows(evidence=[EVIDENCE] * 6, retrieved_ids=FOUND))
    assert [outcome.failure for outcome in report.outcomes] == [ALL, SOME, NONE, "", "", ""]


def test_ids_and_usage_beside_retrieved_text_are_read():
    searches = [{"ids": ids, "latency_ms": 500, "text": "word " * 3000} for ids in FOUND]
    report = read(rows(retrieval=searches))
    assert failures(report) == {ALL: 1, SOME: 1, NONE: 1}
    assert usage(report) == (0.5, None, None)


def test_sessions_may_be_retrieved_in_place_of_turns():
    sessions = [["session_1", "session_2"], ["session_2", "session_3"], ["session_3"]] * 2
    assert failures(read(rows(retrieved=sessions))) == {ALL: 1, SOME: 1, NONE: 1}


@pytest.mark.parametrize("name", ["evidence", "gold_ids", "dia_ids", "retrieval_evidence"])
def test_copy_of_the_evidence_is_not_taken_for_what_was_retrieved(name):
    with_a_slip = [[*EVIDENCE, "D9:9"]] + [EVIDENCE] * 5
    assert failures(read(rows(**{name: with_a_slip}))) == UNSPLIT


def test_map_cannot_name_the_copy_of_the_evidence():
    report = read(rows(evidence=[EVIDENCE] * 6), fields={"retrieved": "evidence"})
    assert [problem.code for problem in report.problems] == ["field_unknown"]


def test_memorys_own_ids_are_not_read_as_finding_nothing():
    assert failures(read(rows(retrieved_ids=[["m-1", "m-2"]] * 6))) == UNSPLIT


def test_private_gold_gets_no_split():
    report = read(rows(retrieved_ids=FOUND), quotes_release=False)
    assert failures(report) == UNSPLIT
    assert "Retrieved ids read" not in report.evidence


def test_category_5_is_a_metric_outside_the_score():
    more = [{"qid": f"conv-1_q{n}", "pred": "Nobody's", "correct": True} for n in (6, 7)]
    summary = read(rows() + more).summary
    assert summary["metrics"]["adversarial"] == 100
    assert summary["score"] == 50
    assert "adversarial" not in read(rows()).summary["metrics"]
    verdicts = {key: [True] for key in INDEX["questions"]}
    assert "adversarial" not in read(rows() + more, verdicts=verdicts).summary["metrics"]


def real(benchmark, name):
    index = index_of(benchmark)
    return validated(benchmark, index, (DATA / "other-harnesses" / name).read_bytes())


def test_openbook_gives_its_published_split():
    split = failures(real("longmemeval", "openbook.jsonl.gz"))
    assert split == {ALL: 74, SOME: 1, NONE: 2, "Wrong on a question that has no evidence": 3}


def test_real_judges_unnamed_usage_is_left_out():
    assert real("longmemeval", "qmg.json.gz").summary["usage_fields"] == {
        "latency": "hypothesis_usage.latency_s",
        "input_tokens": "hypothesis_usage.prompt_tokens",
    }


def test_real_total_that_includes_ingestion_is_left_out():
    summary = real("locomo", "mflow-supermemory.json.gz").summary
    assert summary["usage_fields"] == {"latency": "answerDurationMs"}


def test_list_that_is_only_named_ids_is_read():
    assert failures(read(rows(context_ids=FOUND))) == {ALL: 1, SOME: 1, NONE: 1}
