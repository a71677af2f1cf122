"""Some members of a file that holds one object, and is usually small."""

from collections.abc import Container
from contextlib import suppress
from itertools import chain
from typing import IO, Any

from validation.findings import Fault
from validation.jsonstream import plain
from validation.jsonstream.quick import parse_fast
from validation.jsonstream.reader import LONGEST_GUESS, Hints, read_entries
from validation.limits import MIB, Limits
from validation.text import printable, size


def read_members(
    file: IO[bytes], keys: Container[str], limits: Limits, hints: Hints
) -> dict[str, Any]:
    """Raises `Fault` for any broken rule. Other members may be of any size."""
    longest = min(LONGEST_GUESS, limits.record_bytes, limits.record_values)
    head = file.read(longest)
    with suppress(ValueError, Fault):
        whole = parse_fast(head) if len(head) < longest else None
        if type(whole) is dict and plain.depth_of(whole) <= limits.nesting:
            return {key: value for key, value in whole.items() if key in keys}
    members: dict[str, Any] = {}
    start = 0  # of the member being read, to within a chunk
    chunks = chain([head], iter(lambda: file.read(MIB), b""))
    for key, position, value, fault in read_entries(chunks, limits, hints):
        if fault:
            raise fault
        if key in keys and position is None:
            members[key] = value
            start = file.tell()
        elif key in keys:
            members[key].append(value)
            if file.tell() - start > limits.record_bytes:
                limit = size(limits.record_bytes)
                message = f"{printable(key, 40)} is past the limit of {limit} for one record."
                raise Fault("limit_record", f"{message} Look for a runaway result in it.")
    return members
