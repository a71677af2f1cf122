from typing import Any

from allauth.account.adapter import get_adapter
from django import forms
from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.deletion import may_delete_own_account
from accounts.models import Team
from accounts.pages.access import for_user, notice
from accounts.teams import has_other_members, locked


class DeletionForm(forms.Form):
    """An account that signs in only with GitHub has no password to ask for."""

    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, *args: Any, user: User) -> None:
        super().__init__(*args)
        self.user = user
        if not user.has_usable_password():
            del self.fields["password"]

    def clean_password(self) -> None:
        if not get_adapter().reauthenticate(self.user, self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


@for_user
def account(request: HttpRequest, user: User) -> HttpResponse:
    return render(request, "accounts/account.html", {"may_delete": may_delete_own_account(user)})


@for_user
def delete(request: HttpRequest, user: User) -> HttpResponse:
    if not may_delete_own_account(user):
        return notice(
            request,
            403,
            "A maintainer's account is not deleted here",
            "The admin's log would lose what you did. Ask another maintainer to deactivate it.",
        )
    form = DeletionForm(request.POST if request.method == "POST" else None, user=user)
    if form.is_valid():
        if _delete_as_shown(user, request.POST.getlist("ends")):
            auth.logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("account_login")
        messages.warning(request, "Nothing was deleted: your teams have changed. Read this again.")
    ending = _ending_teams(user)
    staying = [team for team in Team.objects.of(user) if team not in ending]
    context = {"form": form, "ending": ending, "staying": staying}
    return render(request, "accounts/delete.html", context)


def _ending_teams(user: User) -> list[Team]:
    return [team for team in Team.objects.of(user) if not has_other_members(team, user)]


@transaction.atomic
def _delete_as_shown(user: User, shown_to_end: list[str]) -> bool:
    locked(Team.objects.of(user))
    if any(str(team.pk) not in shown_to_end for team in _ending_teams(user)):
        return False
    User.objects.filter(pk=user.pk).delete()
    return True
