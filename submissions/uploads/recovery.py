"""An upload opens again, under the same receipt, when parts of it are lost or damaged."""

import logging
from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from submissions import mails
from submissions.editing import SYSTEM
from submissions.models import Attempt, Blame, Submission, Upload
from submissions.queue import attempts
from submissions.queue.failures import Failure
from submissions.uploads.stores import part_store

MOST_REOPENINGS = 3  # Each costs a worker's reading of the whole archive.
LOST = "The store no longer had the upload."
log = logging.getLogger(__name__)


class PartsNeeded(Failure):
    """No retry of ours would help: the client must send these parts again."""

    def __init__(self, cause: str, numbers: Collection[int]) -> None:
        super().__init__(cause)
        self.blame = Blame.TRANSFER
        self.numbers = set(numbers)


def restart_lost(submission: Submission) -> None:
    """Restart an upload that the store has lost, unless another request got there first."""
    handle = part_store().begin(submission)
    with transaction.atomic():
        is_ours = _reopen(submission, Upload.UPLOADING, handle, LOST)
    if not is_ours:
        part_store().abort(submission, handle)
    submission.refresh_from_db()


def ask_for_parts(attempt: Attempt, needed: PartsNeeded) -> None:
    """Fail the attempt, and open the upload again with its good parts in place."""
    submission = attempt.submission
    if submission.attempts.filter(blame=Blame.TRANSFER).count() >= MOST_REOPENINGS:
        _give_up(attempt, needed)
        return
    kept = [n for n in range(1, submission.part_count + 1) if n not in needed.numbers]
    handle = part_store().reopen(submission, kept)
    with transaction.atomic():
        if is_ours := attempts.fail(attempt, needed):
            _reopen(submission, Upload.STORED, handle, needed.cause)
            mails.tell_of_bad_transfer(submission, attempt, needed.cause)
    if not is_ours:
        part_store().abort(submission, handle)


def _reopen(submission: Submission, state: Upload, handle: str, why: str) -> bool:
    unchanged = Submission.objects.filter(
        pk=submission.pk, upload=state, upload_handle=submission.upload_handle
    )
    fields = {"upload_handle": handle, "is_joined": False, "measured_at": None}
    if state == Upload.STORED:
        fields["active_at"] = timezone.now()
    if not unchanged.update(upload=Upload.UPLOADING, **fields):
        return False
    SYSTEM.did(submission, f"{why} What is missing must be sent again.")
    log.warning("submission=%s reopened: %s", submission.pk, why)
    return True


def _give_up(attempt: Attempt, needed: PartsNeeded) -> None:
    submission = attempt.submission
    with transaction.atomic():
        if attempts.fail(attempt, needed):
            own = Submission.objects.filter(pk=submission.pk)
            own.update(upload=Upload.EXPIRED, purged_at=timezone.now())
            SYSTEM.did(submission, f"{needed.cause} It failed too often, so the upload has ended.")
            mails.tell_of_bad_transfer(submission, attempt, needed.cause)
