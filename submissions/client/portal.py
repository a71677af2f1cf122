"""Calls a portal's API over a connection that may come and go."""

import time
from collections.abc import Callable
from threading import Event
from typing import Any, TypeVar

import httpx

from submissions.client.proxies import ProxyAwareClient
from validation.report import ProblemJson

T = TypeVar("T")
LONGEST_PAUSE = 15
FIRST_CONTACT_SECONDS = 5  # A mistyped address should not take long to show.


class Refused(Exception):
    """The portal said no, and asking again would not help."""

    def __init__(
        self, message: str, code: str = "", problems: list[ProblemJson] | None = None
    ) -> None:
        super().__init__(message)
        self.code = code
        self.problems = problems or []


class Unreachable(Exception):
    """No usable answer came, but a later try may get one."""


class Portal:
    def __init__(self, server: str, patience: float, tell: Callable[[str], None]) -> None:
        """A failing request is tried again for `patience` seconds."""
        self.server = server.rstrip("/")
        self.maintainers = f"the maintainers ({self.server}/about/)"
        self.patience = patience
        self._tell = tell
        self.given_up = Event()
        self.http = ProxyAwareClient(timeout=httpx.Timeout(60, connect=10))

    def persist(self, action: Callable[[], T], patience: float | None = None) -> T:
        """Repeat `action`, with growing pauses, for as long as it raises `Unreachable`."""
        patience = self.patience if patience is None else patience
        deadline = None
        pause = 0.25
        while True:
            try:
                return action()
            except Unreachable as error:
                deadline = deadline or time.monotonic() + patience
                if time.monotonic() + pause > deadline or self.given_up.wait(pause):
                    raise
                if pause == 2:
                    self._tell(f"{error} Still trying.")
                pause = min(pause * 2, LONGEST_PAUSE)

    def send(self, method: str, url: str, **options: Any) -> httpx.Response:
        try:
            return self.http.request(method, url, **options)
        except (httpx.UnsupportedProtocol, httpx.InvalidURL):
            raise Refused(f"{self.server} is not an http or https address.") from None
        except httpx.RequestError as error:
            host = httpx.URL(url).netloc.decode()
            reason = str(error).rstrip(".") or "timed out"
            raise Unreachable(f"No answer from {host}: {reason}.") from None

    def ask_once(self, method: str, path: str, token: str = "", body: Any = None) -> dict[str, Any]:
        """Return the API's answer as a dictionary. The benchmarks come under the key `list`."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        response = self.send(method, f"{self.server}/api/v1/{path}", headers=headers, json=body)
        try:
            parsed = response.json()
            answer = {"list": parsed} if path == "benchmarks" else dict(parsed)
        except (ValueError, TypeError):
            answer = {}
        if response.is_success and answer:
            return answer
        detail = answer.get("detail")
        if response.status_code in (408, 500, 502, 503, 504):
            raise Unreachable(detail or f"The portal answered {response.status_code}.")
        if response.is_redirect:
            target = response.headers.get("Location")
            raise Refused(f"{self.server} redirects to {target}. Give that site's address.")
        if not detail:
            raise Refused(
                f"{self.server} answered {response.status_code}, and not as a Memboard portal does."
            )
        raise Refused(str(detail), answer.get("code", ""), answer.get("problems"))

    def ask(
        self,
        method: str,
        path: str,
        token: str = "",
        body: Any = None,
        patience: float | None = None,
    ) -> Any:
        return self.persist(lambda: self.ask_once(method, path, token, body), patience)
