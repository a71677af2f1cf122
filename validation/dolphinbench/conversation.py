"""This module checks a list of messages, and reads it as a conversation."""

from dataclasses import dataclass, field
from typing import Any

from validation.dolphinbench.checks import is_empty
from validation.dolphinbench.shapes import NUMBER, has_keys, is_amount, wrong
from validation.dolphinbench.usage import Tokens, read_usage
from validation.findings import Fault, Place
from validation.text import listing, show

Message = dict[str, Any]

ROLES = ("system", "developer", "user", "assistant", "tool")
OPTIONAL = ("content", "tool_calls", "tool_call_id", "usage", "duration_ms", "settings")
# These keys are always right for a role, given content or calls. Most messages have no others.
USUAL_KEYS = dict.fromkeys(ROLES, frozenset(("role", "content")))
USUAL_KEYS["tool"] |= {"tool_call_id"}
USUAL_KEYS["assistant"] |= {"usage", "settings", "tool_calls"}
SDK_KEYS = ("refusal", "annotations")
_ROUTER_KEYS = ("reasoning", "reasoning_details")
REFERENCES = {"settings_ref": ("assistant", "settings"), "content_ref": ("system", "content")}
OWNERS = {
    "usage": "assistant",
    "settings": "assistant",
    "tool_calls": "assistant",
    "tool_call_id": "tool",
}


@dataclass(slots=True)
class Conversation:
    sound: bool = True  # If so, its turns and calls can be relied on, whatever else is wrong.
    system: list[Message] = field(default_factory=list)
    users: list[Any] = field(default_factory=list)  # These are the user turns' contents.
    responses: list[tuple[str, Message]] = field(default_factory=list)  # Each has its label.
    tokens: list[Tokens] = field(default_factory=list)
    # Each call comes with its result, in the results' order.
    calls: list[tuple[dict[str, Any], Any]] = field(default_factory=list)


def read_conversation(
    place: Place, label: str, messages: Any, compact: bool = False, of_judge: bool = False
) -> Conversation:
    """Return the conversation in these messages, and report their problems at `place`.

    With `compact`, messages may refer to the file's tables, which the caller resolves. With
    `of_judge`, an answer may have the reasoning that OpenRouter adds.
    """
    if type(messages) is not list or not messages:
        wrong(place, label, messages, "a list of at least one message")
        return Conversation(sound=False)
    reader = _Reader(place, compact, of_judge)
    for position, message in enumerate(messages):
        reader.read(f"{label}[{position}]", message)
    reader.finish(label, messages[-1])
    return reader.conversation


class _Reader:
    def __init__(self, place: Place, compact: bool, of_judge: bool) -> None:
        self.conversation = Conversation()
        self._place = place
        self._compact = compact
        self._of_judge = of_judge
        self._ids: set[str] = set()
        self._waiting: dict[str, dict[str, Any]] = {}

    def read(self, label: str, message: Any) -> None:
        if not self._well_formed(label, message):
            self.conversation.sound = False
            return
        role = message["role"]
        if role in ("user", "assistant"):
            self._require_results(f"before {label}")
        if role == "assistant":
            self._response(label, message)
        elif role == "tool":
            self._result(label, message)
        elif role == "user":
            self.conversation.users.append(message.get("content"))
        elif role == "system":
            self.conversation.system.append(message)

    def finish(self, label: str, last: Any) -> None:
        self._require_results(f"by the end of {label}")
        if self.conversation.sound and (last["role"] != "assistant" or last.get("tool_calls")):
            self._broken(
                "final_reply_missing",
                f"{label} ends with a {last['role']} message; the assistant's final reply is "
                "expected. Export the whole conversation, or run it to its end.",
            )

    def _well_formed(self, label: str, message: Any) -> bool:
        place = self._place
        role = message.get("role") if type(message) is dict else None
        is_usual = role in ROLES and message.keys() <= USUAL_KEYS[message["role"]]
        if is_usual and ("content" in message or message.get("tool_calls")):
            return True
        if not has_keys(place, label, self._without_extras(label, message), ("role",), OPTIONAL):
            return False
        if role not in ROLES:
            wrong(place, f"{label}.role", role, f"one of {', '.join(ROLES)}", "role_unknown")
            return False
        for key, owner in OWNERS.items():
            if key in message and role != owner:
                place.problem(
                    "key_on_wrong_role",
                    f"{label} is a {role} message with {key}, "
                    f"which belongs on {owner} messages only. Remove it.",
                    kind=key,
                )
        if (
            "content" not in message
            and "content_ref" not in message
            and not message.get("tool_calls")
        ):
            place.problem(
                "content_missing",
                f"{label} has neither content nor tool calls; one is expected. "
                "Write null for an empty reply.",
            )
        if "duration_ms" in message and not is_amount(message["duration_ms"]):
            wrong(place, f"{label}.duration_ms", message["duration_ms"], NUMBER)
        return True

    def _without_extras(self, label: str, message: Any) -> Any:
        """Return the message without the unofficial keys that are accepted here."""
        if type(message) is not dict:
            return message
        empty = [key for key in SDK_KEYS if key in message and is_empty(message[key])]
        if empty:
            found = f"{label} has an empty {' and '.join(empty)}, as OpenAI's client adds."
            self._place.departure("empty_sdk_fields", found, "Leave them out.")
        is_judges_answer = self._of_judge and message.get("role") == "assistant"
        reasoning = [key for key in _ROUTER_KEYS if key in message and is_judges_answer]
        if reasoning:
            found = f"{label} has {' and '.join(reasoning)}, as OpenRouter adds to an answer."
            self._place.departure("judge_reasoning_fields", found, "Leave them out.")
        references = [key for key in REFERENCES if key in message and self._compact]
        for key in references:
            role, instead_of = REFERENCES[key]
            if message.get("role") != role or instead_of in message:
                self._place.problem(
                    "bad_reference",
                    f"{label} has {key}, which only a {role} message may have, "
                    f"in place of {instead_of}. Make the file again with memboard compact.",
                    kind=key,
                )
        extras = {*empty, *reasoning, *references}
        return {key: value for key, value in message.items() if key not in extras}

    def _response(self, label: str, message: Message) -> None:
        self.conversation.responses.append((label, message))
        try:
            if "usage" not in message:
                raise Fault(
                    "usage_missing",
                    "is missing; every assistant message needs the provider's token counts.",
                )
            self.conversation.tokens.append(read_usage(message["usage"]))
        except Fault as fault:
            self._place.problem(
                fault.code, f"{label}.usage {fault.message} Save the usage as the provider sent it."
            )
        calls = message.get("tool_calls", [])
        if type(calls) is not list:
            self._malformed(f"{label}.tool_calls", calls, "a list")
            return
        for position, call in enumerate(calls):
            self._call(f"{label}.tool_calls[{position}]", call)

    def _call(self, label: str, call: Any) -> None:
        if not has_keys(self._place, label, call, ("id", "name", "arguments")):
            self.conversation.sound = False
            return
        if type(call["arguments"]) is not dict:
            self._malformed(
                f"{label}.arguments",
                call["arguments"],
                "an object (parse the provider's JSON text)",
            )
        for key in ("name", "id"):
            if type(call[key]) is not str or not call[key]:
                self._malformed(f"{label}.{key}", call[key], "a string that is not empty")
                return
        if call["id"] in self._ids:
            self._broken(
                "call_id_repeated",
                f"{label} reuses the id {show(call['id'])}. "
                "Give each call of a conversation its own.",
            )
        self._ids.add(call["id"])
        self._waiting[call["id"]] = call

    def _result(self, label: str, message: Message) -> None:
        key = message.get("tool_call_id")
        if type(key) is str and key in self._waiting:
            self.conversation.calls.append((self._waiting.pop(key), message.get("content")))
        elif self.conversation.sound:
            self._broken(
                "tool_result_unexpected",
                f"{label} has tool_call_id {show(key)}; the id of a call that awaits its result "
                "is expected. Export each call and its one result.",
            )

    def _require_results(self, when: str) -> None:
        if self._waiting and self.conversation.sound:
            self._broken(
                "tool_result_missing",
                f"The call {listing(self._waiting)} has no tool message {when}; "
                "each call needs one. Export failed and cancelled calls' results too.",
            )
        self._waiting.clear()

    def _malformed(self, label: str, value: Any, expected: str) -> None:
        wrong(self._place, label, value, expected)
        self.conversation.sound = False

    def _broken(self, code: str, message: str) -> None:
        self._place.problem(code, message)
        self.conversation.sound = False
