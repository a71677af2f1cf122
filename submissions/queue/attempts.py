"""An attempt is queued, claimed under a lease, and finished by the worker that holds the lease."""

import logging

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from leaderboard.board_lock import board_locked
from leaderboard.models import Release
from submissions import mails
from submissions.editing import SYSTEM, locked
from submissions.models import OPEN_STATES, Attempt, Blame, Part, State, Submission
from submissions.queue import all_runs, broker, fairness
from submissions.queue.failures import Failure
from submissions.queue.lease import attempt_leases
from submissions.queue.locks import CLAIM_LOCK, lock_until_commit
from submissions.queue.verdicts import apply_report, apply_rescoring
from validation.report import Report
from validation.version import validator_version

# This maps each state to the one from which it is reached.
TRANSITIONS = {
    State.VALIDATING: State.QUEUED,
    State.ACCEPTED: State.VALIDATING,
    State.REJECTED: State.VALIDATING,
    State.FAILED: State.VALIDATING,
}
log = logging.getLogger(__name__)


def _move(attempts: QuerySet[Attempt], state: State, **fields: object) -> bool:
    """Change the state in one conditional UPDATE, so that only one of two racing callers wins."""
    return bool(attempts.filter(state=TRANSITIONS[state]).update(state=state, **fields))


def due() -> QuerySet[Attempt]:
    return attempt_leases.due().order_by("due_at", "pk")


def queue_position(attempt: Attempt) -> int:
    ahead = Q(due_at__lt=attempt.due_at) | Q(due_at=attempt.due_at, pk__lt=attempt.pk)
    address = attempt.submission.address
    own_ahead = due().filter(ahead, submission__address=address).count()
    return fairness.position(address, own_ahead, due())


def queue(submission: Submission, corrected_release: Release | None = None) -> bool:
    """Add an attempt or make a waiting retry due now, and return whether either was done."""
    with transaction.atomic():
        if not locked(submission.pk).has_archive:
            return False
        transaction.on_commit(broker.wake_worker)
        if not submission.attempts.filter(state__in=OPEN_STATES).exists():
            Attempt.objects.create(submission=submission, corrected_release=corrected_release)
            return True
        now = timezone.now()
        waiting_retry = submission.attempts.filter(
            state=State.QUEUED, due_at__gt=now, corrected_release=corrected_release
        )
        return bool(waiting_retry.update(due_at=now))


def claim(worker: str) -> Attempt | None:
    """Lease to this worker the oldest attempt of the submitter whose turn it is."""
    if not due().exists():
        return None
    with transaction.atomic():
        lock_until_commit(CLAIM_LOCK)  # Two claims at once could both take the last free slot.
        attempt = _next_for(worker)
        if attempt is None:
            return None
        release = attempt.release
        is_ours = attempt_leases.take(
            attempt,
            worker,
            started_at=timezone.now(),
            validator=validator_version(release.spec),
            release_sha256=release.sha256,
        )
    if not is_ours:
        return None
    log.info("%s claimed by %s", _named(attempt), worker)
    return attempt


def _next_for(worker: str) -> Attempt | None:
    claimable = due().exclude(_behind_an_earlier_copy()).select_related("submission__release")
    passed_over = fairness.at_their_share(worker)
    for turn in fairness.turns(due().exclude(submission__address__in=passed_over)):
        if attempt := claimable.filter(submission__address=turn.address).first():
            return attempt
    return None


def _behind_an_earlier_copy() -> Exists:
    """Match attempts that wait for an earlier upload of the same file, which gets the row."""
    first_part = Part.objects.filter(submission=OuterRef(OuterRef("submission")), number=1)
    earlier_copies = Attempt.objects.filter(
        Q(state=State.QUEUED) | Q(submission__attempts__state=State.FAILED),
        state__in=OPEN_STATES,
        submission__created_at__lt=OuterRef("submission__created_at"),
        submission__release__benchmark=OuterRef("submission__release__benchmark"),
        submission__size=OuterRef("submission__size"),
        submission__submitted_run__kept_private=False,
        submission__parts__number=1,
        submission__parts__sha256__in=first_part.values("sha256"),
    )
    return Exists(earlier_copies)


def renew(attempt: Attempt, progress: float) -> bool:
    return attempt_leases.renew(attempt, progress=progress)


def finish(attempt: Attempt, report: Report, sha256: str, peak_memory: int | None = None) -> bool:
    """Store the verdict and its effect on the board, and return whether the lease was held."""
    with board_locked():
        submission = locked(attempt.submission_id)
        now = timezone.now()
        stored = {**report.verdict(), "evidence": report.evidence}
        if attempt.corrected_release:
            stored["followed_from"] = submission.release.sha256
        is_ours = _move(
            attempt_leases.held(attempt),
            State(report.status),
            finished_at=now,
            progress=1,
            report=stored,
            peak_memory=peak_memory,
        )
        if not is_ours:
            log.warning("%s lost its lease; its report is dropped", _named(attempt))
            return False
        if attempt.corrected_release:
            apply_rescoring(submission, attempt.corrected_release, report)
        else:
            submission.sha256 = sha256
            submission.active_at = now
            apply_report(submission, report)
            if submission.all_runs and (keys := all_runs.runs_to_split(submission, report.choices)):
                for each in all_runs.split(submission, keys):
                    queue(each)
            elif not submission.file_of_id or report.problems:  # One upload's success is told once.
                mails.tell_of_verdict(submission, attempt, report)
    log.info("%s %s", _named(attempt), report.status)
    return True


def fail(attempt: Attempt, failure: Failure) -> bool:
    """Fail an attempt, and return whether the caller still held its lease."""
    return _fail(attempt_leases.held(attempt), attempt, failure)


def fail_abandoned() -> None:
    """Fail every attempt whose lease has run out, and queue any retry that it has left."""
    cause = "The worker stopped answering in the middle of the validation."
    for own, attempt, failure in attempt_leases.abandoned(cause):
        _fail(own, attempt, failure)


def _fail(own: QuerySet[Attempt], attempt: Attempt, failure: Failure) -> bool:
    with transaction.atomic():
        submission = locked(attempt.submission_id)
        is_ours = _move(
            own,
            State.FAILED,
            finished_at=timezone.now(),
            blame=failure.blame,
            cause=failure.cause,
            detail=failure.detail,
            peak_memory=failure.peak_memory,
        )
        if not is_ours:
            return False
        if due_at := failure.retry_time(attempt.retry):
            submission.attempts.create(
                retry=attempt.retry + 1, due_at=due_at, corrected_release=attempt.corrected_release
            )
        elif attempt.corrected_release:
            what = f"Our side failed to score it on {attempt.corrected_release}. {failure.cause}"
            SYSTEM.did(submission, what)
            mails.tell_of_failure(submission, attempt, what)
        elif failure.blame != Blame.TRANSFER:
            mails.tell_of_failure(submission, attempt, failure.cause)
    log.warning("%s failed: %s %s", _named(attempt), failure.cause, failure.detail)
    return True


def _named(attempt: Attempt) -> str:
    return f"submission={attempt.submission_id} attempt={attempt.pk}"
