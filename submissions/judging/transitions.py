"""A judging's life: claimed under a lease for one turn, then put back, done or failed."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from leaderboard.board_lock import changing_board
from submissions import mails
from submissions.judging import budget
from submissions.judging.eligibility import to_be_judged, wanted_judgings
from submissions.judging.provider import Outcome, Reply
from submissions.judging.registration import configured_judges
from submissions.models import Judging, JudgingState, Wait
from submissions.queue.failures import Failure
from submissions.queue.lease import Leases

LONGEST_WAIT = 900  # in seconds, between two tries at a provider
MOST_STALLS = 100  # which take about a day
_leases = Leases(Judging, JudgingState.RUNNING, lambda judging: Q(pk=judging.pk, turn=judging.turn))
log = logging.getLogger(__name__)


def due() -> QuerySet[Judging]:
    return wanted_judgings() & _leases.due()


def troubled() -> QuerySet[Judging]:
    """Return the unfinished judgings that the provider has stopped since its last verdict."""
    unfinished = Judging.objects.filter(state__in=(JudgingState.QUEUED, JudgingState.RUNNING))
    return unfinished.exclude(trouble="")


def leased(judging: Judging) -> QuerySet[Judging]:
    return _leases.held(judging)


def claim(worker: str) -> Judging | None:
    """The oldest judging of the submitter who has spent least today, now leased to this worker."""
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
    is_ours = _leases.take(judging, worker, turn=judging.turn + 1, attempt=attempt, waits_for="")
    judging.turn += 1
    return is_ours


def renew(judging: Judging) -> bool:
    return _leases.renew(judging)


def put_back(judging: Judging) -> None:
    """For another turn, as soon as its submitter's share of the budget allows a call."""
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
    """For a worker that starts, since its settings may hold a new key or a larger budget."""
    waiting = Judging.objects.filter(state=JudgingState.QUEUED).exclude(waits_for="")
    waiting.update(due_at=timezone.now(), waits_for="")


def finish(judging: Judging) -> bool:
    """Whether the lease was still held. The caller records the result in the same transaction."""
    done = leased(judging).update(
        state=JudgingState.DONE, judged_at=timezone.now(), submitter="", cause="", detail=""
    )
    return bool(done)


def give_up(judging: Judging, cause: str, detail: str) -> None:
    """Where another try would cost as much and end the same way. It waits for a maintainer."""
    _end(leased(judging), judging, cause, detail)


def fail(judging: Judging, failure: Failure) -> None:
    """For the lease's holder. It is retried as a failed attempt is."""
    _fail(leased(judging), judging, failure)


def fail_abandoned() -> None:
    """Fails, and so retries, every turn whose lease has run out."""
    for own, judging, failure in _leases.abandoned("The worker stopped answering."):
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
