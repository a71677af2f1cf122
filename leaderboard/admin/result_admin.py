"""This admin page manages published rows and links runs. Uploads are managed as submissions."""

from collections.abc import Callable
from functools import partial

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.text import Truncator, capfirst

from leaderboard.admin.attach_page import attach_page
from leaderboard.admin.base import ActionAdmin, Answers, HarnessForm, may, reasoned_action
from leaderboard.admin.import_page import import_page
from leaderboard.board_lock import board_locked
from leaderboard.imports.twins import find_twins
from leaderboard.models import Origin, Result, Run
from leaderboard.refusals import Refusal
from leaderboard.runs import lineages
from leaderboard.runs.saving import editing_run
from leaderboard.runs.transitions import Change, make_change

Chosen = QuerySet[Result]


class TwinsFilter(admin.SimpleListFilter):
    title = "repetition"
    parameter_name = "twins"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [("yes", "Published rows that are listed twice")]

    def queryset(self, request: HttpRequest, queryset: Chosen) -> Chosen:
        if not self.value():
            return queryset
        return queryset.filter(pk__in=[twin.pk for group in find_twins() for twin in group])


@admin.register(Result)
class ResultAdmin(ActionAdmin):
    list_display = (
        "name",
        "percent",
        "release",
        "cohort",
        "trust",
        "source",
        "evidence",
        "added",
        "visibility",
        "is_listed",
        "is_ranked",
    )
    list_filter = ("release__benchmark", "trust", "scored_run__visibility", TwinsFilter)
    ordering = ("-created_at", "pk")
    search_fields = ("id", "scored_run__memory", "scored_run__run_name", "scored_run__source")
    readonly_fields = ("evidence", "its_run")
    actions = ("link", "unlink", "confirm_harness", "remove", "restore")
    change_list_template = "leaderboard/admin/results.html"
    has_import_permission = may("import")
    has_link_permission = may("link")

    def get_queryset(self, request: HttpRequest) -> Chosen:
        return Result.objects.filter(scored_run__kept_private=False).for_display()

    @admin.display(ordering="scored_run__memory_key")
    def name(self, result: Result) -> str:
        return Truncator(str(result)).chars(60)

    @admin.display(description="Score", ordering="score")
    def percent(self, result: Result) -> str:
        return f"{result.score:.1f}"

    def source(self, result: Result) -> str:
        return Truncator(result.scored_run.source or "An upload").chars(60)

    def evidence(self, result: Result) -> str:
        run = result.scored_run
        if run.is_uploaded:
            return "Its upload"
        page = reverse("admin:leaderboard_result_attach", args=[result.pk])
        label = "Attached" if run.evidence_source else "Attach a file"
        return format_html('<a href="{}">{}</a>', page, label)

    @admin.display(ordering="created_at")
    def added(self, result: Result) -> str:
        return f"{result.created_at:%Y-%m-%d %H:%M}"

    def visibility(self, result: Result) -> str:
        return result.scored_run.visibility

    def describe(self, chosen: Result, action: str) -> str:
        return f"{chosen}: {chosen.score:.1f}% under {chosen.cohort}, added {self.added(chosen)}"

    def its_run(self, result: Result) -> str:
        return "\n".join(
            f"{capfirst(field.verbose_name)}: {getattr(result.scored_run, field.name)}"
            for field in Run._meta.concrete_fields
        )

    def get_urls(self) -> list[URLPattern]:
        import_view = self.admin_site.admin_view(self.import_view)
        attach_view = self.admin_site.admin_view(self.attach_view)
        return [
            path("import/", import_view, name="leaderboard_result_import"),
            path("<slug:result_id>/attach/", attach_view, name="leaderboard_result_attach"),
            *super().get_urls(),
        ]

    def attach_view(self, request: HttpRequest, result_id: str) -> HttpResponse:
        if not self.has_import_permission(request):
            raise PermissionDenied
        published = Result.objects.filter(scored_run__origin=Origin.PUBLISHED)
        return attach_page(self, request, get_object_or_404(published, pk=result_id))

    def import_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_import_permission(request):
            raise PermissionDenied
        return import_page(self, request)

    @reasoned_action(
        "Link as one line of runs",
        "link",
        "Only the newest of these runs stays on the board, and its page lists the others. An "
        "upload always counts as newer than a published figure.",
    )
    def link(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        if len(chosen) < 2 or len({result.release.board_id for result in chosen}) > 1:
            messages.error(request, "Choose two or more results of one release.")
            return
        with board_locked():
            lineages.link(chosen)
        ids = ", ".join(result.pk for result in chosen)
        self._log(request, list(chosen), f"Linked {ids}", answers)

    @reasoned_action(
        "Unlink from its line of runs", "link", "Each run below will have a row of its own again."
    )
    def unlink(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        with board_locked():
            linked = [result for result in chosen if lineages.is_linked(result.scored_run)]
            for result in linked:
                lineages.unlink(result.scored_run_id)
        if len(linked) < len(chosen):
            messages.warning(request, "Those that are linked to no other run were left alone.")
        self._log(request, linked, "Unlinked", answers)

    @reasoned_action(
        "Confirm or correct the harness of published rows",
        "import",
        "A correction may move a result to another cohort.",
        HarnessForm,
    )
    def confirm_harness(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        def confirm(run: Run) -> None:
            make_change(Change.CONFIRM_HARNESS, run)
            run.corrected_harness = answers["harness"] or run.corrected_harness

        what = f"Confirmed the harness {answers['harness']}".strip()
        self._log(request, self._change_published(request, chosen, confirm), what, answers)

    @reasoned_action(
        "Remove published rows",
        "import",
        "These results leave the board. You can restore them later.",
    )
    def remove(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        done = self._change_published(request, chosen, partial(make_change, Change.REMOVE))
        self._log(request, done, "Removed", answers)

    @reasoned_action("Restore published rows", "import", "These results return to the board.")
    def restore(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        done = self._change_published(request, chosen, partial(make_change, Change.RESTORE))
        self._log(request, done, "Restored", answers)

    def _change_published(
        self, request: HttpRequest, chosen: Chosen, change: Callable[[Run], None]
    ) -> list[Result]:
        """Apply the change to the chosen published rows, and return those that allowed it."""
        published = [result for result in chosen if not result.scored_run.is_uploaded]
        if len(published) < len(chosen):
            messages.warning(
                request, "Uploaded runs were left alone. To change one, open it under Submissions."
            )
        done = []
        for result in published:
            try:
                with editing_run(result.scored_run_id) as run:
                    change(run)
            except Refusal as refusal:
                messages.warning(request, f"{result}: {refusal.message}")
            else:
                done.append(result)
        return done

    def _log(
        self, request: HttpRequest, results: list[Result], what: str, answers: Answers
    ) -> None:
        for result in results:
            self.log_change(request, result, f"{what}: {answers['reason']}")
        if results:
            messages.success(request, f"{what}: {len(results)} in all.")
