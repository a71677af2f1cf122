"""What OpenRouter and the app server add to a DolphinBench run, and where that is accepted."""

import pytest

from tests.support.runs import check, found

WHERE = "tests/morgan/001"
REASONING = {"reasoning": "It names the day.", "reasoning_details": [{"type": "reasoning.text"}]}
USAGE = {"input_tokens": 1, "output_tokens": 1}


@pytest.fixture
def passed(run):
    return run["tests.json"]["tests"][0]


def add_calls(test, sent, logged, tool="list_open_prs"):
    """Add calls with the arguments that the agent `sent`, and those that the app `logged`."""
    email = test["messages"][2]["tool_calls"][0]["arguments"]
    test["app_calls"] = [{"tool": "send_email", "args": email, "result": {"ok": True}}]
    test["app_calls"] += [{"tool": tool, "args": arguments} for arguments in logged]
    for number, arguments in enumerate(sent):
        call = {"id": f"added_{number}", "name": tool, "arguments": arguments}
        test["messages"][-1:-1] = [
            {"role": "assistant", "tool_calls": [call], "usage": USAGE},
            {"role": "tool", "tool_call_id": call["id"], "content": "[]"},
        ]


@pytest.mark.parametrize("fields", [REASONING, {"reasoning": None}, {"reasoning_details": 5}])
def test_reasoning_on_a_judges_answer_is_a_note_unless_strict(index, run, passed, fields):
    plain = check(index, run)
    passed["grading"][1]["messages"][-1].update(fields)
    report = check(index, run)
    assert report.summary == plain.summary
    assert report.content_sha256 == plain.content_sha256
    assert found(report.notes) == [("judge_reasoning_fields", WHERE)]
    assert found(check(index, run, strict=True).problems) == [("judge_reasoning_fields", WHERE)]


def test_reasoning_on_the_agents_answer_is_rejected(index, run, passed):
    passed["messages"][-1].update(REASONING)
    assert found(check(index, run).problems) == [("unknown_key", WHERE)]


def test_reasoning_on_a_question_to_the_judge_is_rejected(index, run, passed):
    passed["grading"][1]["messages"][1].update(REASONING)
    assert found(check(index, run).problems) == [("unknown_key", WHERE)]


@pytest.mark.parametrize(
    ("sent", "logged"),
    [
        ([{"repo": "a"}], [{"repo": "a", "status": "open"}]),
        ([{"status": None}], [{"status": "open"}]),
        ([{"status": None}], [{"status": ""}]),
        # The first logged call fits either call, and the second fits only the first.
        ([{}, {"repo": "a"}], [{"repo": "a", "status": "open"}, {"status": "open"}]),
    ],
)
def test_default_for_an_unchecked_tool_is_a_note_unless_strict(index, run, passed, sent, logged):
    add_calls(passed, sent, logged)
    report = check(index, run)
    assert report.summary["passes"] == 48
    assert found(report.notes) == [("app_default_arguments", WHERE)]
    assert found(check(index, run, strict=True).problems) == [("app_default_arguments", WHERE)]


@pytest.mark.parametrize(
    ("sent", "logged"),
    [
        ({"status": "closed"}, {"page": 1, "status": "open"}),
        ({"status": ""}, {"status": "open"}),
        ({"status": 1}, {"status": 1.0}),
        ({"status": None}, {"page": 1}),
        ({"status": {"is": None}}, {"status": {"is": "open"}}),
    ],
)
def test_other_difference_for_an_unchecked_tool_names_its_key(index, run, passed, sent, logged):
    add_calls(passed, [sent], [logged])
    [problem] = check(index, run).problems
    assert problem.code == "app_call_differs"
    assert '"status" is' in problem.message


@pytest.mark.parametrize("sent", [{}, {"to": None}])
def test_default_for_a_checked_tool_is_rejected(index, run, passed, sent):
    add_calls(passed, [sent], [{"to": "a@example.com"}], tool="send_email")
    assert found(check(index, run).problems) == [("app_call_differs", WHERE)]


def test_one_call_does_not_explain_two_logged_calls(index, run, passed):
    add_calls(passed, [{}], [{"status": "open"}] * 2)
    assert found(check(index, run).problems) == [("app_call_differs", WHERE)]
