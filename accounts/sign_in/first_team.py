"""Every new account is in a team: the one that invited it, or one of its own."""

from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.shortcuts import render

from accounts import invitations
from accounts.forms import TeamForm
from accounts.models import Invitation, Team
from accounts.teams import create_team

DEFAULT_NAME = "My team"  # It is not made from the address, since a team's name is no secret.


def give_first_team(
    request: HttpRequest, user: User, sociallogin: SocialLogin | None = None, **kwargs: object
) -> None:
    """On the signal `user_signed_up`, put the user in the inviting team or in a new one."""
    invitation = invitations.kept_for_sign_up(request)
    must_confirm = settings.SENDS_MAIL and not sociallogin
    if invitation and must_confirm and invitations.await_confirmation(invitation, user):
        return  # The session keeps the invitation, for signing up again with a corrected address.
    was_invited = request.session.pop(invitations.SESSION_KEY, None) is not None
    if invitation and invitations.accept(invitation, user):
        return
    name = sociallogin.account.extra_data.get("login") if sociallogin else request.POST.get("team")
    _give_own_team(request, user, name, was_invited)


def join_on_confirming(request: HttpRequest, email_address: EmailAddress, **kwargs: object) -> None:
    """On the signal `email_confirmed`, from any browser, use the user's waiting invitation."""
    _use_awaiting_invitation(request, email_address.user)


def join_on_signing_in(request: HttpRequest, user: User, **kwargs: object) -> None:
    """On the signal `user_logged_in`, use an invitation that the user opened beforehand."""
    _use_awaiting_invitation(request, user)  # The site may have stopped sending mail.
    invitation = invitations.kept_for_sign_up(request)
    request.session.pop(invitations.SESSION_KEY, None)
    if invitation is None or invitation.team in Team.objects.of(user):
        return
    if invitations.accept(invitation, user):
        messages.success(request, f"You have joined the team {invitation.team}.")


def _use_awaiting_invitation(request: HttpRequest, user: User) -> None:
    awaiting = Invitation.objects.filter(awaited_user=user)
    invitation = awaiting.first()
    # Only one of two requests at once, as from a double click, gets past this update.
    if invitation is None or not awaiting.update(awaited_user=None):
        return
    if not invitations.accept(invitation, user):
        _give_own_team(request, user, DEFAULT_NAME, was_invited=True)


def _give_own_team(request: HttpRequest, user: User, name: str | None, was_invited: bool) -> None:
    if not settings.ACCOUNT_SIGNUP_ENABLED and user.last_login is None:
        user.delete()  # The invitation that let this account in has closed since.
        raise ImmediateHttpResponse(render(request, "account/signup_closed.html"))
    if was_invited:
        messages.warning(request, "The invitation no longer works, so you have a team of your own.")
    form = TeamForm({"name": name})
    create_team(form.cleaned_data["name"] if form.is_valid() else DEFAULT_NAME, user)
