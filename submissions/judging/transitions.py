"""A worker leases a judging for one turn, and then puts it back, finishes it or fails it."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from leaderboard.board_lock import changing_board
from submissions import mails
from submissions.judging import budget
from submissions.judging.eligibility import to_be_judged, wanted_judgings
from submissions.judging.provider import Outcome, Reply
from submissions.judging.registration import configured_judges
from submissions.models import Judging, JudgingState, Wait
from submissions.queue.failures import Failure
from submissions.queue.lease import judging_leases

LONGEST_WAIT = 900  # Two tries at a provider are at most this many seconds apart.
MOST_STALLS = 100  # This many waits for the provider take about a day.
log = logging.getLogger(__name__)


def due() -> QuerySet[Judging]:
    return wanted_judgings() & judging_leases.due()


def troubled() -> QuerySet[Judging]:
    """Return the unfinished judgings that the provider has stopped since its last verdict."""
    unfinished = Judging.objects.filter(state__in=(JudgingState.QUEUED, JudgingState.RUNNING))
    return unfinished.exclude(trouble="")


def leased(judging: Judging) -> QuerySet[Judging]:
    return judging_leases.held(judging)


def claim(worker: str) -> Judging | None:
    """Lease to this worker the oldest judging of the submitter who has spent least today."""
    # A worker with other settings would give its verdicts under this judge's name.
    ours = due().filter(judge__in=[judge.pk for judge in configured_judges()])
    spent = budget.spent_by_submitter(timezone.now().date())
    waiting = list(ours.values_list("submitter", "pk"))
    waiting.sort(key=lambda entry: (spent.get(entry[0], 0), entry[1]))
    for _, key in waiting:
        judging = Judging.objects.select_related("submission", "release", "judge").get(pk=key)
        if _take(judging, worker):
            log.info("%s claimed by %s", named(judging), worker)
            return judging
    return None


def _take(judging: Judging, worker: str) -> bool:
    """Begin the judging's next turn, which follows the latest validation of its run."""
    latest = to_be_judged().filter(submission=judging.submission_id, on_release=judging.release_id)
    attempt = latest.values_list("pk", flat=True).first() or F("attempt")
    turn = judging.turn + 1
    is_ours = judging_leases.take(judging, worker, turn=turn, attempt=attempt, waits_for="")
    judging.turn = turn
    return is_ours


def renew(judging: Judging) -> bool:
    return judging_leases.renew(judging)


def put_back(judging: Judging) -> None:
    """Queue the judging for another turn, as soon as its submitter's budget allows a call."""
    now = timezone.now()
    due_at = budget.next_allowance(judging.submitter, now)
    waits_for = Wait.BUDGET if due_at > now else ""
    leased(judging).update(state=JudgingState.QUEUED, due_at=due_at, waits_for=waits_for, detail="")


def wait_for_provider(judging: Judging, trouble: Reply) -> None:
    judging.refresh_from_db(fields=["stalls"])
    if judging.stalls >= MOST_STALLS:
        cause = "The site judge's provider has given no verdict for a day."
        give_up(judging, cause, trouble.detail)
        return
    is_refusal = trouble.outcome == Outcome.REFUSAL
    pause = LONGEST_WAIT if is_refusal else settings.RETRY_SECONDS * 2**judging.stalls
    seconds = max(min(pause, LONGEST_WAIT), trouble.retry_after)
    wait = Wait.REFUSAL if is_refusal else Wait.OUTAGE
    leased(judging).update(
        state=JudgingState.QUEUED,
        due_at=timezone.now() + timedelta(seconds=seconds),
        waits_for=wait,
        trouble=wait,
        stalls=judging.stalls + 1,
        detail=trouble.detail,
    )
    log.warning("%s waits %.0f s for the provider: %s", named(judging), seconds, trouble.detail)


def end_waits() -> None:
    """Make waiting judgings due, since a new worker may have a new key or a larger budget."""
    waiting = Judging.objects.filter(state=JudgingState.QUEUED).exclude(waits_for="")
    waiting.update(due_at=timezone.now(), waits_for="")


def finish(judging: Judging) -> bool:
    """Mark the judging done, in the transaction that stores its result, if the lease is held."""
    done = leased(judging).update(
        state=JudgingState.DONE, judged_at=timezone.now(), submitter="", cause="", detail=""
    )
    return bool(done)


def give_up(judging: Judging, cause: str, detail: str) -> None:
    """Fail the judging with no retry, since another try would cost as much and end the same."""
    _end(leased(judging), judging, cause, detail)


def fail(judging: Judging, failure: Failure) -> None:
    """Queue a retry of a judging that the caller holds, or fail it if no retry is left."""
    _fail(leased(judging), judging, failure)


def fail_abandoned() -> None:
    """Fail every turn whose lease has run out, and queue any retry that it has left."""
    for own, judging, failure in judging_leases.abandoned("The worker stopped answering."):
        _fail(own, judging, failure)


def _fail(own: QuerySet[Judging], judging: Judging, failure: Failure) -> None:
    judging.refresh_from_db(fields=["failures"])
    due_at = failure.retry_time(judging.failures)
    if due_at is None:
        _end(own, judging, f"The site judge could not finish. {failure.cause}", failure.detail)
        return
    is_ours = own.update(
        state=JudgingState.QUEUED,
        due_at=due_at,
        waits_for=Wait.RETRY,
        failures=judging.failures + 1,
        detail=f"{failure.cause} {failure.detail}",
    )
    if is_ours:
        log.warning("%s will be retried: %s %s", named(judging), failure.cause, failure.detail)


def _end(own: QuerySet[Judging], judging: Judging, cause: str, detail: str) -> None:
    with changing_board():  # The run's public page tells of the failure.
        if own.update(state=JudgingState.FAILED, submitter="", cause=cause, detail=detail):
            mails.tell_of_failed_judging(judging, cause)
            log.warning("%s failed: %s %s", named(judging), cause, detail)


def named(judging: Judging) -> str:
    return f"submission={judging.submission_id} judging={judging.pk}"
