"""These ways of signing in work only if the operator has set up mail or GitHub."""

from functools import wraps
from typing import Any

from allauth.account import views
from allauth.decorators import rate_limit
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.module_loading import import_string

from accounts.pages.access import View, notice


def with_mail(view: View) -> View:
    @wraps(view)
    def if_mail_is_on(request: HttpRequest, **arguments: object) -> HttpResponse:
        if not settings.SENDS_MAIL:
            raise Http404("This site sends no mail. A maintainer can set a new password for you.")
        return view(request, **arguments)

    return if_mail_is_on


def with_github(name: str) -> View:
    """Import the view at its first use, since the provider brings several large libraries."""

    def if_github_is_on(request: HttpRequest) -> HttpResponse:
        if not settings.GITHUB_URL:
            raise Http404("This site has no sign-in with GitHub.")
        return import_string(f"allauth.socialaccount.{name}")(request)

    return if_github_is_on


github_login = rate_limit(action="login")(with_github("providers.github.views.oauth2_login"))


class ConfirmEmailView(views.ConfirmEmailView):
    def post(self, *args: Any, **arguments: Any) -> HttpResponse:
        """Show the page about a used link, and not a bare 404, to somebody who confirms twice."""
        try:
            return super().post(*args, **arguments)
        except Http404:
            return self.get(*args, **arguments)


def too_many_requests(request: HttpRequest) -> HttpResponse:
    return notice(request, 429, "Too many tries", "Nothing was changed. Try again later.")
