"""This module finds the calls to grade: the conversation's, or the app's log if the two agree."""

import json
from collections import defaultdict
from collections.abc import Container
from contextlib import suppress
from typing import Any

from validation.dolphinbench.checks import Call, is_empty
from validation.dolphinbench.conversation import Conversation
from validation.dolphinbench.matching import match
from validation.dolphinbench.release import text_hash
from validation.dolphinbench.shapes import has_keys, wrong
from validation.findings import Fault, Place
from validation.jsonstream import plain
from validation.limits import Limits
from validation.text import listing, show

PREFIXES = ("mcp__dolphinbench_apps__", "mcp_dolphinbench_apps_")
AS_SENT = "Export the calls as the agent made them and the app server logged them."

_canonical = json.JSONEncoder(sort_keys=True).encode


def conversation_calls(conversation: Conversation) -> list[Call]:
    """Return the calls that the agent made, each with its result as the tool message holds it."""
    calls = []
    for call, result in conversation.calls:
        tool = call["name"]
        args = call["arguments"]
        if tool == "tool_call" and isinstance(args.get("name"), str):
            tool = args["name"]
            args = args.get("arguments", {})
        prefix = next((prefix for prefix in PREFIXES if tool.startswith(prefix)), "")
        calls.append({"tool": tool.removeprefix(prefix), "args": args, "result": result})
    return calls


def with_parsed_result(call: Call, limits: Limits) -> Call:
    text = call["result"]
    if isinstance(text, str):
        if len(text) > limits.record_values and sum(map(text.count, ",[{")) > limits.record_values:
            raise Fault(
                "limit_record",
                f"A result of {show(call['tool'])} is past the limit of "
                f"{limits.record_values:,} values. Run that test again.",
            )
        with suppress(Fault, ValueError):
            return {**call, "result": plain.loads(text, limits.nesting)}
    return call


def app_calls_well_formed(place: Place, app_calls: Any) -> bool:
    if type(app_calls) is not list:
        wrong(place, "app_calls", app_calls, "a list")
        return False
    sound = True
    for position, call in enumerate(app_calls):
        label = f"app_calls[{position}]"
        if not has_keys(place, label, call, ("tool", "args"), ("result",)):
            sound = False
            continue
        for key, kind, expected in (("tool", str, "a string"), ("args", dict, "an object")):
            if type(call[key]) is not kind:
                wrong(place, f"{label}.{key}", call[key], expected)
                sound = False
    return sound


def check_session_calls(place: Place, app_calls: list[Call], made: list[Call]) -> None:
    unmatched, _ = _pair_exactly(app_calls, made)
    if unmatched:
        tool = show(unmatched[0]["tool"])
        found = f"The app logged a call of {tool} that differs from the conversation's."
        place.departure("session_app_call_differs", found, AS_SENT)


def reconcile_test_calls(
    place: Place, app_calls: list[Call], made: list[Call], checked: Container[str] | None = None
) -> list[Call] | None:
    """Return the calls made that the log leaves out, or None if it has one that was not made.

    `checked` holds the tools that the test's checks name. Without it, every tool counts as checked.
    """

    def is_checked(call: Call) -> bool:
        return checked is None or call["tool"] in checked

    unmatched, spare = _pair_exactly(app_calls, made)
    groups = defaultdict(list)
    for position, call in enumerate(spare):
        if isinstance(call["args"], dict):
            groups[_fixed_part(call, is_checked(call))].append((position, _arguments(call)))
    options = []
    for call in unmatched:
        possible = _possibly_sent(call, is_checked(call))
        group = groups[_fixed_part(call, is_checked(call))]
        options.append([position for position, sent in group if sent <= possible])
    pairs = match(options)
    taken = set(pairs.values())
    left = [call for position, call in enumerate(spare) if position not in taken]
    for position, call in enumerate(unmatched):
        if position not in pairs:
            difference = _difference(call, left, is_checked(call))
            place.problem("app_call_differs", f"{difference} {AS_SENT}")
            return None
        _note_filled(place, call, spare[pairs[position]]["args"])
    return left


def _note_filled(place: Place, logged: Call, sent: dict[str, Any]) -> None:
    args = logged["args"]
    tool = show(logged["tool"])
    filled = [key for key in args if _is_filled_in(key, args[key], sent, is_checked=False)]
    if all(key not in sent and is_empty(args[key]) for key in filled):
        found = f"The app added empty values for {listing(filled)} to a call of {tool}."
        place.departure("app_filled_arguments", found, AS_SENT)
    else:
        found = (
            f"The app gave its own values for {listing(filled)} to a call of {tool}, "
            "which none of the test's checks names."
        )
        place.departure("app_default_arguments", found, AS_SENT)


def _is_filled_in(key: str, value: Any, sent: dict[str, Any], is_checked: bool) -> bool:
    """Return whether the app server may have supplied this value of a logged argument."""
    if is_checked:
        return key not in sent and is_empty(value)
    return key not in sent or (sent[key] is None and value is not None)


def _pair_exactly(app_calls: list[Call], made: list[Call]) -> tuple[list[Call], list[Call]]:
    """Pair off identical calls, and return what is left of the app's and of the conversation's."""
    tools = {call["tool"] for call in app_calls}
    waiting = defaultdict(list)
    for call in made:
        args = _canonical(call["args"]) if call["tool"] in tools else ""
        waiting[call["tool"], args].append(call)
    unmatched = []
    for call in app_calls:
        if twins := waiting.get((call["tool"], _canonical(call["args"]))):
            twins.pop()
        else:
            unmatched.append(call)
    return unmatched, [call for calls in waiting.values() for call in calls]


def _fixed_part(call: Call, is_checked: bool) -> tuple[str, str]:
    """Return the part of a call that is the same before and after the app server fills it in."""
    if not is_checked:
        return call["tool"], ""
    filled = {key: value for key, value in call["args"].items() if not is_empty(value)}
    return call["tool"], _canonical(filled)


def _arguments(call: Call) -> set[tuple[str, str]]:
    """Return each key with a hash of its value, since a call may be compared with many others."""
    return {(key, text_hash(_canonical(value))) for key, value in call["args"].items()}


def _possibly_sent(logged: Call, is_checked: bool) -> set[tuple[str, str]]:
    """Return the arguments that the agent may have sent, if the app logged this call."""
    if is_checked:
        return _arguments(logged)
    all_null = {**logged, "args": dict.fromkeys(logged["args"])}
    return _arguments(logged) | _arguments(all_null)


def _difference(logged: Call, made: list[Call], is_checked: bool) -> str:
    tool = show(logged["tool"])
    args = logged["args"]
    rivals = [
        call["args"]
        for call in made
        if call["tool"] == logged["tool"] and isinstance(call["args"], dict)
    ]
    if not rivals:
        return (
            f"The app logged a call of {tool}, "
            "and the conversation has no call of it left to match."
        )
    texts = {key: _canonical(value) for key, value in args.items()}

    def same_keys(rival: dict[str, Any]) -> set[str]:
        return {key for key, value in rival.items() if texts.get(key) == _canonical(value)}

    closest = max(rivals, key=lambda rival: len(same_keys(rival)))
    added = {key for key in args if _is_filled_in(key, args[key], closest, is_checked)}
    agreed = same_keys(closest) | added
    key = next(key for key in {**args, **closest} if key not in agreed)
    in_log = show(args[key]) if key in args else "absent"
    in_conversation = show(closest[key]) if key in closest else "absent"
    return (
        f"In a call of {tool}, {show(key)} is {in_log} in app_calls "
        f"but {in_conversation} in the conversation."
    )
