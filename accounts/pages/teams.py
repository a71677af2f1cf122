from collections.abc import Callable

from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from accounts.forms import InvitationForm, TeamForm, TokenForm
from accounts.invitations import invite
from accounts.links import full_link
from accounts.models import INVITATION_DAYS, Team
from accounts.pages.access import for_member, for_user
from accounts.teams import create_team
from accounts.tokens import issue_token


@for_user
def teams(request: HttpRequest, user: User) -> HttpResponse:
    own = Team.objects.of(user)
    if len(own) == 1:
        return redirect("team", own[0].pk)
    return render(request, "accounts/teams.html", {"teams": own, "form": TeamForm()})


@for_user
def new_team(request: HttpRequest, user: User) -> HttpResponse:
    """Create a team. If the user has one of that name, as after a double click, open it."""
    form = TeamForm(request.POST or None)
    own = Team.objects.of(user)
    if not form.is_valid():
        return render(request, "accounts/teams.html", {"teams": own, "form": form})
    if refusal := ratelimit.consume_or_429(request, action="new_team"):
        return refusal
    name = form.cleaned_data["name"]
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        made = own.filter(name=name).first() or create_team(name, user)
    return redirect("team", made.pk)


@for_member
def team_page(
    request: HttpRequest, user: User, team: Team, on_rename: Callable[[Team], None] | None = None
) -> HttpResponse:
    former_name = team.name
    action = ACTIONS.get(request.POST.get("action", ""), _show)
    response = action(request, user, team)
    if on_rename and team.name != former_name:
        on_rename(team)
    return response


def _show(request: HttpRequest, user: User, team: Team, **shown: object) -> HttpResponse:
    tokens = team.tokens.filter(revoked_at=None).select_related("created_by")
    invitations = team.invitations.open().select_related("created_by")
    context = {
        "team": team,
        "memberships": team.memberships.select_related("user"),
        "tokens": tokens,
        "invitations": invitations,
        "invitation_days": INVITATION_DAYS,
        "name_form": TeamForm(initial={"name": team.name}),
        "token_form": TokenForm(existing=tokens),
        "invitation_form": InvitationForm(existing=invitations),
    }
    return render(request, "accounts/team.html", context | shown)


def _done(request: HttpRequest, team: Team, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("team", team.pk)


def _rename(request: HttpRequest, user: User, team: Team) -> HttpResponse:
    form = TeamForm(request.POST)
    if not form.is_valid():
        return _show(request, user, team, name_form=form)
    team.name = form.cleaned_data["name"]
    team.save(update_fields=["name"])
    return _done(request, team, "The team has its new name.")


def _make_token(request: HttpRequest, user: User, team: Team) -> HttpResponse:
    """Show the secret in this response, since a redirect would have to store it on the way."""
    form = TokenForm(request.POST, existing=team.tokens.filter(revoked_at=None))
    if not form.is_valid():
        return _show(request, user, team, token_form=form)
    secret = issue_token(team, form.cleaned_data["label"], user)
    return _show(request, user, team, new_token=secret)


def _invite(request: HttpRequest, user: User, team: Team) -> HttpResponse:
    form = InvitationForm(request.POST, existing=team.invitations.open())
    if not form.is_valid():
        return _show(request, user, team, invitation_form=form)
    secret = invite(team, form.cleaned_data["label"], user)
    link = full_link(request, reverse("invitation", args=[secret]))
    return _show(request, user, team, new_invitation=link)


def _revoke_token(request: HttpRequest, user: User, team: Team) -> HttpResponse:
    team.tokens.filter(pk=_chosen(request)).revoke()
    return _done(request, team, "That token no longer works.")


def _revoke_invitation(request: HttpRequest, user: User, team: Team) -> HttpResponse:
    chosen = team.invitations.filter(pk=_chosen(request), closed_at=None)
    if chosen.update(closed_at=timezone.now()):
        return _done(request, team, "That invitation no longer works.")
    messages.warning(request, "That invitation was used or revoked already. Check the members.")
    return redirect("team", team.pk)


def _chosen(request: HttpRequest) -> int:
    try:
        return int(request.POST.get("id", ""))
    except ValueError:
        return 0


ACTIONS = {
    "rename": _rename,
    "make_token": _make_token,
    "invite": _invite,
    "revoke_token": _revoke_token,
    "revoke_invitation": _revoke_invitation,
}
