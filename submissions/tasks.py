"""The worker's side of Celery: its tasks, and a heartbeat."""

import logging
from threading import Thread

from celery import shared_task, signals
from django.conf import settings
from django.db import Error, close_old_connections, connection
from django.utils import timezone

from submissions.models import Heartbeat
from submissions.queue import broker
from submissions.queue.worker import stopping, work_off_queue, worker_name

log = logging.getLogger(__name__)


@shared_task(name=broker.TASK)
def work() -> None:
    """Carries no argument, so a message delivered twice, late or elsewhere does no harm."""
    try:
        work_off_queue()
    except Error as error:
        log.warning("The database is unavailable; the sweep will wake a worker again: %s", error)
    finally:
        connection.close()


@shared_task(name=broker.CALL)
def answer_call(row: str) -> None:
    try:
        Heartbeat.objects.filter(pk=row).delete()
    finally:
        connection.close()


@signals.worker_ready.connect
def start_heartbeat(**kwargs: object) -> None:
    Thread(target=_beat, daemon=True).start()
    broker.wake_worker()


@signals.worker_shutting_down.connect
def hand_back_work(**kwargs: object) -> None:
    stopping.set()


def _beat() -> None:
    while True:
        try:
            close_old_connections()
            Heartbeat(worker=worker_name(), at=timezone.now()).save()
        except Error as error:
            log.warning("The heartbeat was not recorded: %s", error)
        if stopping.wait(settings.SWEEP_SECONDS):
            return
