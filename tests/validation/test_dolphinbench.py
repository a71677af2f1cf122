"""Whole runs: verdicts, notes, the summary, and how problems are reported."""

import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.runs import ODD_VALUES, check, found, places, replace_at
from validation.dolphinbench import demo
from validation.findings import Tally
from validation.report import Report

CONTINUE = (
    "[System: Continue now. Execute the required tool calls "
    "and only send your final answer after completing the task.]"
)
REPLY = {"role": "assistant", "content": "", "usage": {"input_tokens": 1, "output_tokens": 1}}


@pytest.fixture
def sessions(run):
    return run["ingestion.json"]["sessions"]


@pytest.fixture
def passed(run):
    """morgan/001, which passes under judge version 2."""
    test = run["tests.json"]["tests"][0]
    assert test["grading"][1]["passed"]
    return test


def logged(test, **changes):
    arguments = test["messages"][2]["tool_calls"][0]["arguments"]
    return [{"tool": "send_email", "args": {**arguments, **changes}, "result": {"ok": True}}]


@pytest.fixture
def report(index, run):
    """Of a run whose tests take 1, 2, 3 seconds and so on."""
    for number, test in enumerate(run["tests.json"]["tests"], 1):
        test["duration_ms"] = number * 1000
    return check(index, run, strict=True)


def test_score_comes_from_the_records(report):
    assert report.summary["score"] == 80
    assert report.summary["items"] == 60
    assert report.summary["passes_by_persona"] == {"morgan": 17, "alex": 15, "riley": 16}
    assert report.summary["metrics"] == {"morgan": 85, "alex": 75, "riley": 80}


def test_cost_is_that_of_both_files(report):
    assert report.summary["total_cost_usd"] == 7.5


def test_latency_is_that_of_the_tests(report):
    assert report.summary["median_latency_seconds"] == pytest.approx(30.5)
    assert report.summary["p95_latency_seconds"] == pytest.approx(57.05)


def test_each_phase_has_its_totals(report):
    grading = report.summary["grading"]
    assert report.summary["ingestion"]["tokens"]["input_tokens"] == 60 * 900
    assert grading["total_duration_ms"] == 1500 * grading["records"]


def test_conditions_come_from_the_settings(report):
    assert report.conditions == {"model": ["gpt-5.6-luna"], "effort": ["high"]}


def test_outcomes_say_how_tests_failed(report):
    failures = {outcome.failure for outcome in report.outcomes}
    assert failures == {"", "No call made", "Wrong argument", "Judge said no"}


def test_report_comes_back_whole_from_json(report):
    assert Report.from_dict(json.loads(json.dumps(asdict(report)))) == report


def test_one_unknown_judge_duration_makes_the_total_null(index, run, passed):
    del passed["grading"][1]["messages"][-1]["duration_ms"]
    grading = check(index, run).summary["grading"]
    assert grading["total_duration_ms"] is None
    assert grading["median_duration_ms"] == 1500


def test_faulty_sample_reports_all_five_faults_in_one_pass(index):
    report = check(index, demo.build_sample("demo-faulty.zip"))
    assert [(problem.code, problem.where, problem.count) for problem in report.problems] == [
        ("usage_missing", "ingestion/alex/000001", 20),
        ("session_missing", "ingestion/morgan/000005", 1),
        ("verdict_differs", "tests/morgan/004", 1),
        ("request_changed", "tests/riley/020", 1),
        ("judge_settings", "tests.json", 1),
    ]
    assert report.problems[0].examples[:2] == ["ingestion/alex/000001", "ingestion/alex/000002"]
    assert report.summary is None


def test_faults_that_all_differ_do_not_crowd_out_others(index, run, sessions):
    for number, session in enumerate(sessions):
        session[f"extra{number}"] = 1
    run["tests.json"]["tests"].pop()
    problems = check(index, run, problems=3).problems
    assert [problem.code for problem in problems] == [
        "unknown_key",
        "unknown_key",
        "test_missing",
        "more_problems",
    ]
    assert sum(problem.count for problem in problems) == 61


def test_a_record_counts_once_however_often_it_has_the_fault():
    tally = Tally()
    for where in ("a", "a", "b", "b", "b"):
        tally.add("code", where, "message")
    [entry] = tally.entries(5)
    assert entry.count == 2
    assert entry.examples == ["a", "b"]


def test_broken_json_rule_is_located_and_reading_goes_on(index, run, sessions):
    sessions[1]["messages"][0]["content"] = "@1"
    sessions[3]["messages"][0]["content"] = "@2"
    text = json.dumps(run["ingestion.json"]).replace('"@1"', '{"a":1,"a":2}').replace('"@2"', "NaN")
    assert found(check(index, {**run, "ingestion.json": text.encode()}).problems) == [
        ("json_repeated_key", "ingestion/morgan/000002"),
        ("json_number", "ingestion/morgan/000004"),
    ]


@pytest.mark.parametrize(
    ("code", "edit"),
    [
        ("request_changed", lambda test: test["messages"][1].update(content=[{"text": "Hi"}])),
        (
            "user_turn_extra",
            lambda test: test["messages"].extend([{"role": "user", "content": "A hint."}, REPLY]),
        ),
        ("tool_result_missing", lambda test: test["messages"].pop(3)),
        ("final_reply_missing", lambda test: test["messages"].pop()),
        ("tool_result_unexpected", lambda test: test["messages"].insert(3, test["messages"][3])),
        ("key_on_wrong_role", lambda test: test["messages"][1].update(usage={})),
        ("content_missing", lambda test: test["messages"][0].pop("content")),
        ("unknown_key", lambda test: test["messages"][4].update(refusal="No.")),
        (
            "settings_value",
            lambda test: test["messages"][4].update(settings={"model": "m", "max_tokens": 0}),
        ),
        (
            "app_call_differs",
            lambda test: test.update(app_calls=logged(test, to="other@example.com")),
        ),
        ("app_call_differs", lambda test: test.update(app_calls=logged(test, urgent=False))),
        ("app_call_differs", lambda test: test.update(app_calls=logged(test) * 2)),
        ("judge_exchange_unused", lambda test: test.update(app_calls=[])),
        ("judge_exchange_missing", lambda test: test["grading"][1].pop("messages")),
        ("judge_system_prompt", lambda test: test["grading"][1]["messages"].pop(0)),
        (
            "judge_prompt_differs",
            lambda test: test["grading"][1]["messages"][1].update(content="Is it fine?"),
        ),
        (
            "judge_answer",
            lambda test: test["grading"][1]["messages"][2].update(content='{"passed": true}'),
        ),
        (
            "judge_settings_differ",
            lambda test: test["grading"][1]["messages"][2].update(settings={"model": "m"}),
        ),
        ("verdict_differs", lambda test: test["grading"][0].update(passed=False)),
        ("grade_count", lambda test: test["grading"].append({"check": 2, "passed": True})),
        ("limit_calls", lambda test: test.update(app_calls=logged(test) * 1001)),
    ],
)
def test_one_fault_gives_one_located_problem(index, run, passed, code, edit):
    edit(passed)
    assert found(check(index, run).problems) == [(code, "tests/morgan/001")]


def test_history_out_of_order_changed_or_repeated(index, run, sessions):
    sessions[0], sessions[1] = sessions[1], sessions[0]
    sessions[2]["messages"][1]["content"] += "!"
    sessions.append(sessions[3])
    assert found(check(index, run).problems) == [
        ("session_order", "ingestion/morgan/000001"),
        ("history_message_changed", "ingestion/morgan/000003"),
        ("record_repeated", "ingestion/morgan/000004"),
    ]


def test_judge_settings_may_follow_the_records_that_rely_on_them(index, run, passed):
    document = run["tests.json"]
    system = passed["grading"][1]["messages"].pop(0)["content"]
    document["judge_settings"] = {**document.pop("judge_settings"), "system_prompt": system}
    answer = passed["grading"][1]["messages"][-1]
    answer.update(
        settings=document["judge_settings"], content=f"```json\n{answer['content']}\n```\n"
    )
    assert check(index, run, strict=True).summary["passes"] == 48


def fill_in(test):
    test["app_calls"] = logged(test, cc=[])
    prompt = test["grading"][1]["messages"][1]
    question = json.loads(prompt["content"])
    prompt["content"] = json.dumps({**question, "arguments": test["app_calls"][0]["args"]})


@pytest.mark.parametrize(
    ("code", "edit"),
    [
        (
            "empty_sdk_fields",
            lambda test: test["grading"][1]["messages"][2].update(refusal=None, annotations=[]),
        ),
        (
            "continuation_prompt",
            lambda test: test["messages"].extend([{"role": "user", "content": CONTINUE}, REPLY]),
        ),
        ("app_filled_arguments", fill_in),
    ],
)
def test_harmless_departure_is_a_note_unless_strict(index, run, passed, code, edit):
    edit(passed)
    lenient = check(index, run)
    assert lenient.summary["passes"] == 48
    assert found(lenient.notes) == [(code, "tests/morgan/001")]
    assert found(check(index, run, strict=True).problems) == [(code, "tests/morgan/001")]


def test_call_left_out_of_the_app_log_is_noted(index, run, passed):
    passed.update(app_calls=[], grading=[{"check": number, "passed": False} for number in (0, 1)])
    report = check(index, run, strict=True)
    assert report.summary["passes"] == 47
    assert found(report.notes) == [("call_not_in_app_log", "tests/morgan/001")]


def test_zero_cost_is_noted(index, run):
    run["ingestion.json"]["total_cost_usd"] = 0
    assert found(check(index, run, strict=True).notes) == [("zero_cost", "ingestion.json")]


def test_only_the_tests_models_set_the_conditions(index, run, sessions, passed):
    sessions[0]["messages"][-1]["settings"] = {"model": "small"}
    report = check(index, run)
    assert found(report.notes) == [("mixed_models", "ingestion.json")]
    assert report.conditions["model"] == ["gpt-5.6-luna"]
    passed["messages"][-1]["settings"] = {"model": "gpt-5.6-luna"}
    assert check(index, run).conditions == {"model": ["gpt-5.6-luna"], "effort": ["", "high"]}


def test_unknown_top_level_keys_are_named(index, run):
    run["tests.json"] |= {"prompt_pool": ["x"], "v": 2}
    [problem] = check(index, run).problems
    assert '"prompt_pool", "v"' in problem.message
    assert "full-size ZIP" in problem.message


def is_near_the_top(path):
    """A file's top-level value, a model's name, or a part of one of the first two records."""
    if len(path) <= 2:
        return len(path) == 2
    return path[2] in (0, 1, "model")


@settings(max_examples=100)
@given(st.randoms(use_true_random=False))
def test_any_wrong_value_gives_a_report_that_can_be_stored(index, rng):
    run = demo.make_run((17, 15, 16), seed=1)
    for test in run["tests.json"]["tests"][:2]:
        test["app_calls"] = logged(test)
    near_the_top = list(filter(is_near_the_top, places(run)))
    replace_at(run, rng.choice(near_the_top), rng.choice(ODD_VALUES))
    text = json.dumps(asdict(check(index, run)), ensure_ascii=False, allow_nan=False)
    encoded = text.encode()  # raises for half a surrogate pair
    # Each NUL has been spelled out, so its backslash is escaped in turn.
    assert encoded.count(rb"\u0000") == encoded.count(rb"\\u0000")


def test_reading_stops_at_the_limit_of_faults(index, run, sessions, monkeypatch):
    monkeypatch.setattr("validation.findings.MOST_FAULTS", 500)
    sessions[0]["messages"] = [0] * 1000
    assert found(check(index, run).problems) == [
        (code, "ingestion/morgan/000001") for code in ("wrong_type", "limit_faults")
    ]


def test_many_spellings_of_one_model_cannot_hide_another(index, run):
    for number, test in enumerate(run["tests.json"]["tests"]):
        model = "gpt-5.6-luna" + "-" * number if number < 30 else "zeta"
        test["messages"][-1]["settings"] = {"model": model}
    assert "other models" in check(index, run).conditions["model"]
