"""From a claimed attempt to its verdict."""

import hashlib
import logging
import os
import socket
import traceback
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from django.db import Error, connection

from leaderboard.releases import index_of
from submissions import attempts, broker
from submissions.attempts import Failure
from submissions.models import Attempt, Submission
from submissions.stores import StoreError, part_store
from submissions.worker.lease import Lease
from submissions.worker.sandbox import run_validator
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
    """If even the failure cannot be recorded, the lease runs out and the sweep retries the attempt."""
    with Lease(attempt) as lease:
        try:
            attempts.finish(attempt, *_validate(attempt.submission, lease))
            return
        except Failure as error:
            failure = error
        except StoreError as error:
            failure = Failure(
                "The archive could not be read from storage.", printable(str(error), 2000)
            )
        except Error as error:
            failure = Failure("The database did not take the verdict.", printable(str(error), 2000))
            connection.close()
        except Exception:
            failure = Failure(
                "The worker met an error of its own.", printable(traceback.format_exc(), 8000)
            )
        attempts.fail(attempt, failure)


def _validate(submission: Submission, lease: Lease) -> tuple[Report, str, int]:
    release, store = submission.release, part_store()
    job = {"benchmark": release.benchmark, "index": index_of(release), "name": submission.file_name}
    job["run"] = submission.run
    store.join(submission)
    with store.open(submission) as file, ThreadPoolExecutor(1) as pool:
        hashing = pool.submit(_measure, file.fileno())
        report, peak = run_validator(
            file, job, lease.advance, lambda: lease.is_lost or stopping.is_set()
        )
        sha256, length = hashing.result()
    if length != submission.size or submission.sha256 not in ("", sha256):
        raise Failure(
            "The stored archive is not the one that was uploaded.",
            f"It has {length} bytes, hash {sha256}.",
        )
    return report, sha256, peak


def _measure(descriptor: int) -> tuple[str, int]:
    """SHA-256 and length. Reads by offset, since the validator is using the same descriptor."""
    digest, length = hashlib.sha256(), 0
    while block := os.pread(descriptor, MIB, length):
        digest.update(block)
        length += len(block)
    return digest.hexdigest(), length
