"""Whether the parts of the system answer."""

import logging
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Max, Min
from django.utils import timezone

from leaderboard.revision import current_revision
from submissions import attempts, broker
from submissions.models import Heartbeat
from submissions.stores import part_store

log = logging.getLogger(__name__)


def _age(moment: datetime | None) -> float | None:
    return round((timezone.now() - moment).total_seconds(), 1) if moment else None


def heartbeat_age() -> float | None:
    return _age(Heartbeat.objects.aggregate(at=Max("at"))["at"])


def oldest_queued_age() -> float | None:
    return _age(attempts.due().aggregate(at=Min("due_at"))["at"])


def worker_is_alive() -> bool:
    age = heartbeat_age()
    return age is not None and age < settings.LEASE_SECONDS


def _answers(name: str, probe: Callable[[], object]) -> bool:
    try:
        probe()
    except Exception as error:  # the reason goes to the log, since this route is public
        log.warning("The %s does not answer: %s", name, error)
        return False
    return True


def readiness() -> dict[str, Any]:
    probes = {"database": current_revision, "broker": broker.check, "storage": part_store().check}
    parts = {name: _answers(name, probe) for name, probe in probes.items()}
    parts["worker"] = parts["database"] and worker_is_alive()
    return {
        "ready": all(parts.values()),
        **{name: "ok" if answers else "down" for name, answers in parts.items()},
        "worker_heartbeat_seconds": heartbeat_age() if parts["database"] else None,
        "oldest_queued_seconds": oldest_queued_age() if parts["database"] else None,
    }
