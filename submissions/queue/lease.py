"""Holding an attempt's lease while the work goes on."""

import logging
from threading import Event, Thread
from typing import Self

from django.conf import settings
from django.db import Error, connection

from submissions.models import Attempt
from submissions.queue import attempts

log = logging.getLogger(__name__)


class Lease:
    """Renews from a thread of its own, and reports progress as it does."""

    def __init__(self, attempt: Attempt) -> None:
        self.is_lost = False
        self._attempt = attempt
        self._progress = 0.0
        self._released = Event()
        self._thread = Thread(target=self._keep, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._released.set()
        self._thread.join()

    def advance(self, progress: float) -> None:
        self._progress = progress

    def _keep(self) -> None:
        while not self.is_lost and not self._released.wait(settings.RENEW_SECONDS):
            try:
                self.is_lost = not attempts.renew(self._attempt, self._progress)
            except Error as error:  # the lease outlasts a short outage
                log.warning(
                    "submission=%s lease not renewed: %s", self._attempt.submission_id, error
                )
                connection.close()
        connection.close()
