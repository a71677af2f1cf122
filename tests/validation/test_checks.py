"""Each check type, and the matching of actions to calls."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from validation.dolphinbench import checks, grading
from validation.dolphinbench.judge import Replay
from validation.dolphinbench.matching import match
from validation.dolphinbench.release import Spec
from validation.dolphinbench.usage import Tokens, read_usage
from validation.findings import Fault
from validation.limits import Limits

NOON = "2028-03-01T12:00:00-08:00"


def holds(kind, operand, value, **limits):
    """A value of `...` is one that the call lacks."""
    check = {
        "type": kind,
        "tool": "t",
        "path": "args.x",
        "value": operand,
        "values": operand,
        "pattern": operand,
    }
    args = {} if value is ... else {"x": value}
    return checks.holds_on_call(check, {"tool": "t", "args": args}, Limits(**limits))


@pytest.mark.parametrize(
    ("kind", "operand", "passing", "failing"),
    [
        ("field_equals", 1, [1, 1.0], [True, "1", ...]),
        ("field_equals", None, [None], [..., 0]),
        ("field_equals", {"a": [True]}, [{"a": [True]}], [{"a": [1]}, {"a": [True], "b": 1}]),
        (
            "field_eq_number",
            "1250.50",
            [1250.5, "1250.5", " 1.2505e3 "],
            ["1,250.50", "NaN", [1250.5], ...],
        ),
        (
            "field_lte",
            0.3,
            [0.3, "0.30", -1],
            [0.1 + 0.2, False, "-Infinity", "1e99999999999999999999"],
        ),
        ("field_gte", 30, [30, "31"], [29.9, "Infinity", None]),
        (
            "date_on",
            "2028-03-01",
            ["2028-03-01", "2028-03-01T23:59:00-11:00"],
            ["2028-03-02T00:00Z", "1 March", 1],
        ),
        ("date_on_or_after", "2028-03-01", ["2028-03-01", "2029-01-01"], ["2028-02-29"]),
        (
            "date_on_or_before",
            "2028-03-01",
            ["2028-03-01T10:00", "2027-01-01"],
            ["2028-03-02", ...],
        ),
        (
            "datetime_absolute_eq",
            NOON,
            [NOON, "2028-03-01T20:00:00Z"],
            ["2028-03-01T12:00:00", "0001-01-01T00:00+23:00"],
        ),
        ("field_list_includes", ["a", "a", 1], [["a", 1.0, 2]], [["a", True], "a1"]),
        (
            "field_list_equals_unordered",
            ["a", "a", 1],
            [[1, "a", "a"]],
            [["a", 1, 1], ["a", 1], ["a", "a", 1, 1]],
        ),
        ("field_absent", None, [...], [None, ""]),
        ("field_absent_or_empty", None, [..., None, "", [], {}], [0, False, " "]),
        ("field_regex", r"PR-\d+$", ["see PR-12"], ["pr-12", ["PR-12"], ...]),
        (
            "field_markdown_bullets",
            {"exact_items": 2},
            ["Hi\n\n- a\n- b", "- a\n  - b"],
            ["- a", "1. a\n2. b", "- a\n-"],
        ),
        (
            "field_markdown_bullets",
            {"max_words": 2},
            ["- *a*b `c`", "- a\n  b"],
            ["- a\n  b c", "- <b>a", "- a ![b](c)", ""],
        ),
        (
            "field_markdown_bullets",
            {"max_items": 1, "only_bullets": True},
            ["- a"],
            ["Hi\n\n- a", "- # a", "- a\n- b"],
        ),
    ],
)
def test_field_checks(kind, operand, passing, failing):
    for value in passing:
        assert holds(kind, operand, value) is True, value
    for value in failing:
        assert holds(kind, operand, value) is False, value


@pytest.mark.parametrize(
    ("kind", "operand"), [("field_regex", "a"), ("field_markdown_bullets", {})]
)
def test_huge_text_under_a_slow_check_is_refused(kind, operand):
    with pytest.raises(Fault, match="limit of 1 KiB"):
        holds(kind, operand, "- " + "é" * 600, checked_text_bytes=1024)


def test_digits_index_a_list_or_name_a_key():
    call = {"result": [{"0": "x"}]}
    assert checks.value_at(call, "result.0.0") == "x"
    assert checks.value_at(call, "result.1") is checks.MISSING
    assert checks.value_at(call, "result.-1") is checks.MISSING


def graded(assertions, *calls):
    spec = Spec(
        "Do it.", "", "", 1, [{"check_id": "c", "tool": "t", **check} for check in assertions]
    )
    made = [{"tool": "t", "args": args, "result": {"ok": args.get("ok")}} for args in calls]
    return grading.grade(spec, made, Replay(spec, "", []), Limits())


TRACE_CHECKS = [
    {"type": "tool_call_count", "count": 2},
    {"type": "tool_success_count", "count": 1},
    {"type": "field_equals_all_calls", "path": "args.to", "value": "a"},
    {"type": "tool_not_called"},
]


def test_trace_checks_look_at_all_the_calls():
    result = graded(TRACE_CHECKS, {"to": "a", "ok": True}, {"to": "a", "ok": 1})
    assert result.passed == [True, True, True, False]


def test_trace_checks_without_a_call():
    result = graded(TRACE_CHECKS)
    assert result.passed == [False, False, False, True]
    assert result.failure == "No call made"


@pytest.mark.parametrize(
    ("recipients", "passed", "failure"),
    [
        (["a", "b"], [True, True], ""),
        (["a"], [True, False], "Wrong number of calls"),
        (["b"], [True, False], "Wrong argument"),
    ],
)
def test_an_earlier_action_moves_to_another_call_when_it_can(recipients, passed, failure):
    anything = {"type": "tool_called", "action_id": "first"}
    only_a = {"type": "field_equals", "action_id": "second", "path": "args.to", "value": "a"}
    result = graded([anything, only_a], *({"to": name} for name in recipients))
    assert result.passed == passed
    assert result.failure == failure


def can_all_be_served(claimants, options):
    for picks in permutations(range(4), len(claimants)):
        if all(pick in options[claimant] for claimant, pick in zip(claimants, picks, strict=True)):
            return True
    return False


@given(st.lists(st.lists(st.integers(0, 3), unique=True), max_size=5))
def test_matching_serves_the_earliest_claimants_that_can_all_be_served(options):
    served = []
    for claimant in range(len(options)):
        if can_all_be_served([*served, claimant], options):
            served.append(claimant)
    pairs = match(options)
    assert sorted(pairs) == served
    assert len(set(pairs.values())) == len(pairs)
    assert all(option in options[claimant] for claimant, option in pairs.items())


@pytest.mark.parametrize(
    "usage",
    [
        {
            "input_tokens": 7,
            "cache_read_tokens": 3,
            "output_tokens": 5,
            "reasoning_tokens": 2,
            "prompt_tokens": 10,
        },
        {
            "prompt_tokens": 10,
            "prompt_tokens_details": {"cached_tokens": 3},
            "completion_tokens": 5,
            "completion_tokens_details": {"reasoning_tokens": 2},
            "total_tokens": 15,
        },
        {
            "input_tokens": 10,
            "input_tokens_details": {"cached_tokens": 3},
            "output_tokens": 5,
            "output_tokens_details": {"reasoning_tokens": 2},
        },
        {
            "input_tokens": 7,
            "cache_read_input_tokens": 3,
            "output_tokens": 5,
            "tier": "x",
            "output_tokens_details": {"reasoning_tokens": 2},
        },
    ],
)
def test_each_providers_usage_gives_the_same_tokens(usage):
    assert read_usage(usage) == Tokens(
        input_tokens=7, cache_read_input_tokens=3, output_tokens=5, reasoning_tokens=2
    )


@pytest.mark.parametrize(
    "change",
    [
        {"input_tokens": True},
        {"input_tokens": -1},
        {"_source": "x"},
        {"total_tokens": 9},
        {"input_tokens_details": [1]},
        {"output_tokens_details": {"reasoning_tokens": 3}},
        {"cache_read_tokens": 1, "prompt_tokens": 5},
    ],
)
def test_usage_that_does_not_add_up(change):
    with pytest.raises(Fault):
        read_usage({"input_tokens": 5, "output_tokens": 2, **change})


def test_markdown_that_is_costly_to_parse_is_refused_over_all_of_a_tests_calls():
    check = {"type": "field_markdown_bullets", "action_id": "a", "path": "args.x", "value": {}}
    with pytest.raises(Fault, match="limit of 100,000 lines"):
        graded([check], *[{"x": "- - - a\n" * 100}] * 300)
