"""This admin page edits the known harnesses and models. Any change regroups the board."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from leaderboard.admin.base import (
    ActionAdmin,
    Answers,
    ReasonForm,
    may,
    reasoned_action,
    warning_of_lost_ranks,
)
from leaderboard.board_lock import board_locked
from leaderboard.cohorts.aliases import Names, merge
from leaderboard.models import Alias, Term
from leaderboard.runs.saving import regroup


class TermForm(forms.ModelForm):
    spellings = forms.CharField(
        label="Aliases",
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text=(
            "Write each other name on a line of its own. You need no alias for a name "
            "that differs only in case, punctuation, a harness's version or a model's "
            "vendor prefix."
        ),
    )
    reason = ReasonForm.base_fields["reason"]

    class Meta:
        model = Term
        fields = ("vocabulary", "name", "label")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.fields["vocabulary"].disabled = True
            self.initial["spellings"] = "\n".join(map(str, self.instance.aliases.all()))

    def clean_spellings(self) -> list[str]:
        lines = self.cleaned_data["spellings"].splitlines()
        spellings = [line.strip() for line in lines if line.strip()]
        if any(len(spelling) > 120 for spelling in spellings):
            raise forms.ValidationError("An alias has up to 120 characters.")
        return spellings

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        aliases = given.get("spellings", [])
        names = Names()
        kept = [given.get("name"), given.get("label"), *aliases]
        for spelling in filter(None, kept):
            other = names.find(given.get("vocabulary", ""), spelling)
            if other and other.pk != self.instance.pk:
                message = f"“{spelling}” already means {other}. Merge the two instead."
                raise forms.ValidationError(message)
        for old in filter(None, [self.instance.name, self.instance.label]):
            if old not in kept:
                aliases.append(old)  # Stored and shipped rows may still use the old spelling.


class MergeForm(ReasonForm):
    keep = forms.ModelChoiceField(Term.objects.all(), label="The name to keep")
    field_order = ("keep", "reason")


@admin.register(Term)
class TermAdmin(ActionAdmin):
    form = TermForm
    list_display = ("name", "vocabulary", "label", "aliases")
    list_filter = ("vocabulary",)
    search_fields = ("name", "label", "aliases__spelling")
    actions = ("merge_terms",)
    has_add_permission = admin.ModelAdmin.has_add_permission
    has_change_permission = admin.ModelAdmin.has_change_permission
    has_merge_permission = may("merge")

    def aliases(self, term: Term) -> str:
        return ", ".join(map(str, term.aliases.all()))

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return super().changeform_view(request, *args, **kwargs)
        with board_locked():
            return super().changeform_view(request, *args, **kwargs)

    def save_model(self, request: HttpRequest, term: Term, form: TermForm, change: bool) -> None:
        term.save()
        term.aliases.all().delete()
        Alias.objects.bulk_create(
            Alias(term=term, spelling=text) for text in form.cleaned_data["spellings"]
        )
        with warning_of_lost_ranks(request):
            regroup()

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: object, add: bool = False
    ) -> Any:
        aliases = ", ".join(form.cleaned_data["spellings"]) or "none"
        verb = "Added" if add else "Changed"
        return f"{verb}, with the aliases {aliases}: {form.cleaned_data['reason']}"

    @reasoned_action(
        "Merge",
        "merge",
        "The other names become aliases of the one that you keep. Runs that differed only in this "
        "name then rank together.",
        MergeForm,
    )
    def merge_terms(self, request: HttpRequest, chosen: QuerySet[Term], answers: Answers) -> None:
        kept = answers["keep"]
        others = list(chosen.exclude(pk=kept.pk))
        if not others or any(term.vocabulary != kept.vocabulary for term in others):
            messages.error(
                request,
                "Choose other harnesses to merge into a harness, or other models into a model.",
            )
            return
        line = f"Merged {', '.join(map(str, others))} into {kept}: {answers['reason']}"
        with board_locked(), warning_of_lost_ranks(request):
            merge(others, kept)
            regroup()
            self.log_change(request, kept, line)
        messages.success(request, line)
