"""On this admin page, a maintainer chooses a file of published rows, previews it and confirms."""

from collections import Counter

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.admin.base import ActionAdmin, ReasonForm
from leaderboard.imports.applying import CHANGED, NEW, PlannedRow, apply_import, plan_import
from leaderboard.imports.reading import MOST_BYTES, columns, read_import
from leaderboard.models import Release
from leaderboard.site import offered_benchmarks
from validation.text import size


class ImportForm(ReasonForm):
    release = forms.ModelChoiceField(Release.objects.all())
    file = forms.FileField(
        required=False, help_text=f"CSV or JSON, in UTF-8, up to {size(MOST_BYTES)}."
    )
    previewed = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)
    field_order = ("release", "file", "reason")

    def clean(self) -> None:
        """Set `self.text` to the chosen file's text, or else to the text that was previewed."""
        self.text = self.cleaned_data.get("previewed", "")
        if file := self.cleaned_data.get("file"):
            if file.size > MOST_BYTES:
                message = f"The file is {size(file.size)}; the limit is {size(MOST_BYTES)}."
                raise forms.ValidationError(message)
            try:
                self.text = file.read().decode("utf-8-sig")
            except UnicodeDecodeError:
                message = "The file is not UTF-8 text. In a spreadsheet, save it as “CSV UTF-8”."
                raise forms.ValidationError(message) from None
        if not self.text:
            raise forms.ValidationError("Choose a file.")


def import_page(model_admin: ActionAdmin, request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None)
    context: dict[str, object] = {
        "form": form,
        "layouts": [(benchmark, columns(benchmark)) for benchmark in offered_benchmarks().values()],
    }
    if form.is_valid():
        release = form.cleaned_data["release"]
        reason = form.cleaned_data["reason"]
        file = read_import(release.spec, form.text)
        is_confirmed = "confirmed" in request.POST
        planned = apply_import(release, file) if is_confirmed else plan_import(release, file)
        if is_confirmed and not file.errors:
            _report(model_admin, request, planned, reason)
            if model_admin.has_view_permission(request):
                return redirect("admin:leaderboard_result_changelist")
            return redirect("admin:leaderboard_result_import")
        context |= {"file": file, "changes": planned, "release": release, "reason": reason}
    template = "leaderboard/admin/import.html"
    return model_admin.page(request, template, "Import published figures", **context)


def _report(
    model_admin: ActionAdmin, request: HttpRequest, imported: list[PlannedRow], reason: str
) -> None:
    for row in imported:
        if row.warning:
            messages.warning(request, f"Line {row.line}, {row.result}: {row.warning}")
        if row.kind in (NEW, CHANGED):
            what = "; ".join(row.overwritten) or row.kind
            model_admin.log_change(request, row.result, f"Imported ({what}): {reason}")
    counts = Counter(row.kind for row in imported)
    totals = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    messages.success(request, f"Rows: {totals}.")
