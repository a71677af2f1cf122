"""Holding a lease while the work goes on."""

import logging
import os
import socket
from collections.abc import Callable
from threading import Event, Thread
from typing import Self

from django.conf import settings
from django.db import Error, connection

from submissions.models import Attempt
from submissions.queue import attempts

stopping = Event()

log = logging.getLogger(__name__)


class HeldLease:
    """Renews from a thread of its own. `renew` gives whether the lease was still held."""

    def __init__(self, submission_id: str, renew: Callable[[], bool], seconds: float) -> None:
        self.is_lost = False
        self._submission_id = submission_id
        self._renew = renew
        self._seconds = seconds
        self._released = Event()
        self._thread = Thread(target=self._keep, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._released.set()
        self._thread.join()

    def _keep(self) -> None:
        while not self.is_lost and not self._released.wait(self._seconds):
            try:
                self.is_lost = not self._renew()
            except Error as error:  # the lease outlasts a short outage
                log.warning("submission=%s lease not renewed: %s", self._submission_id, error)
                connection.close()
        connection.close()


class Lease(HeldLease):
    """An attempt's, whose renewals also report its progress."""

    def __init__(self, attempt: Attempt) -> None:
        self._progress = 0.0
        super().__init__(
            attempt.submission_id,
            lambda: attempts.renew(attempt, self._progress),
            settings.RENEW_SECONDS,
        )

    def advance(self, progress: float) -> None:
        self._progress = progress


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
