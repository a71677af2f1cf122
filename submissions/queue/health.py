"""Tells whether any worker is alive, and how long the queue has waited."""

from datetime import datetime

from django.db.models import Max, Min
from django.utils import timezone

from submissions.models import Heartbeat, JudgeHeartbeat
from submissions.queue import attempts


def _age(moment: datetime | None) -> float | None:
    return round((timezone.now() - moment).total_seconds(), 1) if moment else None


def heartbeat_age() -> float | None:
    return _age(Heartbeat.objects.aggregate(at=Max("at"))["at"])


def oldest_queued_age() -> float | None:
    return _age(attempts.due().aggregate(at=Min("due_at"))["at"])


def worker_is_alive() -> bool:
    return Heartbeat.count_alive() > 0


def judges_alive() -> int:
    """Count the workers that take judgings. The site is ready even without any."""
    return JudgeHeartbeat.count_alive()
