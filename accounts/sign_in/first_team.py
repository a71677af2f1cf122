"""Every new account is in a team: the one that invited it, or one of its own."""

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.shortcuts import render

from accounts import invitations
from accounts.forms import TeamForm
from accounts.teams import create_team

DEFAULT_NAME = "My team"  # not made from the address, since a team's name is no secret


def give_first_team(
    request: HttpRequest, user: User, sociallogin: SocialLogin | None = None, **kwargs: object
) -> None:
    """For allauth's signal `user_signed_up`."""
    invitation = invitations.kept_for_sign_up(request)
    was_invited = request.session.pop(invitations.SESSION_KEY, None) is not None
    if invitation and invitations.accept(invitation, user):
        return
    if not settings.ACCOUNT_SIGNUP_ENABLED:
        user.delete()  # somebody else used the invitation while this account was being saved
        raise ImmediateHttpResponse(render(request, "account/signup_closed.html"))
    if was_invited:
        messages.warning(request, "The invitation no longer works, so you have a team of your own.")
    name = sociallogin.account.extra_data.get("login") if sociallogin else request.POST.get("team")
    form = TeamForm({"name": name})
    create_team(form.cleaned_data["name"] if form.is_valid() else DEFAULT_NAME, user)
