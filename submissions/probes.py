"""Load balancers and monitors ask these routes whether the site is up."""

import logging
from collections.abc import Callable
from typing import TypedDict

from django.http import HttpRequest, HttpResponse, JsonResponse

from leaderboard.board_lock import current_revision
from submissions.queue import broker, health
from submissions.uploads import budget
from submissions.uploads.stores import part_store

NO_STORE = {"Cache-Control": "no-store"}
log = logging.getLogger(__name__)


def healthz(request: HttpRequest) -> HttpResponse:
    """Answer 200 if this process is serving and its database answers."""
    current_revision()
    return HttpResponse("ok\n", content_type="text/plain", headers=NO_STORE)


def readyz(request: HttpRequest) -> JsonResponse:
    parts = readiness()
    return JsonResponse(parts, status=200 if parts["ready"] else 503, headers=NO_STORE)


class Readiness(TypedDict):
    """Each part is `ok` or `down`. The storage may also be `full`."""

    ready: bool
    database: str
    broker: str
    storage: str
    worker: str
    worker_heartbeat_seconds: float | None
    oldest_queued_seconds: float | None
    storage_left_bytes: int | None


def _answers(name: str, probe: Callable[[], object]) -> bool:
    try:
        probe()
    except Exception as error:  # The reason goes only to the log, since this route is public.
        log.warning("The %s does not answer: %s", name, error)
        return False
    return True


def readiness() -> Readiness:
    database = _answers("database", current_revision)
    messages = _answers("broker", broker.check)
    storage = _answers("storage", part_store().check)
    worker = database and health.worker_is_alive()
    left = budget.bytes_left() if database else None
    is_full = left is not None and budget.is_full(left)
    return Readiness(
        ready=database and messages and storage and worker and not is_full,
        database=_word(database),
        broker=_word(messages),
        storage="full" if storage and is_full else _word(storage),
        worker=_word(worker),
        worker_heartbeat_seconds=health.heartbeat_age() if database else None,
        oldest_queued_seconds=health.oldest_queued_age() if database else None,
        storage_left_bytes=None if left is None else budget.rounded(left),
    )


def _word(answers: bool) -> str:
    return "ok" if answers else "down"
