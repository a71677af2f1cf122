"""The validation worker takes a claimed attempt to its verdict."""

from concurrent.futures import ThreadPoolExecutor

from django.conf import settings

from submissions.models import Attempt, Submission
from submissions.queue import attempts, broker
from submissions.queue.child_process import run_validator
from submissions.queue.digests import Digest
from submissions.queue.failures import Failure
from submissions.queue.jobs import job_for, name_matching_release
from submissions.queue.lease import HeldLease, stopping, worker_name
from submissions.uploads.recovery import LOST, PartsNeeded, ask_for_parts
from submissions.uploads.stores import UploadLost, part_store
from submissions.worker_errors import as_failure
from validation.report import Report
from validation.text import counted, printable

RETRIES_IF_LOST = 2  # A store that is starting up may not show an upload yet.


class Lease(HeldLease):
    """An attempt's lease, each renewal of which also stores the validator's progress."""

    def __init__(self, attempt: Attempt) -> None:
        self._progress = 0.0
        super().__init__(
            attempt.submission_id,
            lambda: attempts.renew(attempt, self._progress),
            settings.RENEW_SECONDS,
        )

    def advance(self, progress: float) -> None:
        self._progress = progress


def work_off_queue() -> None:
    while not stopping.is_set() and (attempt := attempts.claim(worker_name())):
        if attempts.due().exists():
            broker.wake_worker()
        carry_out(attempt)


def carry_out(attempt: Attempt) -> None:
    """Validate the attempt. If even its failure cannot be stored, the sweep retries it."""
    with Lease(attempt) as lease:
        try:
            _settle(attempt, lease)
        except Exception as error:
            attempts.fail(attempt, as_failure(error, printable))


def _settle(attempt: Attempt, lease: Lease) -> None:
    try:
        _join(attempt)
        report, sha256, peak_memory = _validate(attempt, lease)
    except PartsNeeded as needed:
        ask_for_parts(attempt, needed)
    else:
        attempts.finish(attempt, report, sha256, peak_memory)


def _join(attempt: Attempt) -> None:
    submission = attempt.submission
    if submission.sha256:  # The archive has been read before, so it is joined.
        return
    try:
        part_store().join(submission)
    except UploadLost:
        if attempt.retry < min(RETRIES_IF_LOST, settings.RETRIES):
            raise
        raise PartsNeeded(LOST, range(1, submission.part_count + 1)) from None


def _validate(attempt: Attempt, lease: Lease) -> tuple[Report, str, int]:
    """Return the report, the archive's SHA-256 and the validator's peak memory."""
    submission = attempt.submission
    job = job_for(submission, attempt.release)
    declared = {} if submission.sha256 else dict(submission.parts.values_list("number", "sha256"))
    digest = Digest(submission.part_size, declared)

    def should_stop() -> bool:
        return lease.is_lost or stopping.is_set() or bool(digest.damaged)

    with part_store().open(submission) as file, ThreadPoolExecutor(1) as pool:
        hashing = pool.submit(digest.read, file.fileno())
        try:
            report, peak_memory = run_validator(file, job, lease.advance, should_stop)
            name_matching_release(
                report,
                submission,
                lambda other: run_validator(file, other, lease.advance, should_stop)[0],
            )
        finally:  # A verdict on damaged bytes says nothing about the run.
            hashing.result()
            _require_intact(submission, digest)
    return report, digest.sha256, peak_memory


def _require_intact(submission: Submission, digest: Digest) -> None:
    if digest.length != submission.size or submission.sha256 not in ("", digest.sha256):
        raise Failure(
            "The stored archive is not the one that was uploaded.",
            f"It has {digest.length} bytes, hash {digest.sha256}.",
        )
    if digest.damaged:
        cause = f"{counted(len(digest.damaged), 'part')} of the file arrived damaged."
        raise PartsNeeded(cause, digest.damaged)
