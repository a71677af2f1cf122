"""A client creates an upload, asks which parts are stored, gets signed URLs and completes it."""

import logging

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from leaderboard.models import Origin, Release, Run, Visibility
from leaderboard.refusals import Refusal
from submissions import receipt_links
from submissions.details import Details
from submissions.editing import SYSTEM, Actor
from submissions.models import OPEN_STATES, Part, Submission, Upload
from submissions.queue import attempts, health
from submissions.uploads import budget, joining, recovery
from submissions.uploads.quotas import check_quotas, quota_key
from submissions.uploads.stores import part_store

MOST_PARTS = 10_000  # S3 allows no more.
log = logging.getLogger(__name__)


def create_submission(
    release: Release, address: str, size: int, details: Details, file_name: str, run_key: str
) -> tuple[Submission, str]:
    """Open an upload, and return the submission with its receipt's secret."""
    run = Run(release=release, origin=Origin.UPLOADED)
    run.describe(details.description)
    run.field_map = details.field_map
    run.is_unfinished = details.is_unfinished
    submission = Submission(
        release=release,
        submitted_run=run,
        address=quota_key(address),
        contact=details.contact,
        replaces=details.replaces,
        file_name=file_name,
        run=run_key,
        size=size,
        part_size=max(settings.PART_BYTES, -(-size // MOST_PARTS)),
    )
    if details.owner:
        details.owner.take(submission)
    if details.is_private:
        run.visibility = Visibility.PRIVATE
        run.kept_private = True
    token = receipt_links.issue_token(submission)
    # The first check takes no lock, and saves opening an upload that would be refused.
    check_quotas(submission.address, size, run.team)
    submission.upload_handle = part_store().begin(submission)
    try:
        with transaction.atomic():
            if details.owner:
                details.owner.hold()
            check_quotas(submission.address, size, run.team)
            run.save(force_insert=True)
            submission.save(force_insert=True)
    except Refusal:
        part_store().delete(submission)
        raise
    log.info("submission=%s created for %s, %d bytes", submission.pk, release, size)
    return submission, token


def stored_parts(submission: Submission) -> list[int]:
    numbers = range(1, submission.part_count + 1)
    if submission.upload == Upload.STORED:
        return list(numbers)
    _require_uploading(submission)
    lengths = part_store().stored_parts(submission)
    if lengths is None:
        recovery.restart_lost(submission)
        return [] if submission.upload == Upload.UPLOADING else stored_parts(submission)
    return [number for number in numbers if lengths.get(number) == submission.part_length(number)]


def part_urls(submission: Submission, hashes: dict[int, str]) -> dict[int, str]:
    """Sign a URL for each part in `hashes`, whose SHA-256 is empty if the client cannot hash."""
    if not all(1 <= number <= submission.part_count for number in hashes):
        message = f"This upload's parts are numbered from 1 to {submission.part_count}."
        raise Refusal(400, "part_unknown", message)
    if submission.upload == Upload.UPLOADING:
        budget.check_budget(submission.size - submission.stored_bytes)
    with transaction.atomic():
        if not _uploading(submission).update(active_at=timezone.now()):
            submission.refresh_from_db()
            _require_uploading(submission)
        parts = [Part(submission=submission, number=n, sha256=hashes[n]) for n in hashes]
        Part.objects.bulk_create(parts, ignore_conflicts=True)
        first_given = submission.parts.filter(number__in=hashes).values_list("number", "sha256")
        if dict(first_given) != hashes:
            message = "This is not the file that the upload began with. Start a new upload."
            raise Refusal(409, "file_changed", message)
    return {number: part_store().part_url(submission, number) for number in hashes}


def complete(submission: Submission) -> None:
    """Queue the validation, and leave joining the parts to the worker. A repeat is harmless."""
    if missing := submission.part_count - len(stored_parts(submission)):
        message = f"{missing} of {submission.part_count} parts have not arrived. Send them."
        raise Refusal(409, "parts_missing", message)
    with transaction.atomic():
        is_first = _uploading(submission).update(upload=Upload.STORED, active_at=timezone.now())
        if is_first:
            attempts.queue(submission)
            log.info("submission=%s stored", submission.pk)
    submission.refresh_from_db()
    if submission.upload == Upload.EXPIRED:
        _require_uploading(submission)
    if is_first and not health.worker_is_alive():
        joining.join_briefly(submission)


def expire(submission: Submission, why: str, *conditions: Q, by: Actor = SYSTEM) -> bool:
    """End an unfinished upload, and return whether there was one. The sweep frees its bytes."""
    with transaction.atomic():
        unfinished = _uploading(submission).filter(*conditions)
        if not unfinished.update(upload=Upload.EXPIRED, purged_at=timezone.now()):
            return False
        by.did(submission, why)
    log.info("submission=%s expired: %s", submission.pk, why)
    return True


def download_url(submission: Submission) -> str:
    """Return a link to the archive that works for a few minutes."""
    if not submission.has_archive:
        raise Refusal(404, "archive_gone", "Its archive is not kept here.")
    if submission.attempts.filter(state__in=OPEN_STATES).exists() and not submission.sha256:
        message = "Its archive can be fetched once its validation has ended."
        raise Refusal(404, "archive_not_ready", message)
    if not submission.sha256:  # A failed attempt may not have joined the parts.
        part_store().join(submission)
    return part_store().download_url(submission)


def _uploading(submission: Submission) -> QuerySet[Submission]:
    return Submission.objects.filter(pk=submission.pk, upload=Upload.UPLOADING)


def _require_uploading(submission: Submission) -> None:
    if submission.upload == Upload.EXPIRED:
        message = "This upload has expired or was cancelled. Start a new one."
        raise Refusal(410, "upload_expired", message)
    if submission.upload == Upload.STORED:
        raise Refusal(409, "upload_complete", "This upload is complete, and takes no more parts.")
