"""This admin page manages releases. Only the command line installs them."""

from collections.abc import Callable
from functools import partial

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from leaderboard.admin.base import ActionAdmin, Answers, ReasonForm, may, reasoned_action
from leaderboard.models import Disclosure, Release
from leaderboard.models.snapshot import LONGEST_NAME
from leaderboard.refusals import Refusal
from leaderboard.releases import closing
from leaderboard.releases.equivalence import declare_equivalent
from leaderboard.releases.installing import disclose
from leaderboard.releases.lookup import make_current
from leaderboard.tables.freezing import freeze
from validation.benchmark import ReleaseError


class ClosingForm(ReasonForm):
    on = forms.DateField(
        label="Closed from",
        initial=timezone.localdate,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text="The release takes no uploads from the start of this day, in UTC.",
    )
    successor = forms.ModelChoiceField(Release.objects.all(), required=False)
    reason = forms.CharField(
        label="Note",
        max_length=1000,
        widget=forms.TextInput({"size": 70}),
        help_text="The release's board shows this note.",
    )
    field_order = ("on", "successor", "reason")


class DisclosureForm(ReasonForm):
    disclosure = forms.ChoiceField(
        label="The public may read", choices=[choice for choice in Disclosure.choices if choice[0]]
    )
    field_order = ("disclosure", "reason")


class _SnapshotForm(ReasonForm):
    name = forms.CharField(
        max_length=LONGEST_NAME, help_text="It is public and permanent, such as “December 2026”."
    )
    field_order = ("name", "reason")


@admin.register(Release)
class ReleaseAdmin(ActionAdmin):
    list_display = (
        "name",
        "benchmark",
        "is_current",
        "closed_on",
        "disclosure",
        "installed_at",
        "is_synthetic",
        "same_as",
        "sha256",
    )
    list_filter = ("benchmark",)
    actions = ("make_current", "declare_equivalent", "close", "reopen", "disclose", "freeze")
    has_close_permission = may("close")
    has_disclose_permission = may("disclose")
    has_freeze_permission = may("freeze")
    has_promote_permission = may("promote")
    has_equate_permission = may("equate")

    @reasoned_action(
        "Make current",
        "promote",
        "The benchmark's board will show this release unless a reader chooses another.",
    )
    def make_current(
        self, request: HttpRequest, chosen: QuerySet[Release], answers: Answers
    ) -> None:
        if _repeats_a_benchmark(chosen):
            messages.error(request, "A benchmark has one current release. Choose one of each.")
            return
        self._each(request, chosen, make_current, "Made {} current", answers)

    @reasoned_action(
        "Declare equivalent",
        "equate",
        "Results on these releases will rank together. Do this only if their questions and "
        "grading are the same. To undo it for one release, run this action on that release alone.",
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

    @reasoned_action(
        "Close the release",
        "close",
        "The release will take no more uploads. Its board stays public.",
        ClosingForm,
    )
    def close(self, request: HttpRequest, chosen: QuerySet[Release], answers: Answers) -> None:
        def close(release: Release) -> None:
            closing.close(release, answers["on"], answers["reason"], answers["successor"])

        self._each(request, chosen, close, f"Closed {{}} from {answers['on']}", answers)

    @reasoned_action("Reopen", "close", "The release will take uploads again.")
    def reopen(self, request: HttpRequest, chosen: QuerySet[Release], answers: Answers) -> None:
        self._each(request, chosen, closing.reopen, "Reopened {}", answers)

    @reasoned_action(
        "Make the questions public or private",
        "disclose",
        "While the gold is private, no run's evidence is public, and receipts leave the gold out.",
        DisclosureForm,
    )
    def disclose(self, request: HttpRequest, chosen: QuerySet[Release], answers: Answers) -> None:
        disclosure = Disclosure(answers["disclosure"])
        what = f"Set what the public may read of {{}} to “{disclosure.label}”"
        self._each(request, chosen, partial(disclose, disclosure=disclosure), what, answers)

    @reasoned_action(
        "Freeze the board as a snapshot",
        "freeze",
        "Its public tables get a permanent page, which cannot be changed, renamed or deleted.",
        _SnapshotForm,
    )
    def freeze(self, request: HttpRequest, chosen: QuerySet[Release], answers: Answers) -> None:
        if _repeats_a_benchmark(chosen):
            messages.error(request, "Choose only one release of each benchmark.")
            return
        for release in chosen:
            try:
                snapshot = freeze(release, answers["name"])
            except Refusal as refusal:
                messages.error(request, refusal.message)
            else:
                what = f"Froze {release} as “{snapshot}”, at {snapshot.get_absolute_url()}"
                self._log(request, [release], f"{what}: {answers['reason']}")

    def _each(
        self,
        request: HttpRequest,
        chosen: QuerySet[Release],
        act: Callable[[Release], None],
        what: str,
        answers: Answers,
    ) -> None:
        """Apply `act` to each release, and log `what` with the release's name in its `{}`."""
        for release in chosen:
            try:
                act(release)
            except ReleaseError as error:
                messages.error(request, str(error))
            else:
                self._log(request, [release], f"{what.format(release)}: {answers['reason']}")

    def _log(self, request: HttpRequest, releases: list[Release], line: str) -> None:
        for release in releases:
            self.log_change(request, release, line)
        messages.success(request, line)


def _repeats_a_benchmark(releases: QuerySet[Release]) -> bool:
    benchmarks = [release.benchmark for release in releases]
    return len(set(benchmarks)) < len(benchmarks)
