"""Joins the parts of a finished upload that no worker has reached yet.

Some S3 stores drop an upload that is still multipart after a day, finished or not.
"""

import logging
from datetime import timedelta
from threading import Thread

from django.conf import settings
from django.utils import timezone

from submissions.models import State, Submission
from submissions.uploads.stores import StoreError, part_store

PATIENCE_SECONDS = 2
log = logging.getLogger(__name__)


def join_briefly(submission: Submission) -> None:
    """Start joining and wait only a moment, so that the request is answered in good time."""
    if settings.S3:
        joining = Thread(target=_join, args=[submission], daemon=True)
        joining.start()
        joining.join(PATIENCE_SECONDS)


def join_waiting() -> None:
    if not settings.S3:
        return
    long_ago = timezone.now() - timedelta(seconds=settings.LEASE_SECONDS)
    unread = Submission.objects.with_archive().filter(sha256="", is_joined=False)
    for submission in unread.filter(attempts__state=State.QUEUED, active_at__lt=long_ago):
        if _join(submission):
            same = unread.filter(pk=submission.pk, upload_handle=submission.upload_handle)
            same.update(is_joined=True)


def _join(submission: Submission) -> bool:
    try:
        part_store().join(submission)
    except StoreError as error:
        log.warning("submission=%s not joined yet: %s", submission.pk, error)
        return False
    return True
