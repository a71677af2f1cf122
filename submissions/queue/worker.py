"""From a claimed attempt to its verdict."""

import hashlib
import logging
import os
import socket
import traceback
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from django.db import Error, connection

from submissions.models import Attempt, Submission
from submissions.queue import attempts, broker
from submissions.queue.attempts import Failure
from submissions.queue.child_process import run_validator
from submissions.queue.jobs import job_for, name_matching_release
from submissions.queue.lease import Lease
from submissions.uploads.stores import StoreError, part_store
from validation.limits import MIB
from validation.report import Report
from validation.text import printable

stopping = Event()
log = logging.getLogger(__name__)


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def work_off_queue() -> None:
    while not stopping.is_set() and (attempt := attempts.claim(worker_name())):
        if attempts.due().exists():
            broker.wake_worker()
        carry_out(attempt)


def carry_out(attempt: Attempt) -> None:
    """If even a failure cannot be recorded, the lease runs out and the sweep retries."""
    with Lease(attempt) as lease:
        try:
            report, sha256, peak_memory = _validate(attempt.submission, lease)
            attempts.finish(attempt, report, sha256, peak_memory)
        except Exception as error:
            attempts.fail(attempt, _as_failure(error))


def _as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, StoreError):
        return Failure("The archive could not be read from storage.", printable(str(error), 2000))
    if isinstance(error, Error):
        connection.close()
        return Failure("The database did not take the verdict.", printable(str(error), 2000))
    return Failure("The worker met an error of its own.", printable(traceback.format_exc(), 8000))


def _validate(submission: Submission, lease: Lease) -> tuple[Report, str, int]:
    """The report, the archive's SHA-256 and the validator's peak memory."""
    job = job_for(submission, submission.release)

    def should_stop() -> bool:
        return lease.is_lost or stopping.is_set()

    store = part_store()
    store.join(submission)
    with store.open(submission) as file, ThreadPoolExecutor(1) as pool:
        hashing = pool.submit(_measure, file.fileno())
        report, peak_memory = run_validator(file, job, lease.advance, should_stop)
        name_matching_release(
            report,
            submission,
            lambda other: run_validator(file, other, lease.advance, should_stop)[0],
        )
        sha256, length = hashing.result()
    if length != submission.size or submission.sha256 not in ("", sha256):
        raise Failure(
            "The stored archive is not the one that was uploaded.",
            f"It has {length} bytes, hash {sha256}.",
        )
    return report, sha256, peak_memory


def _measure(descriptor: int) -> tuple[str, int]:
    """SHA-256 and length. Reads by offset, since the validator is using the same descriptor."""
    digest = hashlib.sha256()
    length = 0
    while block := os.pread(descriptor, MIB, length):
        digest.update(block)
        length += len(block)
    return digest.hexdigest(), length
