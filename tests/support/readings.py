"""Two readings of one JSON text: the tuned reader's, and a plain one from the rules alone."""

import json
import math

from validation.findings import Fault
from validation.jsonstream import Hints, read_entries
from validation.limits import Limits

REJECTED = "rejected"
HINTS = Hints(("persona", "messages"), "settings")


def plainly(data, nesting=128, kind=dict):
    def unique(pairs):
        if len(dict(pairs)) != len(pairs):
            raise ValueError
        return dict(pairs)

    def finite(text):
        if not math.isfinite(number := float(text)):
            raise ValueError
        return number

    def depth(value):
        if isinstance(value, dict):
            value = list(value.values())
        if isinstance(value, list):
            return 1 + max(map(depth, value), default=0)
        return 0

    try:
        value = json.loads(
            data, object_pairs_hook=unique, parse_float=finite, parse_constant=finite
        )
        return ascii(value) if isinstance(value, kind) and depth(value) <= nesting else REJECTED
    except (ValueError, RecursionError):
        return REJECTED


def streamed(chunks, nesting=128):
    """As text, since 1, 1.0 and True are equal, and so are objects with keys in another order."""
    document = {}
    try:
        for key, position, value, fault in read_entries(
            iter(chunks), Limits(nesting=nesting), HINTS
        ):
            if fault:
                return REJECTED
            if position is None:
                document[key] = value
            else:
                document[key].append(value)
    except Fault:
        return REJECTED
    return ascii(document)


def in_chunks(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]
