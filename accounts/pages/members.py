from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import invitations, teams
from accounts.models import Invitation, Team, hash_secret
from accounts.pages.access import for_member, notice


def invitation_page(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening the link changes nothing: mail scanners open links, and so can any other site."""
    matching = Invitation.objects.filter(secret_hash=hash_secret(secret))
    if joined := Team.objects.of(request.user).filter(invitations__in=matching).first():
        messages.info(request, "You are a member of this team already.")
        return redirect("team", joined.pk)
    invitation = matching.open().first()
    if invitation is None:
        return _no_invitation(request)
    if request.method != "POST":
        return render(request, "accounts/invitation.html", {"invitation": invitation})
    if not request.user.is_authenticated:
        invitations.keep_for_sign_up(request, invitation)
        return redirect("account_signup")
    if not invitations.accept(invitation, request.user):
        return _no_invitation(request)
    messages.success(request, "You have joined the team.")
    return redirect("team", invitation.team_id)


def _no_invitation(request: HttpRequest) -> HttpResponse:
    return notice(
        request,
        404,
        "This invitation does not work",
        "It was used, revoked or not copied whole, or it has expired. Ask the team for a new one.",
    )


@for_member
def leave(request: HttpRequest, user: User, team: Team) -> HttpResponse:
    """Leave the team, but ask again if it would now end because the others left meanwhile."""
    is_last = not teams.has_other_members(team, user)
    if request.method == "POST" and (not is_last or "ends" in request.POST):
        messages.success(request, f"You have left {team}.")
        teams.leave(team, user)
        return redirect("teams")
    own_tokens = team.tokens.working().filter(created_by=user)
    context = {"team": team, "is_last": is_last, "own_tokens": own_tokens}
    return render(request, "accounts/leave.html", context)


@for_member
def remove(request: HttpRequest, user: User, team: Team, membership: int) -> HttpResponse:
    chosen = team.memberships.filter(pk=membership).first()
    if chosen is None:
        messages.info(request, "That person is no longer a member.")
        return redirect("team", team.pk)
    if chosen.user == user:
        return redirect("leave_team", team.pk)
    if request.method == "POST":
        teams.remove_member(team, chosen.user)
        if "revoke_all" in request.POST:
            team.tokens.revoke()
        messages.success(request, "That person is no longer a member.")
        return redirect("team", team.pk)
    context = {
        "team": team,
        "member": chosen.user,
        "their_tokens": team.tokens.working().filter(created_by=chosen.user),
        "other_tokens": team.tokens.working().exclude(created_by=chosen.user),
    }
    return render(request, "accounts/remove.html", context)
