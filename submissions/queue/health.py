"""Whether the parts of the system answer."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypedDict

from django.conf import settings
from django.db.models import Max, Min
from django.utils import timezone

from leaderboard.board.lock import current_revision
from submissions.models import Heartbeat, JudgeHeartbeat
from submissions.queue import attempts, broker
from submissions.uploads import budget
from submissions.uploads.stores import part_store

log = logging.getLogger(__name__)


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


def _age(moment: datetime | None) -> float | None:
    return round((timezone.now() - moment).total_seconds(), 1) if moment else None


def heartbeat_age() -> float | None:
    return _age(Heartbeat.objects.aggregate(at=Max("at"))["at"])


def oldest_queued_age() -> float | None:
    return _age(attempts.due().aggregate(at=Min("due_at"))["at"])


def worker_is_alive() -> bool:
    age = heartbeat_age()
    return age is not None and age < settings.LEASE_SECONDS


def judges_alive() -> int:
    """How many workers take judgings. Readiness ignores them, since validation needs none."""
    lately = timezone.now() - timedelta(seconds=settings.LEASE_SECONDS)
    return JudgeHeartbeat.objects.filter(at__gt=lately).count()


def _answers(name: str, probe: Callable[[], object]) -> bool:
    try:
        probe()
    except Exception as error:  # the reason goes to the log, since this route is public
        log.warning("The %s does not answer: %s", name, error)
        return False
    return True


def readiness() -> Readiness:
    database = _answers("database", current_revision)
    messages = _answers("broker", broker.check)
    storage = _answers("storage", part_store().check)
    worker = database and worker_is_alive()
    left = budget.bytes_left() if database else None
    is_full = left is not None and budget.is_full(left)
    return Readiness(
        ready=database and messages and storage and worker and not is_full,
        database=_word(database),
        broker=_word(messages),
        storage="full" if storage and is_full else _word(storage),
        worker=_word(worker),
        worker_heartbeat_seconds=heartbeat_age() if database else None,
        oldest_queued_seconds=oldest_queued_age() if database else None,
        storage_left_bytes=None if left is None else budget.rounded(left),
    )


def _word(answers: bool) -> str:
    return "ok" if answers else "down"
