"""Recognise a server's rate limit, and work out how long to wait for it to pass."""

import math
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx

# These are for a server that names no time. GitHub asks for a minute at first, and then for more.
_FIRST_WAIT_SECONDS = 60
_USUAL_WAIT_SECONDS = 300
# A server that names a later time is asked again after this long, in case its clock is wrong.
_LONGEST_WAIT_SECONDS = 3600


def is_rate_limit(response: httpx.Response) -> bool:
    """GitHub answers 429, or 403 with a header that tells it from a lasting refusal."""
    if response.status_code == httpx.codes.FORBIDDEN:
        return "Retry-After" in response.headers or _is_used_up(response.headers)
    return response.status_code == httpx.codes.TOO_MANY_REQUESTS


def seconds_to_wait(headers: httpx.Headers, earlier_waits: int) -> int:
    named = _named_seconds(headers)
    if named > 0:
        return math.ceil(min(named, _LONGEST_WAIT_SECONDS))
    return min(_FIRST_WAIT_SECONDS * 2**earlier_waits, _USUAL_WAIT_SECONDS)


def _is_used_up(headers: httpx.Headers) -> bool:
    return headers.get("X-RateLimit-Remaining") == "0"


def _named_seconds(headers: httpx.Headers) -> float:
    """Return the seconds until the time that the server names, or 0 if it names none."""
    retry_after = headers.get("Retry-After", "")
    if retry_after.isdecimal():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    reset = headers.get("X-RateLimit-Reset", "")
    if _is_used_up(headers) and reset.isdecimal():
        return float(reset) - time.time()
    return 0
