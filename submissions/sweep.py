"""The sweep does what must happen even if every message is lost and every worker dies."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from threading import Thread

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import close_old_connections, transaction
from django.db.models import Q
from django.utils import timezone

from leaderboard.models import Visibility
from submissions import mails
from submissions.editing import SYSTEM, locked
from submissions.judging.sweeping import forget_judged, requeue_judgings
from submissions.models import OPEN_STATES, Blame, Heartbeat, Part, State, Submission, Upload
from submissions.queue import attempts, broker, health
from submissions.queue.rescoring import repeat_outdated_rescorings
from submissions.uploads import budget, joining, protocol
from submissions.uploads.quotas import QUOTA_PERIOD
from submissions.uploads.stores import part_store

LONGEST_UPLOAD = timedelta(days=7)
log = logging.getLogger(__name__)


def requeue() -> None:
    attempts.fail_abandoned()
    # A worker that starts later wakes itself.
    if attempts.due().exists() and health.worker_is_alive():
        broker.wake_worker()


def expire_uploads() -> None:
    now = timezone.now()
    idle = timedelta(seconds=settings.UPLOAD_IDLE_SECONDS)
    abandoned = Q(active_at__lt=now - idle) | Q(created_at__lt=now - LONGEST_UPLOAD)
    for submission in Submission.objects.filter(abandoned, upload=Upload.UPLOADING):
        protocol.expire(submission, "The upload was abandoned, and has expired.", abandoned)


def purge_archives() -> None:
    """Mark old, unneeded archives for deletion. Keep those of removed runs and of our faults."""
    kept = Submission.objects.with_archive().with_latest()
    idle = kept.exclude(latest_state__in=OPEN_STATES)  # type: ignore[misc]
    never_accepted = Q(
        submitted_run__archive_sha256="",
        submitted_run__results=None,
        submitted_run__visibility__in=(Visibility.PUBLIC, Visibility.PRIVATE),
    )
    withdrawn = Q(submitted_run__visibility=Visibility.WITHDRAWN)
    had_its_turn = ~Q(latest_state=State.FAILED) | Q(latest_blame=Blame.LIMIT)
    unneeded = (never_accepted & had_its_turn) | withdrawn
    cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
    overdue = idle.filter(unneeded, active_at__lt=cutoff)
    for key in set(overdue.values_list("pk", flat=True)):
        with transaction.atomic():
            submission = locked(key)
            sharing = submission.of_same_upload()
            locked_rows = list(sharing.select_for_update())
            # A re-run may have been queued meanwhile, and another run may still need the file.
            if not sharing.exclude(pk__in=overdue.values("pk")).exists():
                sharing.update(purged_at=timezone.now())
                for each in locked_rows:
                    SYSTEM.did(each, "Its archive was deleted at the end of its retention.")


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
    SessionStore.clear_expired()


CHORES = (
    repeat_outdated_rescorings,
    expire_uploads,
    purge_archives,
    free_storage,
    mails.send_due,
    forget,
    forget_judged,
    budget.measure_uploads,
    joining.join_waiting,
)


def run_forever() -> None:
    """Chores have a thread of their own, so that no slow store or mail server delays a retry."""
    Thread(target=_repeat, args=CHORES, daemon=True).start()
    _repeat(requeue, requeue_judgings)


def _repeat(*jobs: Callable[[], None]) -> None:
    while True:
        for job in jobs:
            try:
                close_old_connections()
                job()
            except Exception as error:  # What is unavailable may be back by the next round.
                log.warning("The sweep could not %s: %r", job.__name__.replace("_", " "), error)
        time.sleep(settings.SWEEP_SECONDS)
