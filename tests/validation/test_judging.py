"""What the site judge needs: cases to ask, answers with no verdicts, and scoring by its own."""

import io
import json
from dataclasses import replace

import pytest

from tests.support.questions import ANSWERS, LOCOMO, PLAIN, compiled, lines, validated
from tests.support.runs import found
from validation.benchmark import Job
from validation.dolphinbench import demo, engine
from validation.dolphinbench.judge import read_reply
from validation.questionsets import old_layouts
from validation.questionsets.judging import JUDGING_CONDITIONS
from validation.questionsets.locomo.reader import ENGINE
from validation.registry import QUESTION_SETS
from validation.report import JudgeCase

INDEX = compiled("locomo", LOCOMO)
UNJUDGED = [{"id": row.id, "response": row.given} for row in ANSWERS]
ALL_RIGHT = {row.id: [True] for row in ANSWERS}
LONG_TEXT = "word " * 400 + "end"
LONG = [
    {"question_id": key, "question_type": "multi-session", "question": LONG_TEXT, "answer": gold}
    for key, gold in (("a", LONG_TEXT), ("b_abs", "Not said"))
]
LONG_RUN = [{"id": row["question_id"], "answer": f"So {LONG_TEXT}", "verdict": 1} for row in LONG]


def locomo(result, **options):
    return validated("locomo", INDEX, result, **options)


def cases_of(result):
    report = locomo(result, wants_cases=True, takes_unjudged=True)
    assert report.problems == []
    return report.cases


def codes(entries):
    return [entry.code for entry in entries]


def test_each_answer_is_a_case():
    cases = cases_of(PLAIN)
    assert [case.recorded for case in cases] == [row.right for row in ANSWERS]
    assert cases[0] == JudgeCase("conv-26_q0", True, "Where did Ana move?", "Porto", "To Porto.")


def test_cases_come_only_when_wanted():
    assert locomo(PLAIN).cases == []


def test_a_case_has_its_whole_text_and_its_kind():
    index = compiled("longmemeval", LONG)
    first, second = validated("longmemeval", index, LONG_RUN, wants_cases=True).cases
    assert first == JudgeCase("a", True, LONG_TEXT, LONG_TEXT, f"So {LONG_TEXT}", "multi-session")
    assert second.kind == "abstention"


def test_an_earlier_index_gives_the_question_as_shown():
    index = compiled("longmemeval", LONG)
    del index["questions"]["a"]["whole_question"]
    cases = validated("longmemeval", index, LONG_RUN, wants_cases=True).cases
    assert cases[0].question == index["questions"]["a"]["shown"]


def test_each_pass_with_its_own_answer_is_a_case():
    rows = [{"id": "conv-26_q0", "responses": ["To Porto", "Lisbon"], "judge": [1, 0]}]
    asked = [(case.answer, case.recorded) for case in cases_of(rows)]
    assert asked == [("To Porto", True), ("Lisbon", False)]


@pytest.mark.parametrize(
    "result",
    [
        [{"id": "conv-26_q0", "response": "To Porto", "judge": [1, 0, 1]}],
        "id,answer,verdict,pass\n"
        + "".join(f"conv-26_q0,To Porto,{n % 2},{n}\n" for n in (1, 2, 3)),
    ],
)
def test_an_answer_that_was_judged_several_times_is_one_case(result):
    assert [(case.answer, case.recorded) for case in cases_of(result)] == [("To Porto", True)]


def test_a_row_without_its_answer_is_a_case_too():
    rows = [*UNJUDGED[:3], {"id": ANSWERS[3].id, "response": None}]
    assert [case.answer for case in cases_of(rows)] == ["To Porto.", "2021", "Lisbon", ""]


def test_verdicts_alone_give_no_cases():
    assert cases_of("id,verdict\nconv-26_q0,true\n") == []


def test_verdicts_alone_cannot_be_judged_again():
    report = locomo("id,verdict\nconv-26_q0,true\n", verdicts=ALL_RIGHT)
    assert codes(report.problems) == ["answers_missing"]


def test_given_verdicts_make_the_score_and_its_breakdowns():
    summary = locomo(PLAIN, verdicts={**ALL_RIGHT, "conv-42_q0": [False]}).summary
    assert summary["score"] == 75
    assert summary["metrics"]["single_hop"] == 100
    assert summary["metrics"]["multi_hop"] == 0


def test_nothing_of_the_submitters_judging_carries_over():
    rows = [{**row, "judge": [0, 0, 1], "judge_reason": "No."} for row in UNJUDGED]
    file = {"accuracy": 0.9, "judge_model": "j1", "answer_model": "m1", "results": rows}
    own = locomo(file)
    assert own.conditions.keys() == {"model", "judge", "verdict_rule"}
    assert codes(own.notes) == ["summary_differs"]
    assert own.outcomes[0].lines[-1].label == "Reason"

    rejudged = locomo(file, verdicts=ALL_RIGHT)
    assert rejudged.conditions == {"model": ["m1"]}
    assert rejudged.notes == []
    assert rejudged.outcomes[0].lines[-1].label == "Answer"
    assert rejudged.summary["pass_scores"] == [100]
    assert rejudged.summary["screen"] == {"status": "passed"}


def test_every_condition_of_judging_is_known_to_the_engine():
    judged_here = [one for one in QUESTION_SETS if one.site_judging]
    fields = [field for one in judged_here for field in one.cohort_fields if field.of_judging]
    assert {field.key for field in fields} <= set(JUDGING_CONDITIONS)


@pytest.mark.parametrize("given", [[], [True, True], [None]])
def test_an_item_without_its_verdicts_is_a_problem(given):
    report = locomo(PLAIN, verdicts={**ALL_RIGHT, "conv-42_q0": given})
    assert found(report.problems) == [("site_verdict_missing", "questions/conv-42_q0")]
    assert report.summary is None


def test_answers_alone_are_pointed_to_a_site_with_a_judge():
    [problem] = locomo(UNJUDGED).problems
    assert problem.code == "file_unjudged"
    assert "A site that has a judge" in problem.message


def test_answers_alone_are_accepted_without_a_score():
    file = {"answer_model": "m1", "results": UNJUDGED[:3]}
    report = locomo(file, takes_unjudged=True)
    assert report.status == "accepted"
    assert report.summary is None
    assert report.outcomes == []
    assert codes(report.notes) == ["answers_only", "subset"]
    assert "answer=response" in report.evidence["Fields read"]
    assert report.conditions == locomo(file, verdicts=ALL_RIGHT).conditions


def test_answers_alone_are_scored_by_given_verdicts():
    report = locomo(lines(UNJUDGED), takes_unjudged=True, verdicts=ALL_RIGHT)
    assert report.summary["score"] == 100
    assert report.notes == []


def test_answers_alone_may_have_passes():
    files = {
        "trial_1.json": UNJUDGED,
        "trial_2.json": [{**row, "response": "?"} for row in UNJUDGED],
    }
    assert [case.answer for case in cases_of(demo.pack(files))[:2]] == ["To Porto.", "?"]


def test_answers_of_two_systems_are_two_runs():
    file = {"ours": UNJUDGED, "theirs": [{**row, "response": "?"} for row in UNJUDGED]}
    assert codes(locomo(file, takes_unjudged=True).problems) == ["run_unclear"]
    report = locomo(file, takes_unjudged=True, wants_cases=True, run="theirs")
    assert {case.answer for case in report.cases} == {"?"}


def test_two_fields_that_could_be_the_answer_are_asked_about():
    rows = [{**row, "prediction": "?"} for row in UNJUDGED]
    assert codes(locomo(rows, takes_unjudged=True).problems) == ["field_unclear"]


def test_answers_alone_are_held_against_the_release():
    rows = [*UNJUDGED, {"id": "conv-26_q99", "response": "?"}]
    assert "question_unknown" in codes(locomo(rows, takes_unjudged=True).problems)


def test_ids_alone_are_not_taken():
    rows = [{"id": row.id, "response": ""} for row in ANSWERS]
    assert locomo(rows, takes_unjudged=True).status == "rejected"


def test_a_question_set_with_only_the_plain_layout_takes_answers_alone():
    plain_only = replace(ENGINE, layouts=(old_layouts.PLAIN,), by_content=False)
    file = io.BytesIO(b"id,answer\nconv-26_q0,To Porto\n")
    report = plain_only.validate(file, Job(INDEX, verdicts=ALL_RIGHT))
    assert report.summary["score"] == 100


def dolphinbench(index, run, **options):
    return engine.validate(io.BytesIO(demo.pack(run)), Job(index, **options))


def exchanges(run):
    tests = run["tests.json"]["tests"]
    return [grade["messages"] for test in tests for grade in test["grading"] if "messages" in grade]


def test_each_recorded_judge_question_is_a_case(index, run):
    cases = dolphinbench(index, run, wants_cases=True).cases
    assert [case.messages for case in cases] == [messages[:2] for messages in exchanges(run)]
    assert [case.recorded for case in cases] == [
        read_reply(messages[2]["content"]) for messages in exchanges(run)
    ]
    assert {case.recorded for case in cases} == {True, False}


def test_a_case_has_the_system_prompt_from_the_judges_settings(index, run):
    first = exchanges(run)[0]
    sent = first[:2]
    run["tests.json"]["judge_settings"]["system_prompt"] = first.pop(0)["content"]
    assert dolphinbench(index, run, wants_cases=True).cases[0].messages == sent


def test_given_verdicts_grade_the_tests(index, run):
    cases = dolphinbench(index, run, wants_cases=True).cases
    verdicts = {case.id: [True] for case in cases}
    assert dolphinbench(index, run, verdicts=verdicts).summary["passes"] == len(cases) > 48
    del verdicts["morgan/001"]
    problems = dolphinbench(index, run, verdicts=verdicts).problems
    assert found(problems) == [("site_verdict_missing", "tests/morgan/001")]


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ('{"passed": true, "reason": "It does."}', True),
        ('```json\n{"passed": false}\n```', False),
        (json.dumps({"results": [{"passed": True}, {"passed": True}]}), True),
        (json.dumps({"results": [{"passed": True}, {"passed": False}]}), False),
        (json.dumps({"results": [{"passed": True}, "yes"]}), None),
        ('{"results": []}', None),
        ('{"passed": "true"}', None),
        ("yes", None),
        ("", None),
    ],
)
def test_a_judges_reply_is_read(reply, verdict):
    assert read_reply(reply) is verdict
