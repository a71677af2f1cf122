"""Decides which runs the site judge is to judge."""

from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from leaderboard.models import Origin, Result, Visibility
from submissions.models import Attempt, Judging, State, Upload


def to_be_judged() -> QuerySet[Any]:
    """Return the accepting attempt of each run to be judged, on each release that scored it.

    `on_release` is that release's id. A re-run that is under way, or that we failed, has given no
    verdict, and so changes nothing here.
    """
    on_release = Coalesce("corrected_release", "submission__release")
    verdicts = Attempt.objects.annotate(on_release=on_release).filter(
        state__in=(State.ACCEPTED, State.REJECTED)
    )
    later = verdicts.filter(
        submission=OuterRef("submission"), on_release=OuterRef("on_release"), pk__gt=OuterRef("pk")
    )
    results = Result.objects.filter(scored_run=OuterRef("submission__submitted_run"), judge="")
    has_result = Exists(results.filter(release=OuterRef("on_release")))
    has_answers_alone = ~Exists(results) & Q(submission__submitted_run__content_sha256__gt="")
    visibilities = [Visibility.PUBLIC]
    if settings.JUDGE.get("private_runs"):
        visibilities.append(Visibility.PRIVATE)
    return verdicts.filter(
        ~Exists(later),
        ~Exists(results.filter(is_flagged=True)),
        has_result | has_answers_alone,
        state=State.ACCEPTED,
        submission__upload=Upload.STORED,
        submission__purged_at=None,
        submission__submitted_run__origin=Origin.UPLOADED,
        submission__submitted_run__visibility__in=visibilities,
        submission__submitted_run__duplicate_of=None,
        submission__submitted_run__copy_of=None,
        submission__submitted_run__is_sample=False,
    )


def wanted_judgings() -> QuerySet[Judging]:
    """Return the judgings whose run is still to be judged, and whose judge is still current.

    Any other judging is kept, so it goes on where it stopped if its run is made public again.
    """
    same = to_be_judged().filter(submission=OuterRef("submission"), on_release=OuterRef("release"))
    return Judging.objects.filter(Exists(same), judge__is_current=True)
