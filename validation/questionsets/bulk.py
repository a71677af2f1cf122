"""This module drops what a result file holds beside its results, so that it takes no memory."""

import marshal
import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from validation.questionsets import field_names
from validation.questionsets.values import Row, as_score

# Retrieved text and histories are nearly all of a file, and no part of any score.
BULK = frozenset(
    ("context", "retrieval", "search_results", "haystack_sessions", "observation", "event_summary")
)
# A long row may hold the same things under these names.
_BULK_NAME = re.compile(
    r"^(?!.*(?:answer|response|judge))"
    r".*(?:retriev|context|memor|chunk|search|hits|prompt|history|passage|evidence)",
    re.I,
)
_USAGE_WORDS = field_names.vocabulary("ms latency second token usd")
LONGEST_ID = 120
LONG_ROW = 8192  # A row is long if it has more bytes than this.


def has_bulk_name(name: str, value: Any) -> bool:
    return name in BULK


def without(members: Row, is_bulk: Callable[[str, Any], bool]) -> Row:
    """Drop the bulk. A system may be called "context" too, and then its results stay."""
    kept = {}
    for name, value in members.items():
        if not is_bulk(name, value) or _is_recorded(name, value):
            kept[name] = value
        elif _holds_results(value) or _is_marked_text(value):
            kept[name] = without(value, is_bulk) if type(value) is dict else value
        elif type(value) is dict:
            first = islice(value.items(), 50)
            if recorded := {key: one for key, one in first if _is_recorded(key, one)}:
                kept[name] = recorded
    return kept


def _is_recorded(name: str, value: Any) -> bool:
    """Tell whether a member is an amount of usage or a list of ids. Both are small and are read."""
    if type(value) in (int, float):
        return field_names.has(name, _USAGE_WORDS)
    is_named_ids = type(value) is list and field_names.head(name) in ("id", "ids")
    return is_named_ids and all(type(one) is str and len(one) <= LONGEST_ID for one in value)


def _holds_results(value: Any, depth: int = 3) -> bool:
    """Look for a verdict or an answer, in the first element of each list."""
    if type(value) is list and value:
        value = value[0]
    if type(value) is not dict or not depth:
        return False
    for name, member in islice(value.items(), 50):
        is_verdict = field_names.is_judgment(name) and as_score(member) is not None
        if is_verdict or (field_names.is_answer(name) and type(member) is str):
            return True
        if _holds_results(member, depth - 1):
            return True
    return False


def _is_marked_text(value: Any) -> bool:
    """Tell whether a small object has a text and a mark, as `{"text": "Paris", "ok": true}` has."""
    if type(value) is not dict:
        return False
    kinds = set(map(type, value.values()))
    if str not in kinds or list in kinds or dict in kinds:
        return False
    has_mark = float in kinds or any(as_score(one) is not None for one in value.values())
    return has_mark and not is_long(value)


def is_long_bulk(name: str, value: Any) -> bool:
    return bool(_BULK_NAME.search(name[:100])) and is_long(value)


def is_long(value: Any) -> bool:
    return len(marshal.dumps(value)) > LONG_ROW / 2
