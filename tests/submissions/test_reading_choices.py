"""Choosing on the receipt how the stored file is read."""

import json

import pytest
from django.test import Client

from leaderboard.imports.shipped import load_reference
from leaderboard.releases.installing import install
from leaderboard.releases.lookup import make_current
from submissions.models import Attempt, State, Submission
from submissions.status import MOST_ATTEMPTS
from submissions.uploads.stores import part_store
from submissions.validation_worker import work_off_queue
from tests.support.portal import submit
from tests.support.questions import ANSWERS, LOCOMO, PLAIN, mem0_paper_file
from validation.registry import BENCHMARKS

TWO_JUDGES = json.dumps(
    [
        {"id": row.id, "reply": row.given, "strict": row.right, "kind": row.position == 0}
        for row in ANSWERS
    ]
).encode()
OTHER_QUESTIONS = [
    {"sample_id": "conv-9", "qa": [{"question": "Who?", "answer": "Cy", "category": 4}]}
]


@pytest.fixture
def send(db, tmp_path):
    benchmark = BENCHMARKS["locomo"]
    load_reference(benchmark)
    part_store().prepare()
    for name, questions in (("other", OTHER_QUESTIONS), ("tiny", LOCOMO)):
        (tmp_path / "questions.json").write_text(json.dumps(questions))
        make_current(install(benchmark, tmp_path / "questions.json", name))

    def send(data, **fields):
        return submit(data, {"benchmark": "locomo", "release": "tiny", **fields})

    return send


def choose(receipt, **answers):
    answer = receipt.call("post", "/choices", {"answers": answers})
    work_off_queue()
    return answer


def test_an_unclear_verdict_is_chosen_without_another_upload(send):
    receipt = send(TWO_JUDGES)
    [choice] = receipt.status()["choices"]
    assert choice["ask"] == "verdict"
    assert {option["value"] for option in choice["options"]} == {"strict", "kind"}
    assert choose(receipt, verdict="reply").status_code == 409

    assert choose(receipt, verdict="strict").status_code == 200
    assert receipt.result.score == 75
    assert Submission.objects.count() == 1
    assert "strict" in Client().get(receipt.path).text.partition("How the file was read")[2]
    assert (
        "--map=verdict=strict" in Client().get(receipt.result.get_absolute_url()).context["command"]
    )

    assert choose(receipt, verdict="kind").status_code == 409
    assert receipt.result.score == 75


def test_a_field_can_be_named_with_the_upload(send):
    assert send(TWO_JUDGES, map={"verdict": "kind"}).result.score == 50


def test_a_run_of_another_release_is_told_so_and_moved(send):
    receipt = send(PLAIN.encode(), release="other")
    status = receipt.status()
    assert status["problems"][0]["code"] == "release_differs"
    assert status["choices"][0]["options"][0]["value"] == "locomo/tiny"
    choose(receipt, release="locomo/tiny")
    assert (receipt.result.release.name, receipt.result.score) == ("tiny", 75)
    assert not receipt.submission.events.filter(tells_of_change=True).exists()


@pytest.fixture
def long_release(send, tmp_path):
    load_reference(BENCHMARKS["longmemeval"])
    question = {
        "question_id": "a1",
        "question": "Why?",
        "answer": "So",
        "question_type": "multi-session",
    }
    (tmp_path / "long.json").write_text(json.dumps([question]))
    make_current(install(BENCHMARKS["longmemeval"], tmp_path / "long.json", "long"))


@pytest.mark.parametrize("content", [PLAIN, json.dumps(mem0_paper_file())], ids=["csv", "json"])
def test_a_run_of_another_benchmark_is_moved(send, long_release, content):
    receipt = send(content.encode(), benchmark="longmemeval", release="long")
    [choice] = receipt.status()["choices"]
    choose(receipt, release=choice["options"][0]["value"])
    assert (receipt.result.release.benchmark, receipt.result.score) == ("locomo", 75)
    assert "variant" not in receipt.run.declared


@pytest.mark.parametrize(
    ("harness", "kept"),
    [("longmemeval  Official", {}), ("Ours", {"harness": "Ours", "judge": "gpt-4o"})],
)
def test_a_moved_run_leaves_the_other_benchmarks_protocol_behind(long_release, harness, kept):
    target = {"benchmark": "longmemeval", "release": "long"}
    stated = {"harness": harness, "judge": "gpt-4o", "judge_prompt": "official"}
    receipt = submit(PLAIN.encode(), target, **stated)
    choose(receipt, release="locomo/tiny")
    assert {key: value for key, value in receipt.run.declared.items() if value} == kept
    assert "official" not in Client().get(receipt.result.get_absolute_url()).text.split("<main")[1]
    page = Client().get(receipt.path).text
    assert "Dropped the conditions" in page
    assert ("The run names no harness" in page) == (not kept)


def test_an_answered_choice_is_no_problem_to_fix(send):
    receipt = send(TWO_JUDGES)
    receipt.call("post", "/choices", {"answers": {"verdict": "strict"}})
    assert receipt.status()["problems"] == []
    assert "to fix" not in Client().get(receipt.path).text


def test_a_withdrawn_receipt_does_not_call_its_evidence_public(send):
    receipt = send(PLAIN.encode())
    shared = Client().post(receipt.path, {"action": "share"}, follow=True)
    assert "The evidence is public" in shared.text
    withdrawn = Client().post(receipt.path, {"action": "withdraw"}, follow=True)
    assert "The evidence is public" not in withdrawn.text


@pytest.mark.parametrize("obstacle", ["withdrawn", "purged", "worn out"])
def test_no_choice_is_offered_or_taken_once_it_cannot_be_carried_out(send, obstacle):
    receipt = send(TWO_JUDGES)
    if obstacle == "withdrawn":
        receipt.call("delete")
    elif obstacle == "purged":
        Submission.objects.update(purged_at=receipt.submission.created_at)
    else:
        again = {"submission_id": receipt.id, "state": State.REJECTED}
        Attempt.objects.bulk_create(Attempt(**again) for _ in range(MOST_ATTEMPTS))
    assert "Validate with this choice" not in Client().get(receipt.path).text
    assert choose(receipt, verdict="strict").status_code == 409


def test_the_uploaded_files_name_stays_out_of_public_notes(send):
    with_category_5 = f"{PLAIN}conv-26_q1,None,True\n".encode()
    result = send(with_category_5, file_name="secret-project.csv").result
    assert result.notes
    for address in (result.get_absolute_url(), f"/api/v1/results/{result.pk}"):
        assert "secret-project" not in Client().get(address).text


@pytest.mark.parametrize("name", ["a.csv", "b.csv"])
def test_naming_the_file_as_the_run_gives_no_second_row(send, name):
    first = send(PLAIN.encode(), file_name="a.csv")
    again = send(PLAIN.encode(), file_name=name, run=name)
    assert again.status()["result_id"] == first.result.pk


@pytest.mark.parametrize(
    ("file_name", "variant", "is_ranked"),
    [
        ("run.csv", "", True),
        ("run.csv", "LongMemEval_S", True),
        ("run.csv", "longmemeval_oracle", False),
        ("longmemeval_oracle.csv", "", False),
    ],
)
def test_only_a_known_variant_ranks(long_release, file_name, variant, is_ranked):
    fields = {"benchmark": "longmemeval", "release": "long", "file_name": file_name}
    description = {"harness": "LongMemEval official", "model": "gpt-4o", "variant": variant}
    result = submit(b"id,answer,verdict\na1,So,true\n", fields, **description).result
    assert result.is_ranked == is_ranked
    assert (result.cohort.conditions["variant"] == "S") == is_ranked


def test_the_form_suggests_the_values_that_cohorts_use(send):
    description = {"harness": "Mem0 paper", "model": "An unusual reader"}
    submit(PLAIN.encode(), {"benchmark": "locomo", "release": "tiny"}, **description)
    page = Client().get("/submit/?benchmark=locomo").text
    assert '<option value="An unusual reader">' in page
    assert "/samples/locomo/plain/sample.csv" in page


RESUMED = PLAIN.replace("\n", f"\n{ANSWERS[0].id},pending,False\n", 1).encode()
TICKED = PLAIN.replace("True", "1").replace("False", "").encode()


@pytest.mark.parametrize(
    ("content", "ask", "value", "note"),
    [
        (RESUMED, "repeated_rows", "later", "chose to replace 1 row"),
        (TICKED, "blank_verdicts", "wrong", "chose to count 1 blank verdict"),
    ],
    ids=["resumed", "ticked"],
)
def test_a_decision_on_the_receipt_is_carried_out_and_made_public(send, content, ask, value, note):
    receipt = send(content)
    assert f'name="choose_{ask}" value="{value}"' in Client().get(receipt.path).text
    Client().post(receipt.path, {"action": "choose", f"choose_{ask}": value})
    work_off_queue()
    assert receipt.result.score == 75
    page = Client().get(receipt.result.get_absolute_url())
    assert note in page.text
    assert f"--map={ask}={value}" in page.context["command"]


def test_a_decision_can_be_sent_with_the_upload(send):
    assert send(RESUMED, map={"repeated_rows": "later"}).result.score == 75
