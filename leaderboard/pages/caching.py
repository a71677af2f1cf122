"""Public pages, kept in each process until the board's revision changes.

The revision is read from the database on every request, so a change shows at once in every
process, and pages do not depend on Redis.
"""

import gzip
import hashlib
from collections.abc import Callable
from functools import wraps
from typing import NamedTuple

from django.core.cache import caches
from django.http import HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response

from leaderboard.board.lock import current_revision

LARGEST_KEPT = 512 * 1024

View = Callable[..., HttpResponse]


class _Page(NamedTuple):
    headers: dict[str, str]
    plain: bytes
    compressed: bytes


def cached_by_revision(view: View) -> View:
    """For views whose answer is the same for everyone. Adds compression and an ETag."""

    @wraps(view)
    def cached(request: HttpRequest, *args: object, **kwargs: object) -> HttpResponse:
        if request.method not in ("GET", "HEAD"):
            return HttpResponse(status=405, headers={"Allow": "GET, HEAD"})
        address = request.build_absolute_uri()
        key = hashlib.sha256(f"{current_revision()} {address}".encode()).hexdigest()
        page = caches["pages"].get(key)
        if page is None:
            fresh = view(request, *args, **kwargs)
            if fresh.status_code != 200:
                return fresh
            page = _page_from(fresh)
            if len(page.plain) <= LARGEST_KEPT:
                caches["pages"].set(key, page, timeout=None)
        return _answer(request, page)

    return cached


def _page_from(response: HttpResponse) -> _Page:
    headers = {
        **response.headers,
        "ETag": f'W/"{hashlib.sha256(response.content).hexdigest()[:32]}"',
        "Cache-Control": "no-cache",
        "Vary": "Accept-Encoding",
    }
    return _Page(headers, response.content, gzip.compress(response.content, 6))


def _answer(request: HttpRequest, page: _Page) -> HttpResponse:
    if "gzip" in request.META.get("HTTP_ACCEPT_ENCODING", ""):
        response = HttpResponse(page.compressed, headers=page.headers)
        response["Content-Encoding"] = "gzip"
    else:
        response = HttpResponse(page.plain, headers=page.headers)
    if "HTTP_IF_NONE_MATCH" not in request.META:
        return response
    return get_conditional_response(request, page.headers["ETag"], response=response) or response
