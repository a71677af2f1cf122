"""This gunicorn worker spends no thread on a quiet client or on a wait for a page."""

import socket
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from gunicorn.workers import gthread

from leaderboard.pages.rendering import StillRendering, without_waiting

# How long a thread waits for a new connection's first byte, or for the rest of a body that a view
# refused. gunicorn has no setting for it, and its 5 seconds let a few dozen clients take every
# thread. This file overrides gunicorn's internals, which is why pyproject.toml caps its version.
gthread.DEFAULT_WORKER_DATA_TIMEOUT = 0.25


class WebWorker(gthread.ThreadWorker):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # For each connection that waits for a page, its request and that page's rendering.
        self._set_aside: dict[Any, tuple[Any, Future[Any]]] = {}

    def handle(self, conn: Any) -> Any:
        if not (keep_open := super().handle(conn)):
            _stop_reading(conn)
        return keep_open

    def handle_request(self, req: Any, conn: Any) -> bool:
        try:
            with without_waiting():
                return super().handle_request(req, conn)
        except StillRendering as still:
            self._set_aside[conn] = (req, still.rendering)
            return True

    def finish_request(self, conn: Any, fs: Future[Any]) -> None:
        """gunicorn calls this in its main thread, when a thread has finished with a connection."""
        if conn not in self._set_aside:
            super().finish_request(conn, fs)
            return
        req, rendering = self._set_aside.pop(conn)

        def resume(_: object) -> None:
            answering = self.tpool.submit(self._repeat, req, conn, rendering, fs)
            answering.add_done_callback(
                lambda done: self.method_queue.defer(self.finish_request, conn, done)
            )

        rendering.add_done_callback(resume)

    def _repeat(self, req: Any, conn: Any, rendering: Future[Any], first_try: Future[Any]) -> bool:
        """Answer a request that was set aside, and return whether its connection stays open."""
        conn.sock.setblocking(True)
        with without_waiting(rendering):
            # The first try has read any body that the request had, or has given up on it.
            keep_open = super().handle_request(req, conn) and first_try.result()
        if not keep_open:
            _stop_reading(conn)
        return keep_open


def _stop_reading(conn: Any) -> None:
    """Shut the socket for reading, or the accepting thread would wait 2 seconds for a hang-up."""
    with suppress(OSError):
        conn.sock.shutdown(socket.SHUT_RD)
