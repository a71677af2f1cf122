"""What must happen even if every message is lost and every worker dies."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from threading import Thread

from django.conf import settings
from django.db import close_old_connections, transaction
from django.db.models import Q
from django.utils import timezone

from leaderboard.models import Visibility
from submissions import attempts, broker, health, mails, uploads
from submissions.admission import QUOTA_PERIOD
from submissions.models import OPEN_STATES, Event, Heartbeat, Part, State, Submission, Upload
from submissions.stores import part_store

LONGEST_UPLOAD = timedelta(days=7)
log = logging.getLogger(__name__)


def requeue() -> None:
    attempts.fail_abandoned()
    if (
        attempts.due().exists() and health.worker_is_alive()
    ):  # a worker that starts later wakes itself
        broker.wake_worker()


def expire_uploads() -> None:
    now, idle = timezone.now(), timedelta(seconds=settings.UPLOAD_IDLE_SECONDS)
    abandoned = Q(active_at__lt=now - idle) | Q(created_at__lt=now - LONGEST_UPLOAD)
    for submission in Submission.objects.filter(abandoned, upload=Upload.UPLOADING):
        uploads.expire(submission, "The upload was abandoned, and has expired.", abandoned)


def purge_archives() -> None:
    """Ends the keeping of archives that back no row. One that failed, or was removed, waits for a maintainer."""
    kept = Submission.objects.with_archive().with_latest().exclude(latest_state__in=OPEN_STATES)  # type: ignore[misc]
    rowless = Q(result=None, visibility=Visibility.PUBLIC) & ~Q(latest_state=State.FAILED)
    cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
    overdue = kept.filter(rowless | Q(visibility=Visibility.WITHDRAWN), active_at__lt=cutoff)
    for key in overdue.values_list("pk", flat=True):
        with transaction.atomic():
            submission = attempts.locked(key)
            if overdue.filter(pk=key).exists():  # unless a re-run came first
                Submission.objects.filter(pk=key).update(purged_at=timezone.now())
                Event.objects.create(
                    submission=submission,
                    text="Its archive was deleted at the end of its retention.",
                )


def free_storage() -> None:
    for submission in Submission.objects.filter(is_freed=False).exclude(purged_at=None):
        part_store().delete(submission)
        Part.objects.filter(submission=submission).delete()
        Submission.objects.filter(pk=submission.pk).update(is_freed=True)
        log.info("submission=%s storage freed", submission.pk)


def forget() -> None:
    old = timezone.now() - QUOTA_PERIOD
    Submission.objects.filter(created_at__lt=old).exclude(address="").update(address="")
    Heartbeat.objects.filter(at__lt=old).delete()


CHORES = (expire_uploads, purge_archives, free_storage, mails.send_due, forget)


def run_forever() -> None:
    """Chores have a thread of their own, so that a slow store or mail server never delays a retry."""
    Thread(target=_repeat, args=CHORES, daemon=True).start()
    _repeat(requeue)


def _repeat(*jobs: Callable[[], None]) -> None:
    while True:
        for job in jobs:
            try:
                close_old_connections()
                job()
            except Exception as error:  # whatever is away now may be back for the next round
                log.warning("The sweep could not %s: %r", job.__name__.replace("_", " "), error)
        time.sleep(settings.SWEEP_SECONDS)
