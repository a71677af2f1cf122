"""Answer a request that no view handled, with an error page or, under /api/, a JSON error."""

from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views import defaults

API = "/api/"


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "Check the address, and try again."
    if isinstance(exception, DisallowedHost):
        message = (
            "This site does not answer to that name. If you run it under a new one, "
            "set MEMBOARD_PUBLIC_URL or MEMBOARD_ALLOWED_HOSTS."
        )
    elif isinstance(exception, RequestDataTooBig | TooManyFieldsSent):
        message = "It holds more than the site takes at once. Send less at a time."
    return _answer(request, 400, "request_malformed", "That request cannot be read", message)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Show the reason that a view gave. The URL resolver's reason is a dictionary, so hide it."""
    reason = exception.args[0] if exception.args and isinstance(exception.args[0], str) else ""
    message = reason or "There is no page at this address."
    return _answer(request, 404, "not_found", "Not here", message)


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path.startswith(API):
        return _json(500, "server_error", "Our side failed. Try again in a moment.")
    return defaults.server_error(request)


def _answer(request: HttpRequest, status: int, code: str, title: str, message: str) -> HttpResponse:
    if request.path.startswith(API):
        return _json(status, code, message)
    return render(request, "error.html", {"title": title, "message": message}, status=status)


def _json(status: int, code: str, message: str) -> HttpResponse:
    return JsonResponse({"code": code, "detail": message, "problems": []}, status=status)
