"""Every admin action asks for a reason, has a permission of its own, and is logged."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Model, QuerySet, URLField
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from leaderboard.models import Result
from validation.text import counted

Answers = dict[str, Any]  # the cleaned data of an action's form
MOST_LISTED = 200  # A confirmation page lists at most this many of the selected rows.


class ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=1000,
        widget=forms.TextInput({"size": 70}),
        help_text="Your reason is kept in the log.",
    )


class SelectionForm(forms.Form):
    """Carries the selected ids through a confirmation, in one field since Django allows 1,000."""

    seen = forms.JSONField(required=False, widget=forms.HiddenInput)  # each id's fingerprint
    occasion = forms.CharField(required=False, widget=forms.HiddenInput)  # reveals a form resent

    def clean_seen(self) -> dict[str, str]:
        seen = self.cleaned_data["seen"] or {}
        if not isinstance(seen, dict):
            raise forms.ValidationError("Choose the rows again.")
        return seen


class HarnessForm(ReasonForm):
    harness = forms.CharField(
        max_length=120,
        required=False,
        help_text="Type the right harness, or leave this empty to confirm the present one.",
    )
    field_order: tuple[str, ...] = ("harness", "reason")


class ActionAdmin(admin.ModelAdmin):
    """An admin whose records can be changed only through its actions."""

    formfield_overrides = {URLField: {"assume_scheme": "https"}}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    @property
    def media(self) -> forms.Media:
        return super().media + forms.Media(css={"all": ["leaderboard/admin.css"]})

    def fingerprint(self, chosen: Any) -> str:
        """Return a digest of the record, so that an action can tell if it has changed."""
        return ""

    def describe(self, chosen: Any, action: str) -> str:
        """Return the record's line on an action's confirmation page."""
        return str(chosen)

    def page(
        self, request: HttpRequest, template: str, title: str, **context: object
    ) -> TemplateResponse:
        frame = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, template, frame | context)


def may(verb: str) -> Callable[[ActionAdmin, HttpRequest], bool]:
    """Make a `has_<verb>_permission` method that checks the permission `<verb>_<model>`."""

    def has_permission(model_admin: ActionAdmin, request: HttpRequest) -> bool:
        options = model_admin.opts
        return request.user.has_perm(f"{options.app_label}.{verb}_{options.model_name}")

    return has_permission


@contextmanager
def warning_of_lost_ranks(request: HttpRequest) -> Iterator[None]:
    """Tell the maintainer if a change of harness takes ranks away, as it may from a study."""
    listed = Result.objects.filter(is_listed=True)
    had_rank = set(listed.filter(is_ranked=True).values_list("pk", flat=True))
    yield
    unranked = listed.filter(is_ranked=False).values_list("pk", flat=True)
    if lost := had_rank.intersection(unranked):
        messages.warning(
            request,
            f"This took the rank from {counted(len(lost), 'result')}. A run ranks only in a study, "
            "or on a known harness with all its conditions stated.",
        )


Act = Callable[[Any, HttpRequest, QuerySet, Answers], HttpResponse | None]
Action = Callable[[ActionAdmin, HttpRequest, QuerySet], HttpResponse | None]


def reasoned_action(
    title: str, permission: str, explanation: str, form_class: type[ReasonForm] = ReasonForm
) -> Callable[[Act], Action]:
    """Make an admin action that first shows the selection and a form, then gets the answers."""

    def decorate(act: Act) -> Action:
        def action(
            model_admin: ActionAdmin, request: HttpRequest, chosen: QuerySet
        ) -> HttpResponse | None:
            posted = request.POST if "confirmed" in request.POST else None
            form = form_class(posted, initial={"reason": request.POST.get("reason")})
            selection = SelectionForm(request.POST)
            carried = selection.cleaned_data if selection.is_valid() else {}
            seen = carried.get("seen", {})
            if seen:
                chosen = model_admin.get_queryset(request).filter(pk__in=seen)
            if form.is_valid():
                return act(model_admin, request, chosen, form.cleaned_data | carried)
            seen = seen or {str(each.pk): model_admin.fingerprint(each) for each in chosen}
            return model_admin.page(
                request,
                "leaderboard/admin/confirm.html",
                title,
                form=form,
                selection=SelectionForm(initial={"seen": seen, "occasion": secrets.token_hex()}),
                first_id=next(iter(seen), ""),
                lines=[model_admin.describe(each, act.__name__) for each in chosen[:MOST_LISTED]],
                unlisted=max(0, len(seen) - MOST_LISTED),
                explanation=explanation,
                action=act.__name__,
            )

        action.__name__ = act.__name__
        return admin.action(description=title, permissions=[permission])(action)

    return decorate
