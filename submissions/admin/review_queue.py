"""The review queue sorts the submissions that need a maintainer by what they need."""

from dataclasses import dataclass
from datetime import timedelta

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from leaderboard.models import Cohort, Result, Screening, Visibility
from leaderboard.models.result import IS_SUSPECT, Repeats
from leaderboard.runs.transitions import LIVE, OWNERS
from leaderboard.site import known_benchmarks
from submissions.models import Attempt, Event, State, Upload
from submissions.queue.rescoring import failed_rescorings
from validation.version import validator_version

LONG_WAIT = timedelta(minutes=10)
RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Category:
    title: str
    advice: str
    condition: Q  # It filters submissions that have been through `with_latest()`.
    rerun_all: bool = False


def categories() -> dict[str, Category]:
    live = Q(submitted_run__visibility__in=LIVE, purged_at=None)
    unconfirmed = live & Q(submitted_run__harness_confirmed=False)
    apart = Q(cohort__kind=Cohort.Kind.APART) | Q(cohort__author__gt="")
    long_ago = timezone.now() - LONG_WAIT
    return {
        "failed": Category(
            "Failed, with no retry left",
            "The site could not validate these runs. Each one's page gives the cause. Fix it, "
            "then re-run the validation.",
            Q(submitted_run__visibility__in=OWNERS, purged_at=None)
            & Q(latest_state=State.FAILED, upload=Upload.STORED),
            rerun_all=True,
        ),
        "not_rescored": Category(
            "Not scored on a corrected release",
            "Each one's timeline says why. Fix the cause, then score it on that release again.",
            Q(pk__in=failed_rescorings().values("submission")),
        ),
        "waiting": Category(
            "Queued for over ten minutes",
            "Check that a worker is running. If all workers are busy, start more.",
            Q(attempts__state=State.QUEUED, attempts__due_at__lt=long_ago),
        ),
        "flagged": Category(
            "Rejected by a re-run",
            "These runs were accepted once, but a new validation rejected them. Their rows stay "
            "on the board with no rank.",
            live & _has_result(Q(is_flagged=True)),
        ),
        "changed": Category(
            "Changed by a re-run in the last week",
            "A new validation gave these runs another result. The list shows the old and the new "
            "values.",
            live & _changed_recently(),
        ),
        "suspect": Category(
            "Suspect verdicts",
            "Read the doubtful answers on each one's page, then accept its verdicts or remove it.",
            live & _has_result(IS_SUSPECT),
        ),
        "unscreened": Category(
            "Verdicts only",
            "These files have verdicts, but no answers to check the verdicts against. They rank "
            "only once you accept their verdicts.",
            live & _has_result(Q(screen=Screening.SKIPPED, is_cleared=False)),
        ),
        "same_answers": Category(
            "The answers of a removed run",
            "These runs repeat the answers of a removed run, so they have no rank. Remove them "
            "too, or accept their verdicts to let them rank.",
            live & _has_result(Q(repeats=Repeats.REMOVED)),
        ),
        "held": Category(
            "Held for review",
            "The public cannot see these runs yet. Review each one, then publish or remove it.",
            Q(submitted_run__visibility=Visibility.HELD),
        ),
        "provisional": Category(
            "Harness not confirmed",
            "Their ranks are provisional. Check that each file fits the harness that its "
            "submitter named, then confirm or correct that harness.",
            unconfirmed & _has_result(~apart & ~Q(cohort__harness="")),
        ),
        "apart": Category(
            "Shown apart, or in a study",
            "These runs do not rank with those on a known harness, and each one's page says why. "
            "You can correct a harness or make it known. Only the submitter can state the other "
            "conditions.",
            unconfirmed & _has_result(apart),
        ),
        "outdated": Category(
            "Judged by another validator version",
            "The validator has changed since it read these files. Re-run them to see whether "
            "their results change.",
            live & _judged_by_another_version(),
            rerun_all=True,
        ),
    }


def _has_result(condition: Q) -> Q:
    return Q(submitted_run__in=Result.objects.filter(condition).values("scored_run"))


def _changed_recently() -> Q:
    events = Event.objects.filter(tells_of_change=True, at__gt=timezone.now() - RECENT)
    return Q(pk__in=events.values("submission"))


def _judged_by_another_version() -> Q:
    current = Q()
    for key, benchmark in known_benchmarks().items():
        current |= Q(release__benchmark=key, latest_validator=validator_version(benchmark))
    return Q(latest_state__in=(State.ACCEPTED, State.REJECTED)) & ~current


class CategoryFilter(admin.SimpleListFilter):
    title = "what it needs"
    parameter_name = "needs"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [(key, category.title) for key, category in categories().items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        key = self.value()
        if not key:
            return queryset
        category = categories().get(key)
        return queryset.filter(category.condition) if category else queryset.none()


class RerunFilter(admin.SimpleListFilter):
    title = "re-runs in the last week"
    parameter_name = "rerun"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [("recent", "Validated again"), ("changed", "Changed by that")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if self.value() == "changed":
            return queryset.filter(_changed_recently())
        if not self.value():
            return queryset
        earlier = Attempt.objects.filter(submission=OuterRef("submission"), pk__lt=OuterRef("pk"))
        again = Attempt.objects.filter(Exists(earlier), due_at__gt=timezone.now() - RECENT)
        return queryset.filter(pk__in=again.values("submission"))


class StateFilter(admin.SimpleListFilter):
    title = "progress"
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        states = (Upload.UPLOADING, Upload.EXPIRED, *State.values)
        return [(state, state.title()) for state in states]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        state = self.value()
        return queryset.filter(Q(upload=state) | Q(latest_state=state)) if state else queryset
