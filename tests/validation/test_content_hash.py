"""A run is known by its content. The pinned hashes are in databases, and must never change."""

import gzip
import hashlib
import io
import json

import pytest

from tests.support.questions import ANSWERS, LOCOMO, PLAIN, compiled, mem0_paper_file, validated
from tests.support.runs import check, write_folder
from validation.benchmark import Job
from validation.dolphinbench import compact, demo, engine, packing
from validation.limits import Limits

INDEX = compiled("locomo", LOCOMO)
ROWS = [{"id": row.short_id, "response": row.given, "correct": row.right} for row in ANSWERS]


def hashes(report):
    assert report.problems == []
    return report.content_sha256, report.answers_sha256


def locomo(result, *name, **options):
    return hashes(validated("locomo", INDEX, result, *name, **options))


def sha256(*lines):
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def test_a_question_sets_hashes_are_pinned():
    content, answers = locomo("id,answer,verdict\nconv-42_q0,Alto  é,no\nconv-26_q2,2021,yes\n")
    assert content == sha256(
        '["conv-26_q2",["2021"],[1.0]]', '["conv-42_q0",["Alto \\u00e9"],[0.0]]'
    )
    assert answers == sha256('["conv-26_q2",["2021"]]', '["conv-42_q0",["Alto \\u00e9"]]')


SAME_RUN = {
    "gzipped": gzip.compress(PLAIN.encode()),
    "zipped": demo.pack({"folder/other.csv": PLAIN.encode()}),
    "pretty": json.dumps(ROWS, indent=4, sort_keys=True),
    "reordered": ROWS[::-1],
    "in pieces": demo.pack({"a.json": ROWS[:2], "b.json": ROWS[2:]}),
    "without ids": mem0_paper_file(),
    "reordered without ids": {key: rows[::-1] for key, rows in mem0_paper_file().items()},
}


@pytest.mark.parametrize("form", SAME_RUN)
def test_a_run_is_the_same_in_any_form(form):
    assert locomo(SAME_RUN[form], "another name") == locomo(PLAIN)


def test_other_verdicts_leave_the_answers_hash():
    content, answers = locomo(PLAIN.replace("False", "True"))
    assert content != locomo(PLAIN)[0]
    assert answers == locomo(PLAIN)[1]


def test_answers_alone_have_the_answers_hash():
    rows = [{"id": row.id, "response": row.given} for row in ANSWERS]
    content, answers = locomo(rows, takes_unjudged=True)
    assert content != locomo(PLAIN)[0]
    assert answers == locomo(PLAIN)[1]


def test_the_site_judges_verdicts_change_neither_hash():
    assert locomo(PLAIN, verdicts={row.id: [False] for row in ANSWERS}) == locomo(PLAIN)


def test_two_runs_in_one_file_differ():
    file = {"ours": ROWS, "theirs": [{**ROWS[0], "response": "Faro"}, *ROWS[1:]]}
    assert locomo(file, run="ours") == locomo(PLAIN)
    assert set(locomo(file, run="theirs")).isdisjoint(locomo(PLAIN))


def test_verdicts_alone_have_no_answers_hash():
    assert locomo("id,verdict\nconv-26_q2,yes\n") == (sha256('["conv-26_q2",[],[1.0]]'), "")


def test_wirecats_hash_has_its_citations():
    index = compiled("wirecat", [{"id": "q01", "answers": ["Porto"], "sources": ["d:1"]}])
    report = validated("wirecat", index, [{"id": "q01", "answer": "Faro", "citations": "d:2 d:1"}])
    assert report.content_sha256 == sha256('["q01",["Faro"],[["d:1","d:2"]]]')


def test_emo_benchs_hash_has_its_ratings():
    corpus = {"tests": [{"id": "T1", "test_type": "core", "user_query": "?"}]}
    verdicts = {"j1": {"own_rel": 7}, "j2": {"own_rel": 6}}
    run = {"tests": [{"test_id": "T1", "retrievals": {"own": [5, 1]}, "verdicts": verdicts}]}
    report = validated("emo-bench", compiled("emo-bench", corpus), run)
    assert report.content_sha256 == sha256('["T1",["5, 1"],{"rel":[6.0,7.0]}]')


def test_dolphinbenchs_hashes_are_pinned(index, run):
    del run["tests.json"]["tests"][1:]
    run["tests.json"]["tests"][0]["duration_ms"] = 5
    report = engine.validate(io.BytesIO(demo.pack(run)), Job(index, partial=True))
    arguments = '{"body":"Confirming bicycle job 1 for Tuesday.","to":"bicycle1@example.com"}'
    test = sha256(f'[[["send_email",{arguments}]],"Done."]')
    answer = f'["morgan/001","{test}"]'
    grading = '["morgan/001",5.0,[true,true],[true]]'
    assert report.answers_sha256 == sha256(answer)
    assert report.content_sha256 == sha256(answer, grading, '[[["gpt-5.6-luna","high"]],60]')


def test_a_dolphinbench_run_is_the_same_in_any_form(index, run, tmp_path):
    expected = hashes(check(index, run))
    small = io.BytesIO()
    compact.compact(io.BytesIO(demo.pack(run)), small, Limits(), lambda share: None)
    assert hashes(check(index, small.getvalue())) == expected
    assert hashes(packing.validate(write_folder(run, tmp_path), Job(index))) == expected
    run["tests.json"]["tests"].reverse()
    files = {name: json.dumps(document).encode() for name, document in run.items()}
    assert hashes(check(index, files)) == expected


def test_dolphinbench_runs_with_the_same_verdicts_differ(index, run):
    before = hashes(check(index, run))
    run["tests.json"]["tests"][0]["messages"][-1]["content"] = "Sent."
    assert set(hashes(check(index, run))).isdisjoint(before)


def test_other_judge_answers_leave_dolphinbenchs_answers_hash(index, run):
    content, answers = hashes(check(index, run))
    grades = run["tests.json"]["tests"][0]["grading"]
    reply = grades[1]["messages"][-1]
    reply["content"] = reply["content"].replace("true", "false")
    for grade in grades:
        grade["passed"] = False
    report = check(index, run)
    assert report.content_sha256 != content
    assert report.answers_sha256 == answers
