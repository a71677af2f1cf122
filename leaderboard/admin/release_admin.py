"""Releases in the admin. They are installed from the command line."""

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from leaderboard.admin.base import ActionAdmin, Answers, may, reasoned_action
from leaderboard.models import Release
from leaderboard.releases.choosing import make_current
from leaderboard.releases.equivalence import declare_equivalent
from validation.benchmark import ReleaseError


@admin.register(Release)
class ReleaseAdmin(ActionAdmin):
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
        self, request: HttpRequest, chosen: QuerySet[Release], answers: Answers
    ) -> None:
        benchmarks = [release.benchmark for release in chosen]
        if len(set(benchmarks)) < len(benchmarks):
            messages.error(request, "A benchmark has one current release. Choose one of each.")
            return
        for release in chosen:
            try:
                make_current(release)
            except ReleaseError as error:
                messages.error(request, str(error))
            else:
                self._log(request, [release], f"Made {release} current: {answers['reason']}")

    @reasoned_action(
        "Declare equivalent",
        "equate",
        "Their results will rank together. Do this only if their questions and grading are the "
        "same. Chosen alone, a release stands by itself again.",
    )
    def declare_equivalent(
        self, request: HttpRequest, chosen: QuerySet[Release], answers: Answers
    ) -> None:
        releases = list(chosen)
        try:
            declare_equivalent(releases)
        except ReleaseError as error:
            messages.error(request, str(error))
            return
        names = " and ".join(map(str, releases))
        what = f"Declared {names} equivalent" if len(releases) > 1 else "Set apart"
        self._log(request, releases, f"{what}: {answers['reason']}")

    def _log(self, request: HttpRequest, releases: list[Release], line: str) -> None:
        for release in releases:
            self.log_change(request, release, line)
        messages.success(request, line)
