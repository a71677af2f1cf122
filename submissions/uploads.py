"""The upload protocol: create, ask which parts are stored, get signed URLs, complete."""

import logging
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from leaderboard.models import Release
from submissions import admission, attempts, receipts
from submissions.models import OPEN_STATES, Event, Part, Submission, Upload
from submissions.refusals import Refusal
from submissions.stores import part_store

MOST_PARTS = 10_000  # S3's limit
log = logging.getLogger(__name__)


def create(release: Release, address: str, size: int, **fields: Any) -> tuple[Submission, str]:
    """Gives the submission and its receipt's secret."""
    part_size = max(settings.PART_BYTES, -(-size // MOST_PARTS))
    submission = Submission(
        release=release,
        address=admission.quota_key(address),
        size=size,
        part_size=part_size,
        **fields,
    )
    token = receipts.issue_token(submission)
    admission.check_allowance(
        submission.address, size
    )  # first without the lock, so that a refusal opens no upload
    submission.upload_handle = part_store().begin(submission)
    try:
        with transaction.atomic():
            admission.check_allowance(submission.address, size)
            submission.save(force_insert=True)
    except Refusal:
        part_store().delete(submission)
        raise
    log.info("submission=%s created for %s, %d bytes", submission.pk, release, size)
    return submission, token


def stored_parts(submission: Submission) -> list[int]:
    if submission.upload == Upload.STORED:
        return list(range(1, submission.part_count + 1))
    _require_uploading(submission)
    lengths = part_store().stored_parts(submission)
    if lengths is None:
        if expire(submission, "The store no longer had the upload."):
            Submission.objects.filter(pk=submission.pk).update(
                address=""
            )  # our failure costs no quota
        submission.refresh_from_db()
        return stored_parts(submission)
    return [
        n
        for n in range(1, submission.part_count + 1)
        if lengths.get(n) == submission.part_length(n)
    ]


def part_urls(submission: Submission, hashes: dict[int, str]) -> dict[int, str]:
    """Signed URLs for parts, each given with the SHA-256 of its bytes, or with nothing if the client cannot hash."""
    if not all(1 <= number <= submission.part_count for number in hashes):
        raise Refusal(
            400,
            "part_unknown",
            f"This upload's parts are numbered from 1 to {submission.part_count}.",
        )
    with transaction.atomic():
        if not _uploading(submission).update(active_at=timezone.now()):
            submission.refresh_from_db()
            _require_uploading(submission)
        parts = [
            Part(submission=submission, number=number, sha256=sha256)
            for number, sha256 in hashes.items()
        ]
        Part.objects.bulk_create(parts, ignore_conflicts=True)
        if (
            dict(submission.parts.filter(number__in=hashes).values_list("number", "sha256"))
            != hashes
        ):
            raise Refusal(
                409,
                "file_changed",
                "This is not the file that the upload began with. Start a new upload.",
            )
    return {number: part_store().part_url(submission, number) for number in hashes}


def complete(submission: Submission) -> None:
    """Queues the validation. It may be repeated. Joining the parts is left to the worker."""
    missing = submission.part_count - len(stored_parts(submission))
    if missing:
        raise Refusal(
            409,
            "parts_missing",
            f"{missing} of {submission.part_count} parts have not arrived. Send them.",
        )
    with transaction.atomic():
        if _uploading(submission).update(upload=Upload.STORED, active_at=timezone.now()):
            attempts.queue(submission)
            log.info("submission=%s stored", submission.pk)
    submission.refresh_from_db()
    if submission.upload == Upload.EXPIRED:
        _require_uploading(submission)


def expire(submission: Submission, why: str, *conditions: Q) -> bool:
    """Ends an unfinished upload; the sweep frees its storage. Gives whether there was one to end."""
    with transaction.atomic():
        ended = (
            _uploading(submission)
            .filter(*conditions)
            .update(upload=Upload.EXPIRED, purged_at=timezone.now())
        )
        if ended:
            Event.objects.create(submission=submission, text=why)
            log.info("submission=%s expired: %s", submission.pk, why)
    return bool(ended)


def download_url(submission: Submission) -> str:
    """A link to the archive that works for a few minutes."""
    if not submission.has_archive:
        raise Refusal(404, "archive_gone", "Its archive is not kept here.")
    if submission.attempts.filter(state__in=OPEN_STATES).exists() and not submission.sha256:
        raise Refusal(
            404, "archive_not_ready", "Its archive can be fetched once its validation has ended."
        )
    part_store().join(submission)  # a failed attempt may not have come so far
    return part_store().download_url(submission)


def _uploading(submission: Submission) -> QuerySet[Submission]:
    return Submission.objects.filter(pk=submission.pk, upload=Upload.UPLOADING)


def _require_uploading(submission: Submission) -> None:
    if submission.upload == Upload.EXPIRED:
        raise Refusal(
            410, "upload_expired", "This upload has expired or was cancelled. Start a new one."
        )
    if submission.upload == Upload.STORED:
        raise Refusal(409, "upload_complete", "This upload is complete, and takes no more parts.")
