"""Download one file over a connection that may break."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import httpx

from memboard.downloads.rate_limits import is_rate_limit, seconds_to_wait
from memboard.exits import CommandError
from memboard.progress import countdown, tell
from submissions.client.proxies import ProxyAwareClient
from validation.benchmark import Progress
from validation.text import printable, size

PAUSES = (1, 2, 4, 8)  # in seconds, before each further try
LONGEST_PAUSE = 60  # A server's Retry-After is honoured up to this many seconds.
PASSING_STATUSES = (408, 425, 500, 502, 503, 504)
_RESUMING = "Repeating the command resumes the download."


class DownloadError(CommandError):
    """A file did not arrive, or is not the one that was wanted."""


class NotFound(DownloadError):
    """The server has no such file."""


class _Broken(Exception):
    """The transfer failed in a way that another try may overcome."""

    def __init__(self, reason: str, pause: int = 0) -> None:
        super().__init__(reason)
        self.pause = pause


class _RateLimited(Exception):
    """The server takes no more requests for now."""

    def __init__(self, headers: httpx.Headers) -> None:
        self.headers = headers


@contextmanager
def connection() -> Iterator[httpx.Client]:
    # We ask for no compression, since a transfer is resumed and measured by the file's own bytes.
    headers = {"Accept-Encoding": "identity"}
    timeout = httpx.Timeout(60, connect=10)
    with ProxyAwareClient(headers=headers, timeout=timeout, follow_redirects=True) as http:
        yield http


def shown(address: str) -> str:
    """Return the address for a message, without the password that a mirror's may hold."""
    return printable(str(httpx.URL(address).copy_with(userinfo=b"")), 500)


def receive(
    http: httpx.Client,
    address: str,
    target: IO[bytes],
    most_bytes: int,
    progress: Progress = lambda share: None,
) -> None:
    """Download into the empty `target`, resuming after a break where the server allows it.

    A rate limit is waited out, however long it lasts.
    """
    pauses = iter(PAUSES)
    furthest = 0
    waits = 0
    while True:
        try:
            _receive_rest(http, address, target, most_bytes, progress)
            return
        except _RateLimited as limited:
            if not waits:
                tell(
                    f"{httpx.URL(address).host} is limiting requests, which can last half an hour "
                    f"or more. Memboard waits until it ends, or you can press Ctrl+C. {_RESUMING}"
                )
            countdown("Trying again in", seconds_to_wait(limited.headers, waits))
            waits += 1
            pauses = iter(PAUSES)
        except _Broken as broken:
            if target.tell() > furthest:  # a bad connection, but one that is getting there
                furthest = target.tell()
                pauses = iter(PAUSES)
            failure = f"Cannot download {shown(address)}: {broken}."
            pause = next(pauses, None)
            if pause is None:
                raise DownloadError(f"{failure} {_RESUMING}") from None
            pause = max(pause, broken.pause)
            tell(f"{failure} Trying again in {pause} s.")
            time.sleep(pause)


def _receive_rest(
    http: httpx.Client, address: str, target: IO[bytes], most_bytes: int, progress: Progress
) -> None:
    headers = {"Range": f"bytes={target.tell()}-"} if target.tell() else {}
    try:
        with http.stream("GET", address, headers=headers) as response:
            if headers and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                _empty(target)
                raise _Broken("the server cannot continue it")
            _require_success(response, address)
            if response.status_code != httpx.codes.PARTIAL_CONTENT:
                _empty(target)
            expected = target.tell() + _number_in(response, "Content-Length")
            _require_small(expected, most_bytes, address)
            for piece in response.iter_bytes():
                _require_small(target.tell() + len(piece), most_bytes, address)
                target.write(piece)
                if expected >= target.tell() > 0:
                    progress(target.tell() / expected)
    except (httpx.TooManyRedirects, httpx.UnsupportedProtocol, httpx.InvalidURL):
        raise DownloadError(f"Cannot download {shown(address)}: its redirects fail.") from None
    except httpx.RequestError as error:
        raise _Broken(printable(str(error)).rstrip(".") or "timed out") from None


def _empty(target: IO[bytes]) -> None:
    target.seek(0)
    target.truncate()


def _number_in(response: httpx.Response, header: str) -> int:
    """Return the header's value as a number, or 0 if it is not one."""
    text = response.headers.get(header, "")
    return int(text) if text.isdecimal() and len(text) < 20 else 0


def _require_success(response: httpx.Response, address: str) -> None:
    if response.is_success:
        return
    if is_rate_limit(response):
        raise _RateLimited(response.headers)
    status = response.status_code
    reason = f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    if status in PASSING_STATUSES:
        raise _Broken(reason, min(_number_in(response, "Retry-After"), LONGEST_PAUSE))
    kind = NotFound if status == httpx.codes.NOT_FOUND else DownloadError
    raise kind(f"Cannot download {shown(address)}: {reason}.")


def _require_small(count: int, most_bytes: int, address: str) -> None:
    if count > most_bytes:
        raise DownloadError(
            f"{shown(address)} is past the limit of {size(most_bytes)}, so it is the wrong file."
        )
