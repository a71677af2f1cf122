from collections.abc import Callable
from typing import Any, NamedTuple

from validation.dolphinbench.shapes import NUMBER, has_keys, is_amount, is_count, wrong
from validation.findings import Place
from validation.text import printable, show

_TEXT = (lambda value: type(value) is str, "a string")
_POSITIVE = (lambda value: is_count(value, 1), "a whole number from 1")
TYPED: dict[str, tuple[Callable[[Any], bool], str]] = {
    "model": (lambda value: type(value) is str and bool(value.strip()), "the model's name"),
    "reasoning_effort": _TEXT,
    "system_prompt": _TEXT,
    "tools": (lambda value: type(value) is list, "a list"),
    "max_tokens": _POSITIVE,
    "max_completion_tokens": _POSITIVE,
    "max_output_tokens": _POSITIVE,
    "context_length": _POSITIVE,
    "temperature": (is_amount, NUMBER),
    "top_p": (is_amount, NUMBER),
}
OPTIONAL = dict.fromkeys(
    [*list(TYPED)[1:], "response_format", "stop", "seed", "parallel_tool_calls"]
)
JUDGE = {
    "model": "gpt-5.6-sol",
    "reasoning_effort": "medium",
    "max_completion_tokens": 8000,
    "response_format": {"type": "json_object"},
}


class Agent(NamedTuple):
    model: str
    effort: str


def read_settings(place: Place, label: str, settings: Any) -> Agent | None:
    if not has_keys(place, label, settings, ("model",), OPTIONAL):
        return None
    sound = True
    for key, value in settings.items():
        if key in TYPED:
            is_right, expected = TYPED[key]
            if not is_right(value):
                wrong(place, f"{label}.{key}", value, expected, "settings_value")
                sound = False
    if not sound:
        return None
    return Agent(
        printable(settings["model"].strip(), 100),
        printable(settings.get("reasoning_effort", "").strip(), 40),
    )


def check_judge_settings(place: Place, settings: Any) -> None:
    optional = ("max_completion_tokens", "response_format", "system_prompt")
    if not has_keys(place, "judge_settings", settings, ("model", "reasoning_effort"), optional):
        return
    prompt = settings.get("system_prompt", "")
    if type(prompt) is not str:
        wrong(place, "judge_settings.system_prompt", prompt, "a string", "settings_value")
    for key, fixed in JUDGE.items():
        value = settings.get(key, fixed)
        if value != fixed or type(value) is not type(fixed):
            place.problem(
                "judge_settings",
                f"judge_settings.{key} is {show(value)}; the benchmark fixes it at {show(fixed)}. "
                "Grade the run again with the official judge.",
                kind=key,
            )


def tool_names(settings: Any) -> list[str]:
    """Return the names of the tools on offer, in OpenAI's layout or a flat one. It never fails."""
    tools = settings.get("tools") if type(settings) is dict else None
    if type(tools) is not list:
        return []
    offered = [tool.get("function", tool) for tool in tools[:200] if type(tool) is dict]
    return [
        printable(tool["name"], 60)
        for tool in offered
        if type(tool) is dict and type(tool.get("name")) is str
    ]
