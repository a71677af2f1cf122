from django.conf import settings
from django.utils import timezone

from submissions.judging import budget, transitions
from submissions.judging.eligibility import wanted_judgings
from submissions.judging.queueing import queue_new
from submissions.judging.registration import register_missing_judges
from submissions.models import JudgeHeartbeat, Judging, JudgingState
from submissions.queue import broker, health
from submissions.uploads.quotas import QUOTA_PERIOD


def requeue_judgings() -> None:
    if not settings.JUDGE:
        return
    register_missing_judges()
    transitions.fail_abandoned()
    queue_new()
    # A worker that starts later wakes itself, and a busy one looks again when it is done.
    busy = Judging.objects.filter(state=JudgingState.RUNNING).count()
    if health.judges_alive() > busy and transitions.due().exists():
        broker.wake_judge()


def forget_judged() -> None:
    """Erase what was derived from submitters' addresses, once the budget no longer needs it."""
    budget.forget_submitters()
    old = timezone.now() - QUOTA_PERIOD
    JudgeHeartbeat.objects.filter(at__lt=old).delete()
    stopped = Judging.objects.filter(state=JudgingState.QUEUED, created_at__lt=old)
    named = stopped.exclude(submitter="")
    if named.exists():
        named.exclude(pk__in=wanted_judgings()).update(submitter="")
