"""Releases in the admin. They are installed from the command line."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest

from leaderboard import releases
from leaderboard.desk.base import DeskAdmin, may, reasoned_action
from leaderboard.models import Release
from validation.benchmark import ReleaseError


class ReleaseAdmin(DeskAdmin):
    list_display = (
        "name",
        "benchmark",
        "is_current",
        "installed_at",
        "is_synthetic",
        "same_as",
        "sha256",
    )
    list_filter = ("benchmark",)
    actions = ("make_current", "declare_equivalent")
    has_promote_permission = may("promote")
    has_equate_permission = may("equate")

    @reasoned_action("Make current", "promote", "Its benchmark's board will open on it.")
    def make_current(
        self, request: HttpRequest, chosen: QuerySet[Release], answers: dict[str, Any]
    ) -> None:
        for release in chosen:
            self._try(
                request,
                [release],
                lambda one: releases.make_current(*one),
                f"Made current: {answers['reason']}",
            )

    @reasoned_action(
        "Declare equivalent",
        "equate",
        "Their results will rank together. Do this only if their questions and grading are the same. "
        "Chosen alone, a release stands by itself again.",
    )
    def declare_equivalent(
        self, request: HttpRequest, chosen: QuerySet[Release], answers: dict[str, Any]
    ) -> None:
        what = (
            f"Declared {' and '.join(map(str, chosen))} equivalent"
            if len(chosen) > 1
            else "Set apart"
        )
        self._try(
            request, list(chosen), releases.declare_equivalent, f"{what}: {answers['reason']}"
        )

    def _try(
        self,
        request: HttpRequest,
        chosen: list[Release],
        act: Callable[[list[Release]], None],
        line: str,
    ) -> None:
        try:
            act(chosen)
        except ReleaseError as error:
            messages.error(request, str(error))
            return
        for release in chosen:
            self.log_change(request, release, line)
        messages.success(request, line)
