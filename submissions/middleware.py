"""This middleware finds the client's address, lets probes in, and explains outages."""

import ipaddress
import logging
from collections.abc import Callable

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from submissions.uploads.stores import StoreError

Handler = Callable[[HttpRequest], HttpResponse]
PROBES = ("/healthz", "/readyz")
log = logging.getLogger(__name__)


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_trusted_proxy(text: str) -> bool:
    address = _address(text) if settings.TRUSTED_PROXIES else None
    return address is not None and any(address in network for network in settings.TRUSTED_PROXIES)


def client_address(get_response: Handler) -> Handler:
    """Set REMOTE_ADDR to the nearest hop that is not a trusted proxy. Others can be forged."""

    def middleware(request: HttpRequest) -> HttpResponse:
        hops = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
        while hops and _is_trusted_proxy(request.META["REMOTE_ADDR"]):
            address = _address(hops.pop())
            if address is None:
                break
            request.META["REMOTE_ADDR"] = str(address)
        return get_response(request)

    return middleware


def probes_at_any_host(get_response: Handler) -> Handler:
    """Let the probes answer at any host, since a load balancer names our IP address."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info in PROBES:
            request.META["HTTP_HOST"] = "localhost"
        return get_response(request)

    return middleware


class Outages(MiddlewareMixin):
    """Answers 503, which clients retry, when the database or the store is unavailable."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, StoreError | OperationalError | InterfaceError):
            return None
        part = "storage" if isinstance(error, StoreError) else "database"
        log.warning("The %s failed on %s: %s", part, request.path, error)
        detail = (
            f"The portal's {part} is unavailable or full just now. "
            "Nothing is lost: try again in a moment."
        )
        if "text/html" in request.headers.get("Accept", ""):
            context = {"title": "Back in a moment", "message": detail}
            # The site's name is in the database, which is not asked again while it is failing.
            page = render_to_string("error.html", context, request if part == "storage" else None)
            return HttpResponse(page, status=503, headers={"Retry-After": "5"})
        body = {"code": "unavailable", "detail": detail}
        return JsonResponse(body, status=503, headers={"Retry-After": "5"})
