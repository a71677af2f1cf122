"""Render a page once for all the requests that wait for it.

Under gunicorn, a thread of its own renders the pages, and a request holds no thread while
it waits. That leaves the server's threads free for probes and for pages that are cached.
"""

from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock
from typing import Any, TypeVar

from django.db import close_old_connections

MOST_PAGES_WAITING = 100  # different pages, in each process

_Rendered = TypeVar("_Rendered")

_lock = Lock()
_unfinished: dict[Hashable, Future[Any]] = {}
# Python runs one thread at a time, so a second would only slow the probes and the cached pages.
_thread = ThreadPoolExecutor(1, "rendering")
_may_wait = ContextVar("may_wait_for_rendering", default=True)
_awaited: ContextVar[Future[Any] | None] = ContextVar("awaited_rendering", default=None)


class StillRendering(BaseException):
    """Tells the server to set a request aside, and to repeat it once `rendering` is done.

    It is not an `Exception`, because Django would turn that into an error page.
    """

    def __init__(self, rendering: Future[Any]) -> None:
        self.rendering = rendering


class TooManyPagesWaiting(Exception):
    pass


@contextmanager
def without_waiting(awaited: Future[Any] | None = None) -> Iterator[None]:
    """Handle a request for a server that catches `StillRendering`.

    When the server repeats a request, it passes the rendering that the request has waited for.
    """
    may_wait = _may_wait.set(False)
    earlier = _awaited.set(awaited)
    try:
        yield
    finally:
        _awaited.reset(earlier)
        _may_wait.reset(may_wait)


def render_once(name: Hashable, render: Callable[[], _Rendered]) -> _Rendered:
    """Return what `render` returns. Callers who give the same name meanwhile share that call."""
    if awaited := _awaited.get():
        return awaited.result()
    with _lock:
        is_first = name not in _unfinished
        if is_first and len(_unfinished) >= MOST_PAGES_WAITING:
            raise TooManyPagesWaiting
        rendering = _unfinished.setdefault(name, Future())
    if not _may_wait.get():
        if is_first:
            _thread.submit(_render_in_background, name, render)
        raise StillRendering(rendering)
    if is_first:
        _render(name, render)
    return rendering.result()


def _render_in_background(name: Hashable, render: Callable[[], object]) -> None:
    def with_working_connection() -> object:
        close_old_connections()  # Django does this for a request's own thread only
        return render()

    _render(name, with_working_connection)


def _render(name: Hashable, render: Callable[[], object]) -> None:
    rendering = _unfinished[name]
    try:
        rendering.set_result(render())
    except BaseException as error:  # every request that waits raises it again
        rendering.set_exception(error)
    with _lock:
        del _unfinished[name]
