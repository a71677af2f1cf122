from typing import Any

import jiter


def parse_fast(text: bytes) -> Any:
    """Parse the text. Raise ValueError for faults, and for some valid JSON like lone surrogates."""
    return jiter.from_json(text, allow_inf_nan=False, catch_duplicate_keys=True, cache_mode="all")
