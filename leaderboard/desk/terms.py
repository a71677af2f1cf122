"""Known harnesses and models in the admin. Any change to them regroups the board."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from leaderboard.desk.base import DeskAdmin, ReasonForm, may, reasoned_action
from leaderboard.models import Alias, Term
from leaderboard.names import Names, merge
from leaderboard.placement import regroup
from leaderboard.revision import changing_board


class TermForm(forms.ModelForm):
    spellings = forms.CharField(
        label="Aliases",
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text="One on each line. Case, punctuation, a harness's version and a model's vendor prefix need none.",
    )
    reason = ReasonForm.base_fields["reason"]

    class Meta:
        model = Term
        fields = ("vocabulary", "name", "label")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["spellings"] = "\n".join(map(str, self.instance.aliases.all()))

    def clean_spellings(self) -> list[str]:
        spellings = [
            line.strip() for line in self.cleaned_data["spellings"].splitlines() if line.strip()
        ]
        if any(len(spelling) > 120 for spelling in spellings):
            raise forms.ValidationError("An alias has up to 120 characters.")
        return spellings

    def clean(self) -> None:
        super().clean()
        given, names = self.cleaned_data, Names()
        for spelling in filter(
            None, [given.get("name"), given.get("label"), *given.get("spellings", ())]
        ):
            other = names.find(given.get("vocabulary", ""), spelling)
            if other and other.pk != self.instance.pk:
                raise forms.ValidationError(
                    f"“{spelling}” already means {other}. Merge the two instead."
                )
        if self.instance.pk and given.get("name") != self.instance.name:
            given.get("spellings", []).append(
                self.instance.name
            )  # results and shipped rows still use the old name


class MergeForm(ReasonForm):
    keep = forms.ModelChoiceField(Term.objects.all(), label="The name to keep")
    field_order = ("keep", "reason")


class TermAdmin(DeskAdmin):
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
        with changing_board():
            return super().changeform_view(request, *args, **kwargs)

    def save_model(self, request: HttpRequest, term: Term, form: TermForm, change: bool) -> None:
        term.save()
        term.aliases.all().delete()
        Alias.objects.bulk_create(
            Alias(term=term, spelling=text) for text in form.cleaned_data["spellings"]
        )
        regroup()

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: Any, add: bool = False
    ) -> Any:
        aliases = ", ".join(form.cleaned_data["spellings"]) or "none"
        return f"{'Added' if add else 'Changed'}, with the aliases {aliases}: {form.cleaned_data['reason']}"

    @reasoned_action(
        "Merge",
        "merge",
        "These become aliases of the name kept, and their cohorts become one.",
        MergeForm,
    )
    def merge_terms(
        self, request: HttpRequest, chosen: QuerySet[Term], answers: dict[str, Any]
    ) -> None:
        kept, others = answers["keep"], list(chosen.exclude(pk=answers["keep"].pk))
        if not others or any(term.vocabulary != kept.vocabulary for term in others):
            messages.error(
                request,
                "Choose other harnesses to merge into a harness, or other models into a model.",
            )
            return
        line = f"Merged {', '.join(map(str, others))} into {kept}: {answers['reason']}"
        with changing_board():
            merge(others, kept)
            regroup()
            self.log_change(request, kept, line)
        messages.success(request, line)
