"""The submissions that need a person, pile by pile."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from leaderboard.models import Cohort, Visibility
from submissions.models import State, Upload
from validation.version import validator_version

LONG_WAIT = timedelta(minutes=10)


@dataclass(frozen=True)
class Pile:
    title: str
    advice: str
    condition: Q  # on submissions `with_latest()`
    rerun_all: bool = False


def piles() -> dict[str, Pile]:
    live = Q(visibility__in=(Visibility.PUBLIC, Visibility.HELD), purged_at=None)
    unconfirmed, apart = (
        live & Q(result__harness_confirmed=False),
        Q(result__cohort__standing=Cohort.Standing.APART),
    )
    waiting = Q(attempts__state=State.QUEUED, attempts__due_at__lt=timezone.now() - LONG_WAIT)
    outdated = Q(latest_state__in=(State.ACCEPTED, State.REJECTED)) & ~Q(
        latest_validator=validator_version()
    )
    return {
        "failed": Pile(
            "Failed, with no retry left",
            "Mend the cause, then re-run.",
            live & Q(latest_state=State.FAILED),
            True,
        ),
        "waiting": Pile(
            "Queued for over ten minutes", "See that workers are running, or add some.", waiting
        ),
        "flagged": Pile(
            "Rejected by a re-run",
            "Their rows have lost their ranks.",
            live & Q(result__is_flagged=True),
        ),
        "held": Pile("Held for review", "Publish or remove them.", Q(visibility=Visibility.HELD)),
        "provisional": Pile(
            "Harness not confirmed",
            "Hold the declared harness against the evidence.",
            unconfirmed & ~apart,
        ),
        "apart": Pile(
            "Shown apart, with no rank",
            "Each one's page says why. You can settle a harness; other conditions are the submitter's.",
            unconfirmed & apart,
        ),
        "outdated": Pile(
            "Judged by another validator version",
            "A re-run shows what changes.",
            live & outdated,
            True,
        ),
    }


class PileFilter(admin.SimpleListFilter):
    title = "what it needs"
    parameter_name = "needs"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(key, pile.title) for key, pile in piles().items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (key := self.value()):
            return queryset
        return queryset.filter(piles()[key].condition) if key in piles() else queryset.none()


class StateFilter(admin.SimpleListFilter):
    title = "progress"
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            (value, value.title()) for value in (Upload.UPLOADING, Upload.EXPIRED, *State.values)
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return (
            queryset.filter(Q(upload=self.value()) | Q(latest_state=self.value()))
            if self.value()
            else queryset
        )
