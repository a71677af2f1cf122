"""This module cuts what a memory retrieved down to its ids, for a benchmark that scores them.

A hit is one retrieved memory. A file may write it as an object with an id, a text and a score.
"""

from collections.abc import Callable
from itertools import islice
from typing import Any

from validation.questionsets import field_names
from validation.questionsets.bulk import LONG_ROW, LONGEST_ID, is_long, is_long_bulk
from validation.questionsets.values import Row

_ID_WORDS = field_names.vocabulary("id ids session turn source")
_MOST_ID_FIELDS = 5


def is_long_hits(name: str, value: Any) -> bool:
    """Tell whether a member should be cut. Any long list or object is, unless it holds passes."""
    may_be_hits = type(value) in (list, dict) and field_names.head(name) not in field_names.PASS
    return is_long(value) if may_be_hits else is_long_bulk(name, value)


def cut_to_ids(members: Row, is_bulk: Callable[[str, Any], bool]) -> Row:
    """Drop only the texts of the bulk, for a benchmark that scores the ids in it."""
    return {name: _cut(one) if is_bulk(name, one) else one for name, one in members.items()}


def _cut(value: Any) -> Any:
    if type(value) is dict:
        return {name: _cut(one) for name, one in value.items()}
    if type(value) is not list or not value:
        return value[: LONG_ROW // 8] if type(value) is str else value
    if type(value[0]) is dict and len(value) > 1:
        return _cut(ids_of_hits(value))
    texts = [one for one in value if type(one) is str and len(one) > LONGEST_ID]
    return list(map(_cut, texts[:1] or value))  # One text shows that this is no list of ids.


def ids_of_hits(hits: list[Any]) -> Row:
    """Return the values of each field of the hits that may be an id, such as `session_id`."""
    hits = [_with_metadata(hit) for hit in hits if type(hit) is dict]
    if all(type(hit.get("rank")) is int for hit in hits):
        hits.sort(key=lambda hit: hit["rank"])
    keys = dict.fromkeys(key for hit in hits for key in hit if field_names.head(key) in _ID_WORDS)
    return {key: [_as_id(hit.get(key)) for hit in hits] for key in islice(keys, _MOST_ID_FIELDS)}


def _as_id(value: Any) -> str:
    return ",".join(map(str, value)) if type(value) is list else str(value or "")


def _with_metadata(hit: Row) -> Row:
    """Add a hit's metadata to its fields, since a vector store keeps the benchmark's id there."""
    metadata = hit.get("metadata") or hit.get("payload")
    return metadata | hit if type(metadata) is dict else hit
