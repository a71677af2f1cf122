"""What the admin's pages share: an action asks why, has a permission of its own, and is logged."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model, QuerySet, URLField
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

Answers = dict[str, Any]  # the cleaned data of an action's form


class ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=1000, widget=forms.TextInput({"size": 70}), help_text="It goes in the log."
    )


class HarnessForm(ReasonForm):
    harness = forms.CharField(
        max_length=120, required=False, help_text="Leave it empty to confirm it as it stands."
    )
    field_order = ("harness", "reason")


class ActionAdmin(admin.ModelAdmin):
    """Read-only, but for its actions."""

    formfield_overrides = {URLField: {"assume_scheme": "https"}}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def page(
        self, request: HttpRequest, template: str, title: str, **context: object
    ) -> TemplateResponse:
        frame = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, template, frame | context)


def may(verb: str) -> Callable[[ActionAdmin, HttpRequest], bool]:
    """For a class's `has_<verb>_permission`: the model's permission `<verb>_<model>`."""

    def has_permission(model_admin: ActionAdmin, request: HttpRequest) -> bool:
        options = model_admin.opts
        return request.user.has_perm(f"{options.app_label}.{verb}_{options.model_name}")

    return has_permission


Act = Callable[[Any, HttpRequest, QuerySet, Answers], HttpResponse | None]
Action = Callable[[ActionAdmin, HttpRequest, QuerySet], HttpResponse | None]


def reasoned_action(
    title: str, permission: str, explanation: str, form_class: type[ReasonForm] = ReasonForm
) -> Callable[[Act], Action]:
    """An action that first shows the selection and a form, then gets that form's answers."""

    def decorate(act: Act) -> Action:
        def action(
            model_admin: ActionAdmin, request: HttpRequest, chosen: QuerySet
        ) -> HttpResponse | None:
            answers = request.POST if "confirmed" in request.POST else None
            form = form_class(answers, initial={"reason": request.POST.get("reason")})
            if form.is_valid():
                return act(model_admin, request, chosen, form.cleaned_data)
            return model_admin.page(
                request,
                "leaderboard/admin/confirm.html",
                title,
                form=form,
                chosen=chosen,
                explanation=explanation,
                action=act.__name__,
            )

        action.__name__ = act.__name__
        return admin.action(description=title, permissions=[permission])(action)

    return decorate
