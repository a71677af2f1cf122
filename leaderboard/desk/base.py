"""What the desk's pages share: an action asks why, has a permission of its own, and is logged."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet, URLField
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse


class ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=1000, widget=forms.TextInput({"size": 70}), help_text="It goes in the log."
    )


class DeskAdmin(admin.ModelAdmin):
    """Read-only, but for its actions. An action's permission `verb` is the model's permission `verb_model`."""

    formfield_overrides = {URLField: {"assume_scheme": "https"}}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def page(
        self, request: HttpRequest, template: str, title: str, **context: Any
    ) -> TemplateResponse:
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "title": title,
            **context,
        }
        return TemplateResponse(request, template, context)


def may(verb: str) -> Callable[[DeskAdmin, HttpRequest], bool]:
    """For a class's `has_<verb>_permission`."""
    return lambda desk, request: request.user.has_perm(
        f"{desk.opts.app_label}.{verb}_{desk.opts.model_name}"
    )


Act = Callable[[Any, HttpRequest, QuerySet, dict[str, Any]], HttpResponse | None]


def reasoned_action(
    title: str, permission: str, explanation: str, form_class: type[ReasonForm] = ReasonForm
) -> Callable[[Act], Any]:
    """An action that first shows the selection and a form, then gets that form's answers."""

    def decorate(act: Act) -> Any:
        def action(desk: DeskAdmin, request: HttpRequest, chosen: QuerySet) -> HttpResponse | None:
            answers = request.POST if "confirmed" in request.POST else None
            form = form_class(answers, initial={"reason": request.POST.get("reason")})
            if form.is_valid():
                return act(desk, request, chosen, form.cleaned_data)
            context = {
                "form": form,
                "chosen": chosen,
                "explanation": explanation,
                "action": act.__name__,
            }
            return desk.page(request, "leaderboard/desk/confirm.html", title, **context)

        action.__name__ = act.__name__
        return admin.action(description=title, permissions=[permission])(action)

    return decorate
