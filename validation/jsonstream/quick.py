"""The quick parser."""

from typing import Any

import jiter


def parse_fast(text: bytes) -> Any:
    """Raises ValueError for faults, and also for some valid JSON, such as half a surrogate pair."""
    return jiter.from_json(text, allow_inf_nan=False, catch_duplicate_keys=True, cache_mode="all")
