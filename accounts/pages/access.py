"""These decorators decide who gets a page, and keep private pages out of caches."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any, TypeVar, cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from accounts.models import Team
from accounts.teams import locked

View = Callable[..., Any]
Response = TypeVar("Response", bound=HttpResponseBase)


def keep_private(response: Response) -> Response:
    """Keep a page out of caches and search engines, and its address out of referrers."""
    add_never_cache_headers(response)
    # Under `no-referrer`, browsers would send `Origin: null`, which fails the CSRF check.
    response["Referrer-Policy"] = "strict-origin"
    response["X-Robots-Tag"] = "noindex"
    return response


def private(view: View) -> View:
    @wraps(view)
    def kept_private(request: HttpRequest, **arguments: object) -> HttpResponse:
        return keep_private(view(request, **arguments))

    return kept_private


def for_user(view: View) -> View:
    """Require a signed-in user, and pass that user to the view."""

    @wraps(view)
    def with_user(request: HttpRequest, **arguments: object) -> HttpResponse:
        return view(request, cast(User, request.user), **arguments)

    return login_required(with_user)


def for_member(view: View) -> View:
    """Pass the view the user and their team. A POST holds the team's lock throughout."""

    @wraps(view)
    def with_team(request: HttpRequest, user: User, pk: int, **arguments: object) -> HttpResponse:
        own = Team.objects.of(user).filter(pk=pk)
        is_change = request.method == "POST"
        with transaction.atomic() if is_change else nullcontext():
            if is_change:
                locked(own)
            team = own.first()  # Whoever held the lock before may have removed this user.
            if team is None:
                raise Http404("You are not a member of a team at this address.")
            return view(request, user, team, **arguments)

    return for_user(with_team)


def notice(request: HttpRequest, status: int, title: str, message: str) -> HttpResponse:
    context = {"title": title, "message": message}
    return render(request, "accounts/notice.html", context, status=status)
