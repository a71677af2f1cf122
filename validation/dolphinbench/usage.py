"""This module reads token counts, in the four forms in which providers report them."""

from typing import Any, NamedTuple

from validation.findings import Fault
from validation.text import show

ESTIMATE_KEYS = ("_source", "estimated", "estimated_tokens")
LARGEST_COUNT = 1 << 1024  # Past this count, no total is a finite number.


class Tokens(NamedTuple):
    input_tokens: int = 0  # This leaves out cached input.
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0

    @property
    def all_input(self) -> int:
        return self.input_tokens + self.cache_read_input_tokens + self.cache_creation_input_tokens


def read_usage(usage: Any) -> Tokens:
    """Return the token counts, or raise a `Fault` whose message follows the usage's name."""
    if type(usage) is not dict or not usage:
        raise Fault("usage_missing", f"is {show(usage)}; the provider's token counts are expected.")
    for key in ESTIMATE_KEYS:
        if key in usage:
            raise Fault(
                "usage_estimated",
                f'has "{key}", which marks an estimate; measured counts are expected.',
            )
    tokens = _normalise(usage)
    fresh, read, written, output, reasoning = tokens
    if fresh < 0:
        raise _inconsistent(
            f"has more cached tokens ({show(read)}) than input tokens ({show(fresh + read)})"
        )
    if reasoning > output:
        raise _inconsistent(
            f"has more reasoning tokens ({show(reasoning)}) than output tokens ({show(output)})"
        )
    _check_sum(usage, "total_tokens", fresh + read + written + output)
    return tokens


def _normalise(usage: dict[str, Any]) -> Tokens:
    if "cache_read_tokens" in usage or "cache_write_tokens" in usage:
        fresh = _count(usage, "input_tokens")
        read = _count(usage, "cache_read_tokens", 0)
        written = _count(usage, "cache_write_tokens", 0)
        _check_sum(usage, "prompt_tokens", fresh + read + written)
        output = _count(usage, "output_tokens")
        return Tokens(fresh, read, written, output, _count(usage, "reasoning_tokens", 0))
    asked, answered = ("prompt", "completion") if "prompt_tokens" in usage else ("input", "output")
    fresh = _count(usage, f"{asked}_tokens")
    if asked == "prompt" or "input_tokens_details" in usage:
        read = _detail(usage, f"{asked}_tokens_details", "cached_tokens")
        written = 0
        fresh -= read
    else:
        read = _count(usage, "cache_read_input_tokens", 0)
        written = _count(usage, "cache_creation_input_tokens", 0)
    reasoning = _detail(usage, f"{answered}_tokens_details", "reasoning_tokens")
    return Tokens(fresh, read, written, _count(usage, f"{answered}_tokens"), reasoning)


def _count(counts: dict[str, Any], key: str, default: int | None = None) -> int:
    value: Any = counts.get(key, default)
    if type(value) is not int or not 0 <= value <= LARGEST_COUNT:
        found = f"has {key} {show(value)}" if key in counts else f"lacks {key}"
        raise Fault("usage_count", f"{found}; a whole number from 0 is expected.")
    return value


def _detail(usage: dict[str, Any], group: str, key: str) -> int:
    details = usage.get(group) or {}
    if type(details) is not dict:
        raise Fault("usage_count", f"has {group} {show(details)}; an object is expected.")
    return _count(details, key, 0)


def _check_sum(usage: dict[str, Any], key: str, expected: int) -> None:
    if key in usage and _count(usage, key) != expected:
        raise _inconsistent(
            f"has {key} {show(usage[key])} where its parts add up to {show(expected)}"
        )


def _inconsistent(found: str) -> Fault:
    return Fault("usage_inconsistent", f"{found}.")
