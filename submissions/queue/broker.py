"""Messages wake the workers. The database holds the queue, so a lost message only delays work."""

import logging

from celery import current_app

TASK = "submissions.work"
CALL = "submissions.answer_call"
JUDGE_TASK = "submissions.judge"
JUDGE_QUEUE = "memboard-judge"
log = logging.getLogger(__name__)


def wake_worker() -> None:
    _send(TASK)


def wake_judge() -> None:
    _send(JUDGE_TASK, queue=JUDGE_QUEUE)


def call_worker(row: str) -> None:
    """Ask any free worker to show that it is alive by deleting this heartbeat row."""
    _send(CALL, row)


def _send(task: str, *arguments: str, queue: str | None = None) -> None:
    try:
        with current_app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            current_app.send_task(task, arguments, queue=queue, connection=connection, retry=False)
    except Exception as error:  # No transport's error may undo the caller's work.
        log.warning("Could not wake a worker, so the sweep will: %s", error)


def check() -> None:
    """Raise an error unless the broker answers."""
    with current_app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        connection.default_channel.queue_declare(current_app.conf.task_default_queue)
