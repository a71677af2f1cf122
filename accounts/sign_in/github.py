"""Decides who gets an account through GitHub. A matching address never opens an account."""

from typing import NoReturn

from allauth.account.utils import filter_users_by_email
from allauth.core import ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.http import HttpRequest

from accounts.pages.access import notice


class GitHubAdapter(DefaultSocialAccountAdapter):
    def is_auto_signup_allowed(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        """Allow or refuse, but never return False, which leads to a form for any address."""
        if refusal := ratelimit.consume_or_429(request, action="signup", limit_get=True):
            raise ImmediateHttpResponse(refusal)
        verified = [address for address in sociallogin.email_addresses if address.verified]
        if not verified:
            _refuse(request, "GitHub has verified none of your addresses. Verify one there first.")
        address = verified[0]  # allauth puts the primary address first.
        if filter_users_by_email(address.email):
            _refuse(
                request,
                f"An account has the address {address.email} already. "
                "Sign in with its password, then connect GitHub under Account.",
            )
        sociallogin.email_addresses = [address]
        sociallogin.user.email = address.email
        return True


def _refuse(request: HttpRequest, message: str) -> NoReturn:
    raise ImmediateHttpResponse(notice(request, 409, "No account was made", message))
