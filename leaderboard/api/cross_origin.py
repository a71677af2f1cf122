"""Let a page on any other site read the public API, so that it can show a board's table."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.cache import has_vary_header

# A route that takes a cookie or a token must never be listed here.
_PUBLIC_ROUTES = {
    "api:benchmarks",
    "api:head_to_head",
    "api:outcomes_csv",
    "api:result",
    "api:results",
    "api:results_csv",
    "api:snapshot",
    "api:snapshot_csv",
    "api:snapshots",
}

_Handler = Callable[[HttpRequest], HttpResponse]


def allow_public_reads(get_response: _Handler) -> _Handler:
    """This middleware comes before the session's, which marks an answer that read the cookie."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        route = request.resolver_match.view_name if request.resolver_match else ""
        is_public_read = route in _PUBLIC_ROUTES and request.method in ("GET", "HEAD")
        # While a release's gold is private, its outcomes depend on who is signed in.
        if is_public_read and not has_vary_header(response, "Cookie"):
            response["Access-Control-Allow-Origin"] = "*"
        return response

    return middleware
