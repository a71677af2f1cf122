"""Try the database, the broker, a worker and the mail server."""

import secrets
import time
from datetime import timedelta

from django.conf import settings
from django.core import mail
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from leaderboard.board_lock import board_locked
from memboard.doctor.diagnosis import Broken
from submissions.models import Attempt, Heartbeat, State
from submissions.queue import broker, health

ANSWER_SECONDS = 10


def try_database() -> str:
    name = "DATABASE_URL" if connection.vendor == "postgresql" else "MEMBOARD_DATA_DIR"
    try:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            raise Broken("Its tables are missing or out of date. Run memboard setup.")
        with board_locked():  # Taking the lock is a write.
            return f"{connection.display_name} is up to date and takes writes."
    except Error as error:
        raise Broken(f"Check {name}: {error}") from None


def try_broker() -> str:
    try:
        broker.check()
    except Exception as error:  # Each transport raises its own kinds of error.
        is_redis = settings.CELERY_BROKER_URL.startswith("redis")
        name = "REDIS_URL" if is_redis else "MEMBOARD_DATA_DIR"
        raise Broken(f"Check {name}: {error}") from None
    return "It answers."


def try_worker() -> str:
    """Ask a worker to delete a row, which shows that it shares our broker and our database."""
    if not health.worker_is_alive():
        raise Broken("None is running. Start memboard worker, with this site's settings.")
    expired = timezone.now() - timedelta(seconds=settings.LEASE_SECONDS)
    call = Heartbeat.objects.create(worker=f"call-{secrets.token_hex(8)}", at=expired)
    unanswered = Heartbeat.objects.filter(pk=call.pk)
    try:
        broker.call_worker(call.pk)
        deadline = time.monotonic() + min(ANSWER_SECONDS, settings.LEASE_SECONDS)
        while time.monotonic() < deadline:
            if not unanswered.exists():
                return "One answered a message."
            time.sleep(0.1)
    finally:
        unanswered.delete()
    busy = Attempt.objects.filter(state=State.VALIDATING).count()
    if busy >= settings.WORKER_CONCURRENCY:
        raise Broken(f"None was free to answer, with {busy} validations under way. Try again.")
    raise Broken("One is running, but got no message. Give every process the same REDIS_URL.")


def try_mail(recipient: str) -> str:
    if not settings.SENDS_MAIL:
        if recipient:
            raise Broken("There is no mail server. Set MEMBOARD_EMAIL_URL.")
        return "None is sent, since MEMBOARD_EMAIL_URL is not set."
    try:
        with mail.get_connection() as server:
            if not recipient:
                return "Its server took our connection. To send a message, give --mail-to."
            body = f"memboard doctor sent this from {settings.SITE_URL}."
            mail.send_mail("[Memboard] A test", body, None, [recipient], connection=server)
    except (OSError, ValueError) as error:
        raise Broken(f"Check MEMBOARD_EMAIL_URL and MEMBOARD_EMAIL_FROM: {error}") from None
    return f"Its server took a message for {recipient}."
