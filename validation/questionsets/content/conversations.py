"""This module finds the conversation that a file, a key or an object names for the rows in it."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from validation.questionsets import field_names
from validation.questionsets.values import Row

FIELD = "(conversation)"  # Such rows are given this field.
_NAME = re.compile(r"(?<![a-z])(?:conv|conversation|sample)[ _-]?[0-9]{1,5}(?![0-9])", re.I)


def named_by(name: str) -> str:
    """Return the one conversation in a key or a file's path, such as `conv-26`, if there is one."""
    found = set(_NAME.findall(name[:300]))
    return found.pop() if len(found) == 1 else ""


def named_by_key(key: str, parent_key: str) -> str:
    """Return the conversation that a key names. A bare number needs a parent such as `samples`."""
    if key.isdecimal() and field_names.head(parent_key) in ("conv", "conversation", "sample"):
        return key
    return named_by(key)


def named_in(members: Row) -> str:
    """Return the conversation that an object names in a field such as `sample_id`."""
    for key, value in islice(members.items(), 100):
        if type(value) in (str, int) and _identifies_conversation(key, str(value)):
            return str(value)
        if type(value) is dict and key in ("meta", "metadata"):
            own = {name: inner for name, inner in value.items() if type(inner) is not dict}
            if conversation := named_in(own):
                return conversation
    return ""


def _identifies_conversation(key: str, value: str) -> bool:
    if key.lower() in ("id", "name"):
        return bool(_NAME.fullmatch(value))
    # `num_conversations` and `samples` hold a count.
    is_count = key.lower().endswith("s") or field_names.head(key) in ("num", "number")
    if is_count or not field_names.is_conversation(key):
        return False
    return value.isdecimal() or bool(named_by(value))


def with_conversation(rows: Sequence[Any], conversation: str) -> list[Any]:
    return [{FIELD: conversation, **row} if type(row) is dict else row for row in rows]
