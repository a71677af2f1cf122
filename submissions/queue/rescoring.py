"""Finds the scorings on a corrected release that have failed, or that must be repeated."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from leaderboard.runs.transitions import OWNERS
from submissions.models import Attempt, State
from submissions.queue import attempts
from submissions.queue.verdicts import WENT_BY_IDS, why_no_rescoring


def failed_rescorings() -> QuerySet[Attempt]:
    """Return the rescorings that gave no result, for as long as their release is open."""
    failed = _latest().filter(state__in=(State.REJECTED, State.FAILED))
    return failed.exclude(corrected_release__closed_on__lte=timezone.localdate())


def repeat_outdated_rescorings() -> None:
    """Queue each rescoring that matched answers by id, or whose run was validated again since."""
    validated_since = Attempt.objects.filter(
        submission=OuterRef("submission"),
        corrected_release=None,
        state=State.ACCEPTED,
        pk__gt=OuterRef("pk"),
    )
    ended = _latest().filter(state__in=(State.ACCEPTED, State.REJECTED))
    for attempt in ended.filter(WENT_BY_IDS | Q(Exists(validated_since))).defer("report"):
        if not why_no_rescoring(attempt.submission, attempt.release):
            attempts.queue(attempt.submission, attempt.release)


def _latest() -> QuerySet[Attempt]:
    """Return the last attempt on each corrected release, for each run that is still wanted."""
    later = Attempt.objects.filter(
        submission=OuterRef("submission"),
        corrected_release=OuterRef("corrected_release"),
        pk__gt=OuterRef("pk"),
    )
    return Attempt.objects.filter(
        ~Exists(later),
        corrected_release__isnull=False,
        submission__submitted_run__visibility__in=OWNERS,
    )
