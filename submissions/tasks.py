"""These are the workers' Celery tasks, and the heartbeat that shows a worker to be alive."""

import logging
from collections.abc import Callable
from threading import Thread
from typing import Any

from celery import shared_task, signals
from django.conf import settings
from django.db import Error, close_old_connections, connection
from django.utils import timezone

from submissions.judging import transitions
from submissions.judging.registration import register_judges
from submissions.judging.worker import work_off_judgings
from submissions.models import Heartbeat, JudgeHeartbeat
from submissions.queue import broker, health
from submissions.queue.lease import stopping, worker_name
from submissions.validation_worker import work_off_queue

log = logging.getLogger(__name__)


@shared_task(name=broker.TASK)
def work() -> None:
    """Validate what is due. With no argument, a message that comes twice or late is harmless."""
    _in_turn(work_off_queue, _wake_judge)


@shared_task(name=broker.JUDGE_TASK)
def judge() -> None:
    """Judge what is due. This task has a queue of its own."""
    _in_turn(work_off_judgings)


def _in_turn(*jobs: Callable[[], None]) -> None:
    try:
        for job in jobs:
            job()
    except Error as error:
        log.warning("The database is unavailable; the sweep will wake a worker again: %s", error)
    finally:
        connection.close()


def _wake_judge() -> None:
    if settings.JUDGE and health.judges_alive():
        broker.wake_judge()


@shared_task(name=broker.CALL)
def answer_call(row: str) -> None:
    try:
        Heartbeat.objects.filter(pk=row).delete()
    finally:
        connection.close()


@signals.worker_ready.connect
def start_heartbeat(**kwargs: Any) -> None:
    consumer = kwargs.get("sender")
    if consumer and broker.JUDGE_QUEUE in consumer.app.amqp.queues.consume_from:
        Thread(target=_start_judging, daemon=True).start()
    else:
        Thread(target=_beat, args=[Heartbeat], daemon=True).start()
        broker.wake_worker()


@signals.worker_shutting_down.connect
def hand_back_work(**kwargs: object) -> None:
    stopping.set()


def _start_judging() -> None:
    """Register the judges first, since the settings may have changed since `memboard setup`."""
    while not stopping.is_set():
        try:
            close_old_connections()
            register_judges()
            transitions.end_waits()
        except Error as error:
            log.warning("The judge waits for the database: %s", error)
            stopping.wait(settings.SWEEP_SECONDS)
        else:
            broker.wake_judge()
            _beat(JudgeHeartbeat)


def _beat(table: type[Heartbeat | JudgeHeartbeat]) -> None:
    while True:
        try:
            close_old_connections()
            table(worker=worker_name(), at=timezone.now()).save()
        except Error as error:
            log.warning("The heartbeat was not recorded: %s", error)
        if stopping.wait(settings.SWEEP_SECONDS):
            return
