"""The judge has a daily budget of calls and of tokens, which is counted in the database.

Days are in UTC. A submitter may go on while they have used less of each than is left, so there is
always as much for those who come later. In the day's last hour, what is left goes to whoever waits.
"""

from datetime import date, datetime, timedelta
from typing import Literal

from django.conf import settings
from django.db.models import F, Q, Sum
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from submissions.judging.asking import Batch
from submissions.models import JudgeUsage, Submission
from submissions.queue.locks import JUDGE_BUDGET_LOCK, lock_until_commit

OPERATOR = "operator"  # The operator spends the calls of `memboard judge test`, and has no share.
LAST_HOUR = 23


def submitter_of(submission: Submission) -> str:
    """Return a keyed hash of the uploader's address, or of the team once that is erased."""
    who = submission.address or f"team {submission.submitted_run.team_id}"
    return salted_hmac("judge budget", who, algorithm="sha256").hexdigest()[:32]


def spent_by_submitter(day: date) -> dict[str, int]:
    rows = JudgeUsage.objects.filter(day=day).values_list("submitter")
    return dict(rows.annotate(Sum("calls")))


def allowance(submitter: str, now: datetime) -> int:
    """Return how many calls the submitter may make, which is none once their tokens are spent."""
    return _share("calls", submitter, now) if _share("tokens", submitter, now) else 0


def _share(unit: Literal["calls", "tokens"], submitter: str, now: datetime) -> int:
    spent = JudgeUsage.objects.filter(day=now.date()).aggregate(
        by_all=Sum(unit, default=0), own=Sum(unit, filter=Q(submitter=submitter), default=0)
    )
    left = settings.JUDGE[f"daily_{unit}"] - spent["by_all"]
    if now.hour == LAST_HOUR or submitter == OPERATOR:
        return max(0, left)
    return max(0, (left - spent["own"] + 1) // 2)  # Each one that is spent narrows that gap by two.


def next_allowance(submitter: str, now: datetime) -> datetime:
    """Return the time from which the submitter may make a call."""
    last_hour = now.replace(hour=LAST_HOUR, minute=0, second=0, microsecond=0)
    for moment in (now, max(now, last_hour)):
        if allowance(submitter, moment):
            return moment
    return last_hour + timedelta(hours=1)


def spend(submitter: str, batch: Batch, wanted: int, now: datetime) -> int:
    """Count and return how many of the wanted calls may be made. Call this in a transaction.

    Calls that the provider turned away unbilled are given back, so an outage spends nothing.
    """
    lock_until_commit(JUDGE_BUDGET_LOCK)
    granted = _affordable(submitter, batch, wanted, now) if wanted else 0
    tokens = batch.tokens_owed + sum(batch.wanted_tokens[:granted])
    own = JudgeUsage.objects.filter(day=now.date(), submitter=submitter)
    changes = counting(batch, granted) | {"tokens": Greatest(F("tokens") + tokens, 0)}
    if not own.update(**changes):
        JudgeUsage.objects.create(day=now.date(), submitter=submitter)
        own.update(**changes)
    return granted


def _affordable(submitter: str, batch: Batch, wanted: int, now: datetime) -> int:
    """A call may start while any token is left, so that a large prompt does not wait for ever."""
    calls = min(wanted, _share("calls", submitter, now))
    tokens_left = _share("tokens", submitter, now) - batch.tokens_owed
    for position, tokens in enumerate(batch.wanted_tokens[:calls]):
        if tokens_left <= 0:
            return position
        tokens_left -= tokens
    return calls


def counting(batch: Batch, granted: int) -> dict[str, object]:
    """Return the arguments of an `update` that adds the batch's calls and tokens to a row."""
    return {
        # A call that is given back after midnight was counted on the day before.
        "calls": Greatest(F("calls") + (granted - batch.unbilled), 0),
        "input_tokens": F("input_tokens") + batch.input_tokens,
        "output_tokens": F("output_tokens") + batch.output_tokens,
    }


def forget_submitters() -> None:
    past = JudgeUsage.objects.filter(day__lt=timezone.now().date())
    past.exclude(submitter="").update(submitter="")
