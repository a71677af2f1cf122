"""Results in the admin: importing published figures, and linking runs. An upload's row is run from its submission."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from leaderboard import importing, placement
from leaderboard.desk.base import DeskAdmin, ReasonForm, may, reasoned_action
from leaderboard.figures import MOST_BYTES, columns, read_figures
from leaderboard.models import Release, Result, Visibility, new_id
from leaderboard.revision import changing_board
from validation.registry import BENCHMARKS
from validation.text import size


class ImportForm(ReasonForm):
    release = forms.ModelChoiceField(Release.objects.all())
    file = forms.FileField(
        required=False, help_text=f"CSV or JSON, in UTF-8, up to {size(MOST_BYTES)}."
    )
    previewed = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)
    field_order = ("release", "file", "reason")

    def clean(self) -> None:
        file = self.cleaned_data.get("file")
        if file and file.size > MOST_BYTES:
            raise forms.ValidationError(
                f"The file is {size(file.size)}; the limit is {size(MOST_BYTES)}."
            )
        try:
            self.text = (
                file.read().decode("utf-8-sig") if file else self.cleaned_data.get("previewed", "")
            )
        except UnicodeDecodeError:
            raise forms.ValidationError(
                "The file is not UTF-8 text. In a spreadsheet, save it as “CSV UTF-8”."
            ) from None
        if not self.text:
            raise forms.ValidationError("Choose a file.")


class HarnessForm(ReasonForm):
    harness = forms.CharField(
        max_length=120, required=False, help_text="Leave it empty to confirm it as it stands."
    )
    field_order = ("harness", "reason")


class ResultAdmin(DeskAdmin):
    list_display = (
        "__str__",
        "release",
        "cohort",
        "score",
        "trust",
        "visibility",
        "is_listed",
        "is_ranked",
    )
    list_filter = ("release__benchmark", "trust", "visibility")
    list_select_related = ("release", "cohort")
    search_fields = ("id", "memory", "run_name", "source")
    actions = ("link", "unlink", "confirm_harness", "remove", "restore")
    change_list_template = "leaderboard/desk/results.html"
    has_import_permission = may("import")
    has_link_permission = may("link")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.import_view)
        return [path("import/", view, name="leaderboard_result_import"), *super().get_urls()]

    def import_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_import_permission(request):
            raise PermissionDenied
        form = ImportForm(request.POST or None, request.FILES or None)
        context: dict[str, Any] = {
            "form": form,
            "layouts": [(spec, columns(spec)) for spec in BENCHMARKS.values()],
        }
        if form.is_valid():
            release, reason = form.cleaned_data["release"], form.cleaned_data["reason"]
            figures = read_figures(release.spec, form.text)
            changes = (importing.apply if "confirmed" in request.POST else importing.plan)(
                release, figures
            )
            if "confirmed" in request.POST and not figures.errors:
                for change in (change for change in changes if change.kind != importing.UNCHANGED):
                    self.log_change(
                        request,
                        change.result,
                        f"Imported ({'; '.join(change.overwritten) or change.kind}): {reason}",
                    )
                counts = Counter(change.kind for change in changes)
                messages.success(
                    request,
                    f"Rows: {', '.join(f'{count} {kind}' for kind, count in counts.items())}.",
                )
                return redirect("admin:leaderboard_result_changelist")
            context |= {
                "figures": figures,
                "changes": changes,
                "release": release,
                "reason": reason,
            }
        return self.page(
            request, "leaderboard/desk/import.html", "Import published figures", **context
        )

    @reasoned_action(
        "Link as one line of runs",
        "link",
        "The newest will hold the row and list the others. An upload counts as newer than a published figure.",
    )
    def link(self, request: HttpRequest, chosen: QuerySet[Result], answers: dict[str, Any]) -> None:
        if len(chosen) < 2 or len({result.release.board_id for result in chosen}) > 1:
            messages.error(request, "Choose two or more results of one release.")
            return
        with changing_board():
            placement.link(chosen)
            self._log(
                request,
                list(chosen),
                f"Linked {', '.join(result.pk for result in chosen)}",
                answers,
            )

    @reasoned_action(
        "Unlink from its line of runs", "link", "Each will have a row of its own again."
    )
    def unlink(
        self, request: HttpRequest, chosen: QuerySet[Result], answers: dict[str, Any]
    ) -> None:
        with changing_board():
            for result in chosen:
                former, result.lineage = result.lineage, new_id()
                placement.place(result)
                placement.relist(former)
            self._log(request, list(chosen), "Unlinked", answers)

    @reasoned_action(
        "Confirm or correct the harness of published rows",
        "import",
        "Its cohort may change.",
        HarnessForm,
    )
    def confirm_harness(
        self, request: HttpRequest, chosen: QuerySet[Result], answers: dict[str, Any]
    ) -> None:
        corrected = {"placed_harness": answers["harness"]} if answers["harness"] else {}
        self._change(
            request,
            chosen,
            f"Confirmed the harness {answers['harness']}".strip(),
            answers,
            harness_confirmed=True,
            **corrected,
        )

    @reasoned_action(
        "Remove published rows", "import", "They leave the board, and can be restored."
    )
    def remove(
        self, request: HttpRequest, chosen: QuerySet[Result], answers: dict[str, Any]
    ) -> None:
        self._change(request, chosen, "Removed", answers, visibility=Visibility.REMOVED)

    @reasoned_action("Restore published rows", "import", "They return to the board.")
    def restore(
        self, request: HttpRequest, chosen: QuerySet[Result], answers: dict[str, Any]
    ) -> None:
        self._change(request, chosen, "Restored", answers, visibility=Visibility.PUBLIC)

    def _change(
        self,
        request: HttpRequest,
        chosen: QuerySet,
        what: str,
        answers: dict[str, Any],
        **fields: Any,
    ) -> None:
        if chosen.filter(import_key="").exists():
            messages.warning(
                request, "Uploaded runs were left alone: change those from their submissions."
            )
        with changing_board():
            published = list(chosen.exclude(import_key=""))
            for result in published:
                vars(result).update(fields)
                placement.place(result)
            self._log(request, published, what, answers)

    def _log(
        self, request: HttpRequest, results: list[Result], what: str, answers: dict[str, Any]
    ) -> None:
        for result in results:
            self.log_change(request, result, f"{what}: {answers['reason']}")
        messages.success(request, f"{what}: {len(results)} in all.")
