"""An attempt's life: queued, claimed under a lease, and finished by whoever still holds that lease."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from leaderboard.revision import changing_board
from submissions import broker, mails, publishing
from submissions.models import OPEN_STATES, Attempt, State, Submission
from validation.report import Report
from validation.version import validator_version

# Each state, and the one from which it is reached.
TRANSITIONS = {
    State.VALIDATING: State.QUEUED,
    State.ACCEPTED: State.VALIDATING,
    State.REJECTED: State.VALIDATING,
    State.FAILED: State.VALIDATING,
}
BACK_OFF = 4
log = logging.getLogger(__name__)


class Failure(Exception):
    """Our fault. A limit that was hit would only be hit again, so that failure waits for a maintainer."""

    def __init__(
        self, cause: str, detail: str = "", hit_limit: bool = False, peak_memory: int | None = None
    ) -> None:
        super().__init__(cause)
        self.cause, self.detail, self.hit_limit, self.peak_memory = (
            cause,
            detail,
            hit_limit,
            peak_memory,
        )


def _move(attempts: QuerySet[Attempt], state: State, **fields: Any) -> bool:
    """One conditional UPDATE, so that of two racing callers only one moves the attempt."""
    return bool(attempts.filter(state=TRANSITIONS[state]).update(state=state, **fields))


def _leased(attempt: Attempt) -> QuerySet[Attempt]:
    return Attempt.objects.filter(
        pk=attempt.pk, state=State.VALIDATING, lease_until__gt=timezone.now()
    )


def _lease_end() -> Any:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def locked(key: str) -> Submission:
    return Submission.objects.select_for_update().get(pk=key)


def due() -> QuerySet[Attempt]:
    return Attempt.objects.filter(state=State.QUEUED, due_at__lte=timezone.now()).order_by(
        "due_at", "pk"
    )


def place_in_queue(attempt: Attempt) -> int:
    return (
        1
        + due()
        .filter(Q(due_at__lt=attempt.due_at) | Q(due_at=attempt.due_at, pk__lt=attempt.pk))
        .count()
    )


def queue(submission: Submission) -> bool:
    """Adds an attempt, unless one is under way or the archive is gone. A retry that is waiting is made due."""
    with transaction.atomic():
        if not locked(submission.pk).has_archive:
            return False
        now = timezone.now()
        added = not submission.attempts.filter(state__in=OPEN_STATES).exists()
        if added:
            Attempt.objects.create(submission=submission)
        hastened = (
            submission.attempts.filter(state=State.QUEUED, due_at__gt=now).update(due_at=now)
            and not added
        )
        transaction.on_commit(broker.wake_worker)
    return added or bool(hastened)


def claim(worker: str) -> Attempt | None:
    """The attempt that has waited longest, now leased to this worker."""
    while attempt := due().select_related("submission__release").first():
        lease = {"worker": worker, "started_at": timezone.now(), "lease_until": _lease_end()}
        lease |= {
            "validator": validator_version(),
            "release_sha256": attempt.submission.release.sha256,
        }
        if _move(Attempt.objects.filter(pk=attempt.pk), State.VALIDATING, **lease):
            log.info(
                "submission=%s attempt=%s claimed by %s", attempt.submission_id, attempt.pk, worker
            )
            return attempt
    return None


def renew(attempt: Attempt, progress: float) -> bool:
    """Whether the lease was still held."""
    return bool(_leased(attempt).update(lease_until=_lease_end(), progress=progress))


def finish(attempt: Attempt, report: Report, sha256: str, peak_memory: int | None = None) -> bool:
    """Records the verdict and its effect on the board in one transaction, if the lease is still held."""
    stored = {**report.verdict(), "evidence": report.evidence}
    with changing_board():
        submission, now = locked(attempt.submission_id), timezone.now()
        fields = {"finished_at": now, "progress": 1, "report": stored, "peak_memory": peak_memory}
        if not _move(_leased(attempt), State(report.status), **fields):
            log.warning(
                "submission=%s attempt=%s lost its lease; its report is dropped",
                submission.pk,
                attempt.pk,
            )
            return False
        submission.sha256, submission.active_at = sha256, now
        publishing.apply_report(submission, report)
        mails.tell_of_verdict(submission, attempt, report)
    log.info("submission=%s attempt=%s %s", submission.pk, attempt.pk, report.status)
    return True


def fail(attempt: Attempt, failure: Failure) -> bool:
    """For the lease's holder."""
    return _fail(_leased(attempt), attempt, failure)


def fail_abandoned() -> None:
    """Fails, and so retries, every attempt whose lease has run out."""
    lapsed = Attempt.objects.filter(state=State.VALIDATING, lease_until__lte=timezone.now())
    for attempt in lapsed:
        failure = Failure(
            "The worker stopped answering in the middle of the validation.",
            f"Worker: {attempt.worker}",
        )
        _fail(lapsed.filter(pk=attempt.pk), attempt, failure)


def _fail(own: QuerySet[Attempt], attempt: Attempt, failure: Failure) -> bool:
    with transaction.atomic():
        submission, now = locked(attempt.submission_id), timezone.now()
        fields = {
            "cause": failure.cause,
            "detail": failure.detail,
            "peak_memory": failure.peak_memory,
        }
        if not _move(own, State.FAILED, finished_at=now, **fields):
            return False
        if failure.hit_limit or attempt.retry >= settings.RETRIES:
            mails.tell_of_failure(submission, attempt, failure.cause)
        else:
            delay = timedelta(seconds=settings.RETRY_SECONDS * BACK_OFF**attempt.retry)
            Attempt.objects.create(
                submission=submission, retry=attempt.retry + 1, due_at=now + delay
            )
    log.warning(
        "submission=%s attempt=%s failed: %s %s",
        submission.pk,
        attempt.pk,
        failure.cause,
        failure.detail,
    )
    return True
