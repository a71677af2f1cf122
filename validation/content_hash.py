"""This module computes the hash by which a run is known, however its file is packed or ordered.

Databases keep these hashes, and a removed run is recognised by one. So neither this function nor
the records that a benchmark gives it may change.
"""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

_as_line = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def hash_records(records: Iterable[Any]) -> str:
    """Return the SHA-256 of the records as sorted lines of JSON, or "" if there are none."""
    lines = sorted(map(_as_line, records))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest() if lines else ""
