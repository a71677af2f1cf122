"""Public pages, kept in each process until the board's revision changes.

The revision is read from the database on every request, so a change shows at once in every process, and pages
do not depend on Redis.
"""

import gzip
import hashlib
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.cache import caches
from django.http import HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response

from leaderboard.revision import current_revision

LARGEST_KEPT = 512 * 1024

View = Callable[..., HttpResponse]


def cached_by_revision(view: View) -> View:
    """For views whose answer is the same for everyone. Adds compression and an ETag."""

    @wraps(view)
    def cached(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method not in ("GET", "HEAD"):
            return HttpResponse(status=405, headers={"Allow": "GET, HEAD"})
        compress = "gzip" in request.META.get("HTTP_ACCEPT_ENCODING", "")
        key = hashlib.sha256(
            f"{current_revision()} {request.build_absolute_uri()}".encode()
        ).hexdigest()
        if (kept := caches["pages"].get(key)) is None:
            fresh = view(request, *args, **kwargs)
            if fresh.status_code != 200:
                return fresh
            etag = f'W/"{hashlib.sha256(fresh.content).hexdigest()[:32]}"'
            headers = {
                **fresh.headers,
                "ETag": etag,
                "Cache-Control": "no-cache",
                "Vary": "Accept-Encoding",
            }
            kept = headers, fresh.content, gzip.compress(fresh.content, 6)
            if len(fresh.content) <= LARGEST_KEPT:
                caches["pages"].set(key, kept, None)
        headers, plain, compressed = kept
        response = HttpResponse(compressed if compress else plain, headers=headers)
        if compress:
            response["Content-Encoding"] = "gzip"
        if "HTTP_IF_NONE_MATCH" in request.META:
            return get_conditional_response(request, headers["ETag"], response=response) or response
        return response

    return cached
