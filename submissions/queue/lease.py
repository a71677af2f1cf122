"""A worker holds an attempt or a judging under a lease.

A worker takes a lease on a queued row, renews it while it works, and may write only while it holds
it. If the worker dies, the lease runs out and the sweep fails the work, which is then retried.
"""

import logging
import os
import socket
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from threading import Event, Thread
from typing import Generic, Self, TypeVar

from django.conf import settings
from django.db import Error, connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from submissions.models import Attempt, Judging, JudgingState, State
from submissions.queue.failures import Failure

_Work = TypeVar("_Work", Attempt, Judging)
stopping = Event()  # This is set when the worker's process is told to shut down.
log = logging.getLogger(__name__)


class _Leases(Generic[_Work]):
    """The leases on one table. `same` matches a row for as long as nobody has claimed it anew."""

    def __init__(self, table: type[_Work], running: str, same: Callable[[_Work], Q]) -> None:
        self._table: type[_Work] = table
        self._running = running
        self._same: Callable[[_Work], Q] = same

    def due(self) -> QuerySet[_Work]:
        """Return the rows that may be claimed now. Both tables call that state `queued`."""
        return self._table.objects.filter(state=State.QUEUED, due_at__lte=timezone.now())

    def take(self, work: _Work, worker: str, **fields: object) -> bool:
        """Lease the work in one conditional UPDATE, so that only one of two racing workers wins."""
        lease = {"state": self._running, "worker": worker, "lease_until": _lease_end()}
        return bool(self.due().filter(self._same(work)).update(**lease, **fields))

    def live(self) -> QuerySet[_Work]:
        return self._table.objects.filter(state=self._running, lease_until__gt=timezone.now())

    def held(self, work: _Work) -> QuerySet[_Work]:
        """Return the work's row while the caller holds its lease, and no row after that."""
        return self.live().filter(self._same(work))

    def renew(self, work: _Work, **fields: object) -> bool:
        """Extend the lease, and return whether it was still held."""
        return bool(self.held(work).update(lease_until=_lease_end(), **fields))

    def abandoned(self, cause: str) -> Iterator[tuple[QuerySet[_Work], _Work, Failure]]:
        """For each lease that has run out, yield the row to update, the work and its failure."""
        lapsed = self._table.objects.filter(state=self._running, lease_until__lte=timezone.now())
        for work in lapsed:
            yield lapsed.filter(self._same(work)), work, Failure(cause, f"Worker: {work.worker}")


attempt_leases = _Leases(Attempt, State.VALIDATING, lambda each: Q(pk=each.pk))
judging_leases = _Leases(Judging, JudgingState.RUNNING, lambda each: Q(pk=each.pk, turn=each.turn))


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


class HeldLease:
    """Renews a lease from its own thread. `renew` returns whether the lease was still held."""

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
            except Error as error:  # The lease outlasts a short outage of the database.
                log.warning("submission=%s lease not renewed: %s", self._submission_id, error)
                connection.close()
        connection.close()


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
