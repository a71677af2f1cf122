"""This admin page lists the snapshots. The action that takes one is on the releases' page."""

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from leaderboard.admin.base import ActionAdmin, Answers, ReasonForm, may, reasoned_action
from leaderboard.models import Snapshot
from leaderboard.refusals import Refusal
from leaderboard.tables.reading import set_removed


class _RowForm(ReasonForm):
    result_id = forms.CharField(max_length=12, help_text="The row's link ends with this id.")
    field_order = ("result_id", "reason")


@admin.register(Snapshot)
class _SnapshotAdmin(ActionAdmin):
    list_display = ("name", "release", "taken_at", "permanent_page")
    list_filter = ("benchmark",)
    actions = ("remove_row", "restore_row")
    has_redact_permission = may("redact")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Snapshot]:
        return super().get_queryset(request).defer("tables")

    def describe(self, chosen: Snapshot, action: str) -> str:
        return f"“{chosen}”, of {chosen.release}"

    def permanent_page(self, snapshot: Snapshot) -> str:
        return format_html('<a href="{0}">{0}</a>', snapshot.get_absolute_url())

    @reasoned_action(
        "Remove a withdrawn run's row",
        "redact",
        "The row will lose its name and figures in these snapshots.",
        _RowForm,
    )
    def remove_row(
        self, request: HttpRequest, chosen: QuerySet[Snapshot], answers: Answers
    ) -> None:
        self._each(request, chosen, answers, is_removed=True)

    @reasoned_action(
        "Restore a withdrawn run's row",
        "redact",
        "The row will get its name and figures back in these snapshots.",
        _RowForm,
    )
    def restore_row(
        self, request: HttpRequest, chosen: QuerySet[Snapshot], answers: Answers
    ) -> None:
        self._each(request, chosen, answers, is_removed=False)

    def _each(
        self, request: HttpRequest, chosen: QuerySet[Snapshot], answers: Answers, is_removed: bool
    ) -> None:
        verb = "Removed" if is_removed else "Restored"
        for snapshot in chosen:
            try:
                set_removed(snapshot, answers["result_id"], is_removed)
            except Refusal as refusal:
                messages.error(request, refusal.message)
                continue
            line = f"{verb} the row {answers['result_id']} of “{snapshot}”: {answers['reason']}"
            self.log_change(request, snapshot, line)
            messages.success(request, line)
