"""Debug mode shows settings and source to whoever asks, so it is kept to loopback."""

import ipaddress
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseForbidden

from validation.limits import SettingError

PACKAGES = ("leaderboard", "memboard", "submissions", "validation")
ROOT = Path(__file__).resolve().parents[2]

Handler = Callable[[HttpRequest], HttpResponse]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def require_loopback(host: str) -> None:
    if settings.DEBUG and not is_loopback(host):
        raise SettingError(f"MEMBOARD_DEBUG is for loopback only, so it cannot listen on {host}.")


def loopback_only(get_response: Handler) -> Handler:
    """This middleware refuses remote requests, even behind a proxy or another web server."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_forwarded = "X-Forwarded-For" in request.headers or "Forwarded" in request.headers
        if is_forwarded or not is_loopback(request.META["REMOTE_ADDR"]):
            return HttpResponseForbidden("MEMBOARD_DEBUG is on, so only loopback is served.")
        return get_response(request)

    return middleware


def source_state() -> dict[Path, int]:
    """Return when each source file was last saved, or nothing unless debug mode is on."""
    if not settings.DEBUG:
        return {}
    files = [file for package in PACKAGES for file in (ROOT / package).rglob("*.py")]
    files += settings.TEMPLATES_DIR.rglob("*.*")
    return {file: file.stat().st_mtime_ns for file in files if file.exists()}
