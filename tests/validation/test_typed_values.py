"""The typed values that other packages take from this one."""

import copy
import json
import re
import subprocess
import sys
from dataclasses import asdict

import pytest

from tests.support.questions import LOCOMO, PLAIN, compiled, scored
from tests.support.runs import check
from validation.benchmark import SUBSET_KEY, Question
from validation.dolphinbench import DOLPHINBENCH
from validation.dolphinbench.demo import pack
from validation.findings import MOST_OPTIONS, choice_of
from validation.registry import BENCHMARKS, QUESTION_SETS
from validation.report import PhaseTotals, Problem, Report, Summary, TokenTotals, Verdict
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
    header, *rows = PLAIN.splitlines()
    timed = "\n".join([f"{header},latency_ms", *(f"{row},120" for row in rows)])
    keys = {*check(index, run).summary, *scored("locomo", LOCOMO, timed).summary}
    only_for_recorded_scores = {"effective_items"}
    assert keys == Summary.__annotations__.keys() - only_for_recorded_scores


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


def test_metric_with_a_term_of_art_for_a_label_has_a_meaning():
    terms = "Cited|Stale|Strictly|R@3|F1|BLEU|Held-out|M[ai]cro|averaged|Alpha|Deviation"
    metrics = [metric for benchmark in BENCHMARKS.values() for metric in benchmark.metrics]
    unexplained = [metric.label for metric in metrics if not metric.meaning]
    assert [label for label in unexplained if re.search(terms, label)] == []


def test_every_cohort_field_shows_its_value_in_a_label():
    fields = [field for benchmark in BENCHMARKS.values() for field in benchmark.cohort_fields]
    assert [field.key for field in fields if "{}" not in field.phrase] == []


def test_emo_bench_leaves_unsaid_what_a_retrieval_run_does_not_have():
    fields = BENCHMARKS["emo-bench"].cohort_fields
    unsaid = {field.key for field in fields if field.unsaid == "none"}
    assert unsaid == {"judge_prompt", "labelling", "systems"}


@pytest.mark.parametrize("benchmark", QUESTION_SETS, ids=lambda benchmark: benchmark.key)
def test_question_set_has_a_subset_field(benchmark):
    assert SUBSET_KEY in [field.key for field in benchmark.cohort_fields]


def test_longmemeval_knows_its_files_names_as_variants():
    fields = {field.key: field for field in BENCHMARKS["longmemeval"].cohort_fields}
    assert fields["variant"].spellings["LongMemEval_S"] == "S"
    assert fields["variant"].spellings["LongMemEval_oracle"] == "oracle"


def test_choice_is_bounded_and_offers_only_what_can_be_sent_back():
    options = {"a\0": [], **{str(number): ["x" * 999] * 9 for number in range(999)}}
    offered = choice_of("run", options)["options"]
    assert len(offered) == MOST_OPTIONS
    assert offered[0] == {"value": "0", "samples": ["x" * 100 + "…"] * 3}


def test_choices_come_back_from_a_child_process(tmp_path):
    path = tmp_path / "runs.zip"
    path.write_bytes(pack({"a.csv": PLAIN.encode(), "b.csv": PLAIN.replace("False", "1").encode()}))
    order = {
        "benchmark": "locomo",
        "index": compiled("locomo", LOCOMO),
        "name": "runs.zip",
        "run": "",
        "limits": {},
        "memory_bytes": 1 << 30,
        "seconds": 60,
        "fields": {"verdict": "verdict"},
        "partial": False,
    }
    with path.open("rb") as file:
        command = [sys.executable, "-m", "validation.child", str(file.fileno())]
        said = subprocess.check_output(
            command, input=json.dumps(order), text=True, pass_fds=[file.fileno()]
        )
    [choice] = Report.from_dict(json.loads(said.splitlines()[-1])["report"]).verdict()["choices"]
    assert choice["ask"] == "run"
    assert [option["value"] for option in choice["options"]] == ["a.csv", "b.csv"]
