"""This module carries out the checks that need no judge."""

import operator
import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from validation.dolphinbench.bullets import bullets_fit, count_marks
from validation.findings import Fault
from validation.limits import Limits
from validation.text import show, size

Check = dict[str, Any]
Call = dict[str, Any]  # A call has tool, args and, unless the app's log leaves it out, result.
Rule = Callable[[Any, Any], bool]  # A rule takes the call's value and the check's operand.

MISSING: Any = object()
JUDGED = "field_llm_judge"


def value_at(call: Call, path: str) -> Any:
    value: Any = call
    for part in path.split("."):
        if isinstance(value, dict) and part in value:
            value = value[part]
        elif isinstance(value, list) and part.isdecimal() and int(part) < len(value):
            value = value[int(part)]
        else:
            return MISSING
    return value


def equal(left: Any, right: Any) -> bool:
    """Return whether two values are deeply equal. 1 equals 1.0, but does not equal true."""
    if isinstance(left, bool) or isinstance(right, bool):
        return left is right
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(
            equal(value, right[key]) for key, value in left.items()
        )
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(equal, left, right))
    return bool(left == right)


def is_empty(value: Any) -> bool:
    return value in (None, "", [], {})


def _decimal(value: Any) -> Decimal | None:
    try:
        number = Decimal(str(value)) if type(value) in (int, float, str) else None
    except InvalidOperation:
        return None
    return number if number is not None and number.is_finite() else None


def _moment(value: Any) -> datetime | None:
    try:
        return datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None


def _day(value: Any) -> date | None:
    moment = _moment(value)
    return moment.date() if moment else None


def _instant(value: Any) -> datetime | None:
    moment = _moment(value)
    return moment if moment and moment.tzinfo else None


def _compared(read: Callable[[Any], Any], compare: Rule) -> Rule:
    def rule(value: Any, wanted: Any) -> bool:
        left = read(value)
        right = read(wanted)
        return left is not None and right is not None and compare(left, right)

    return rule


def _includes(value: Any, wanted: list[Any]) -> bool:
    return isinstance(value, list) and all(
        any(equal(item, one) for item in value) for one in wanted
    )


def _pairs_off(value: Any, wanted: list[Any]) -> bool:
    def copies(one: Any, among: list[Any]) -> int:
        return sum(equal(one, item) for item in among)

    same_length = isinstance(value, list) and len(value) == len(wanted)
    return same_length and all(copies(one, value) == copies(one, wanted) for one in wanted)


# Each type of check on one call has the key of its operand, its rule, and its words for a reader.
FIELD_RULES: dict[str, tuple[str | None, Rule, str]] = {
    "field_equals": ("value", equal, "is"),
    "field_eq_number": ("value", _compared(_decimal, operator.eq), "is the number"),
    "field_lte": ("value", _compared(_decimal, operator.le), "is at most"),
    "field_gte": ("value", _compared(_decimal, operator.ge), "is at least"),
    "date_on": ("value", _compared(_day, operator.eq), "is on"),
    "date_on_or_after": ("value", _compared(_day, operator.ge), "is on or after"),
    "date_on_or_before": ("value", _compared(_day, operator.le), "is on or before"),
    "datetime_absolute_eq": ("value", _compared(_instant, operator.eq), "is the instant"),
    "field_list_includes": ("values", _includes, "includes"),
    "field_list_equals_unordered": ("values", _pairs_off, "is, in any order,"),
    "field_absent": (None, lambda value, _: value is MISSING, "is absent"),
    "field_absent_or_empty": (
        None,
        lambda value, _: value is MISSING or is_empty(value),
        "is absent or empty",
    ),
    "field_regex": ("pattern", lambda value, wanted: bool(re.search(wanted, value)), "matches"),
    "field_markdown_bullets": ("value", bullets_fit, "is a bullet list with"),
}
TEXT_TYPES = ("field_regex", "field_markdown_bullets")


def _has_count(calls: list[Call], check: Check) -> bool:
    return len(calls) == check["count"]


def _has_successes(calls: list[Call], check: Check) -> bool:
    successes = [call for call in calls if value_at(call, "result.ok") is True]
    return len(successes) == check["count"]


def _all_equal(calls: list[Call], check: Check) -> bool:
    values = [value_at(call, check["path"]) for call in calls]
    return bool(values) and all(equal(value, check["value"]) for value in values)


# Each type of check on all of a tool's calls has its required keys, its rule, and its words.
TRACE_RULES: dict[str, tuple[tuple[str, ...], Callable[[list[Call], Check], bool], str]] = {
    "tool_call_count": (("count",), _has_count, "is called {count} times"),
    "tool_not_called": ((), lambda calls, check: not calls, "is not called"),
    "tool_success_count": (("count",), _has_successes, "succeeds {count} times"),
    "field_equals_all_calls": (("path", "value"), _all_equal, "has {path} {value} in every call"),
}


def holds_on_call(check: Check, call: Call, limits: Limits) -> bool:
    if check["type"] == "tool_called":
        return True
    operand, rule, _ = FIELD_RULES[check["type"]]
    value = value_at(call, check["path"])
    if check["type"] in TEXT_TYPES:
        if not isinstance(value, str):
            return False
        if len(value.encode("utf-8", "surrogatepass")) > limits.checked_text_bytes:
            raise Fault(
                "limit_checked_text",
                f"{check['path']} of a {check['tool']} call is past the limit of "
                f"{size(limits.checked_text_bytes)} for text under a regex or bullet check. "
                "Run that test again.",
            )
    return rule(value, check[operand] if operand else None)


def require_light_markdown(checks: list[Check], calls: list[Call], limits: Limits) -> None:
    """Raise `Fault` if a test's calls together have too much Markdown to parse."""
    values = []
    for check in checks:
        if check["type"] == "field_markdown_bullets":
            values += [value_at(call, check["path"]) for call in _calls_for(check, calls)]
    marks = sum(count_marks(value) for value in values if isinstance(value, str))
    if marks > limits.markdown_marks:
        raise Fault(
            "limit_markdown",
            "The text under this test's bullet checks is past the limit of "
            f"{limits.markdown_marks:,} lines and Markdown marks. "
            "The agent probably looped: run that test again.",
        )


def holds_on_trace(check: Check, calls: list[Call]) -> bool:
    _, rule, _ = TRACE_RULES[check["type"]]
    return rule(_calls_for(check, calls), check)


def _calls_for(check: Check, calls: list[Call]) -> list[Call]:
    return [call for call in calls if call["tool"] == check["tool"]]


def describe(check: Check) -> str:
    kind = check["type"]
    tool = check["tool"]
    if kind == "tool_called":
        return f"{tool} is called"
    if kind == JUDGED:
        return f"{tool}: the judge reads {check['path']} for: {check['criterion']}"
    if kind in TRACE_RULES:
        keys, _, phrase = TRACE_RULES[kind]
        return f"{tool} " + phrase.format(**{key: show(check[key], 200) for key in keys})
    operand, _, phrase = FIELD_RULES[kind]
    description = f"{tool}: {check['path']} {phrase}"
    return f"{description} {show(check[operand], 200)}" if operand else description


def verify(checks: list[Check]) -> None:
    """Raise ValueError unless every check of a release's test can be graded."""
    if not checks:
        raise ValueError("it has no checks")
    tools: dict[str, str] = {}
    for check in checks:
        needed = ("check_id", "tool", *_needed_keys(check["type"]))
        if lacking := [key for key in needed if key not in check]:
            raise ValueError(f"a {check['type']} check lacks {', '.join(lacking)}")
        if not all(isinstance(check.get(key, ""), str) for key in ("tool", "path", "criterion")):
            raise ValueError(f"the tool, path or criterion of {check['check_id']} is not text")
        if check["type"] == "field_regex":
            re.compile(check["pattern"])
        if check["type"] not in TRACE_RULES:
            first_tool = tools.setdefault(check["action_id"], check["tool"])
            if check["tool"] != first_tool:
                raise ValueError(f"the action {show(check['action_id'])} names more than one tool")


def _needed_keys(kind: str) -> tuple[str, ...]:
    if kind in TRACE_RULES:
        return TRACE_RULES[kind][0]
    if kind in FIELD_RULES:
        operand, _, _ = FIELD_RULES[kind]
        return ("action_id", "path", operand) if operand else ("action_id", "path")
    if kind == JUDGED:
        return ("action_id", "path", "criterion")
    if kind == "tool_called":
        return ("action_id",)
    raise ValueError(f"the check type {show(kind)} is unknown")
