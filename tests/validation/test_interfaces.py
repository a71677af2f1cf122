"""The typed values that other packages take from this one."""

import copy
from dataclasses import asdict

import pytest

from tests.support.questions import LOCOMO, PLAIN, compiled, scored
from tests.support.runs import check
from validation.benchmark import Question
from validation.dolphinbench import DOLPHINBENCH
from validation.registry import BENCHMARKS
from validation.report import PhaseTotals, Problem, Summary, TokenTotals, Verdict
from validation.text import counted


def ids_and_groups(items):
    return [(item.id, item.group) for item in items]


def locomo_questions(question_file):
    return BENCHMARKS["locomo"].engine().questions(compiled("locomo", question_file))


def test_dolphinbench_questions_match_the_outcomes(index, run):
    run["tests.json"]["tests"].reverse()
    questions = DOLPHINBENCH.engine().questions(index)
    assert ids_and_groups(questions) == ids_and_groups(check(index, run).outcomes)


def test_dolphinbench_question_has_its_request_and_no_gold(index):
    request = "Send an email to confirm the day we agreed for bicycle job 1."
    first = DOLPHINBENCH.engine().questions(index)[0]
    assert first == Question("morgan/001", "morgan", request, "")


def test_dolphinbench_request_is_safe_to_store(index):
    index = copy.deepcopy(index)
    index["tests"]["morgan"]["001"]["request"] = "a\0\ud83d"
    assert DOLPHINBENCH.engine().questions(index)[0].text == r"a\u0000\ud83d"


def test_question_set_questions_match_the_outcomes():
    outcomes = scored("locomo", LOCOMO, PLAIN).outcomes
    assert ids_and_groups(locomo_questions(LOCOMO)) == ids_and_groups(outcomes)


def test_question_set_text_and_gold_are_safe_to_store():
    entry = {"question": "Who\0?", "answer": "\ud83d", "category": 4}
    questions = locomo_questions([{"sample_id": "c", "qa": [entry]}])
    assert questions == [Question("c_q0", "single-hop", r"Who\u0000?", r"\ud83d")]


def test_summary_declares_exactly_the_keys_that_benchmarks_give(index, run):
    keys = {*check(index, run).summary, *scored("locomo", LOCOMO, PLAIN).summary}
    assert keys == Summary.__annotations__.keys()


def test_phase_totals_have_the_declared_keys(index, run):
    totals = check(index, run).summary["ingestion"]
    assert totals.keys() == PhaseTotals.__annotations__.keys()
    assert totals["tokens"].keys() == TokenTotals.__annotations__.keys()


def test_verdict_has_the_declared_keys(index, run):
    assert check(index, run).verdict().keys() == Verdict.__annotations__.keys()


def test_problem_as_json_has_every_field():
    problem = Problem("code", "here", "A message.", 2, ["here", "there"])
    assert problem.as_json() == asdict(problem)


@pytest.mark.parametrize(("count", "words"), [(0, "0 rows"), (1, "1 row"), (1200, "1,200 rows")])
def test_counted(count, words):
    assert counted(count, "row") == words
