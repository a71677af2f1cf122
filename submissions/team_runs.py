"""Lists a team's runs for its page and for `memboard runs`."""

from collections.abc import Iterable

from django.db.models import Prefetch, QuerySet

from accounts.models import Team
from leaderboard.models import Result
from submissions.models import Attempt, Submission


def runs_of(teams: Iterable[Team]) -> QuerySet[Submission]:
    own = Submission.objects.filter(submitted_run__team__in=teams)
    own = own.select_related("release", "submitted_run__team", "submitted_run__duplicate_of")
    attempts = Attempt.objects.defer("report", "detail")
    results = Result.objects.select_related("cohort", "release")
    return own.prefetch_related(
        Prefetch("attempts", attempts),
        Prefetch("submitted_run__results", results.defer("summary", "notes", "validations")),
    ).order_by("-created_at", "pk")
