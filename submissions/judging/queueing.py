"""Runs join the judge's queue when they have never been judged, or when a maintainer asks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from leaderboard.models import Judge
from submissions.judging.budget import submitter_of
from submissions.judging.eligibility import to_be_judged
from submissions.judging.sampling import FEWEST_CREDITED, OTHERS
from submissions.models import Attempt, JudgeVerdict, Judging, JudgingState, Submission
from submissions.queue import broker

ENDED = (JudgingState.DONE, JudgingState.FAILED)
KEYS_IN_A_QUERY = 900


@dataclass(frozen=True)
class Estimate:
    runs: int
    calls: int  # This leaves out stored verdicts, and allows for no retries.
    stored: int
    is_exact: bool  # It is false if some run's answers have never been read.


def _with_judge() -> QuerySet[Attempt]:
    """Return the attempts to be judged, each with its benchmark's current judge as `judge_id`."""
    judges = Judge.objects.filter(
        is_current=True, benchmark=OuterRef("submission__release__benchmark")
    )
    attempts = to_be_judged().annotate(judge_id=Subquery(judges.values("pk")[:1]))
    attempts = attempts.filter(judge_id__isnull=False)
    return attempts.select_related("submission__release").defer("report").order_by("pk")


def _its_judgings() -> QuerySet[Judging]:
    return Judging.objects.filter(submission=OuterRef("submission"), release=OuterRef("on_release"))


def queue_new() -> None:
    """Queue the runs that no judge has judged, and those that were validated again since."""
    current = _its_judgings().filter(judge=OuterRef("judge_id"))
    never_judged = ~Exists(current) & ~Exists(_its_judgings().exclude(judged_at=None))
    outdated = Exists(current.filter(state__in=ENDED, attempt__lt=OuterRef("pk")))
    for attempt in _with_judge().filter(never_judged | outdated):
        _queue(attempt, Q(state__in=ENDED, attempt__lt=attempt.pk))


def count_awaiting_new_judge() -> int:
    """Count the runs that only an earlier judge has judged. A maintainer must queue those."""
    current = _its_judgings().filter(judge=OuterRef("judge_id"))
    judged = _its_judgings().exclude(judged_at=None)
    waiting = _with_judge().filter(~Exists(current), Exists(judged))
    return waiting.order_by().values("submission").distinct().count()


def rejudge(submissions: Iterable[Submission] | None = None) -> list[Submission]:
    """Queue these runs, or all runs, for the current judge, and return those it can judge."""
    queued = {}
    for attempt in _chosen(submissions):
        judgings = attempt.submission.judgings.filter(judge=attempt.judge_id)
        judgings.update(keeps_old_verdicts=False)
        _queue(attempt, ~Q(state=JudgingState.RUNNING))
        queued[attempt.submission_id] = attempt.submission
    transaction.on_commit(broker.wake_judge)
    return list(queued.values())


def _chosen(submissions: Iterable[Submission] | None) -> list[Any]:
    if not settings.JUDGE:
        return []
    if submissions is None:
        return list(_with_judge())
    keys = {submission.pk for submission in submissions}
    return [attempt for attempt in _with_judge() if attempt.submission_id in keys]


def _queue(attempt: Any, again_if: Q) -> None:
    """Create the attempt's judging, or queue the existing one again if it matches `again_if`."""
    afresh = {"attempt": attempt, "submitter": submitter_of(attempt.submission)}
    judging, is_new = Judging.objects.get_or_create(
        submission=attempt.submission,
        release=attempt.release,
        judge_id=attempt.judge_id,
        defaults=afresh,
    )
    if not is_new:
        Judging.objects.filter(again_if, pk=judging.pk).update(
            state=JudgingState.QUEUED,
            due_at=timezone.now(),
            waits_for="",
            trouble="",
            stalls=0,
            failures=0,
            cause="",
            detail="",
            **afresh,
        )


def estimate(submissions: Iterable[Submission] | None = None) -> Estimate:
    """Estimate what `rejudge` would cost. A case that several runs share counts once."""
    attempts = _chosen(submissions)
    unread = {(attempt.submission_id, attempt.on_release): attempt for attempt in attempts}
    digests: dict[str, set[str]] = {}
    for submission_id, release_id, known in _cases_read({key for key, _ in unread}):
        if attempt := unread.pop((submission_id, release_id), None):
            digests.setdefault(attempt.judge_id, set()).update(known)
    stored = sum(len(stored_verdicts(judge, keys)) for judge, keys in digests.items())
    calls = sum(map(len, digests.values())) - stored + sum(map(_likely_cases, unread.values()))
    runs = len({attempt.submission_id for attempt in attempts})
    return Estimate(runs, calls, stored, is_exact=not unread)


def _cases_read(submission_ids: set[str]) -> Iterator[tuple[str, int, Any]]:
    """Yield each judging's submission, release and case digests, the latest judging first."""
    read = Judging.objects.filter(digests__isnull=False).order_by("-attempt", "-pk")
    for some in _in_batches(submission_ids):
        yield from read.filter(submission__in=some).values_list("submission", "release", "digests")


def _in_batches(keys: Iterable[str]) -> Iterator[list[str]]:
    listed = list(keys)
    for start in range(0, len(listed), KEYS_IN_A_QUERY):
        yield listed[start : start + KEYS_IN_A_QUERY]


def _likely_cases(attempt: Attempt) -> int:
    release = attempt.release
    summary = (attempt.report or {}).get("summary") or {}
    items = summary.get("items") or release.questions.count()
    if release.spec.site_judging == "sample":
        return min(items, FEWEST_CREDITED + OTHERS)
    return items * max(1, len(summary.get("pass_scores", ())))


def stored_verdicts(
    judge_id: str, digests: Iterable[str], with_old: bool = False
) -> dict[str, bool]:
    """Return the verdicts by digest. Only `with_old` includes those that may be misread."""
    usable = JudgeVerdict.objects.filter(judge=judge_id)
    if not with_old:
        usable = usable.filter(may_be_misread=False)
    verdicts: dict[str, bool] = {}
    for some in _in_batches(digests):
        verdicts.update(usable.filter(digest__in=some).values_list("digest", "accepted"))
    return verdicts
