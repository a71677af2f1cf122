"""gunicorn's threaded worker, with less patience for clients that have gone quiet."""

import socket
from contextlib import suppress
from typing import Any

from gunicorn.workers import gthread

# How long a thread waits for a new connection's first byte, or for the rest of a body that a view
# refused. gunicorn has no setting for it, and its 5 seconds let a few dozen clients take every
# thread. This file overrides gunicorn's internals, which is why pyproject.toml caps its version.
gthread.DEFAULT_WORKER_DATA_TIMEOUT = 0.25


class WebWorker(gthread.ThreadWorker):
    def handle(self, conn: Any) -> Any:
        if not (keep_open := super().handle(conn)):
            # Otherwise the one accepting thread waits two seconds for this client to hang up.
            with suppress(OSError):
                conn.sock.shutdown(socket.SHUT_RD)
        return keep_open
