"""Public pages, kept in each process until the board's revision changes.

The revision is read from the database on every request, so a change shows at once in every
process, and pages do not depend on Redis.
"""

import gzip
import hashlib
from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import NamedTuple
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.utils.cache import get_conditional_response

from leaderboard.board.filters import Filters
from leaderboard.board.lock import current_revision
from validation.limits import MIB

MOST_BYTES = 64 * MIB  # in each process
LARGEST_KEPT = MOST_BYTES // 2
ENTRY_BYTES = 1024  # roughly what a page's headers and its place in the cache take
EXPORT_PARAMETERS = tuple(Filters.model_fields)
PARAMETERS = (
    *EXPORT_PARAMETERS,
    "page",
    "per_page",
    "a",
    "b",
    "r",
    "group",
    "difficulty",
    "errors",
)
REPEATED = ("r",)

View = Callable[..., HttpResponse]


class _Page(NamedTuple):
    headers: dict[str, str]
    plain: bytes
    compressed: bytes

    @property
    def size(self) -> int:
        return len(self.plain) + len(self.compressed) + ENTRY_BYTES


class _Pages:
    """The most recently used pages of one revision.

    Django's own cache counts entries and not bytes, and copies a value at every use.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._revision = ""
        self._pages: OrderedDict[bytes, _Page] = OrderedDict()
        self._size = 0

    def get(self, revision: str, key: bytes) -> _Page | None:
        with self._lock:
            if revision != self._revision:
                self._revision = revision
                self._pages.clear()
                self._size = 0
            if key in self._pages:
                self._pages.move_to_end(key)
            return self._pages.get(key)

    def keep(self, revision: str, key: bytes, page: _Page) -> None:
        with self._lock:
            if revision != self._revision or key in self._pages or page.size > LARGEST_KEPT:
                return
            self._pages[key] = page
            self._size += page.size
            while self._size > MOST_BYTES:
                _, oldest = self._pages.popitem(last=False)
                self._size -= oldest.size


_pages = _Pages()


def cached_by_revision(view: View) -> View:
    """For views whose answer is the same for everyone. Adds compression and an ETag.

    The view sees only the query parameters in `PARAMETERS`.
    """

    @wraps(view)
    def cached(request: HttpRequest, *args: object, **kwargs: object) -> HttpResponse:
        if request.method not in ("GET", "HEAD"):
            return HttpResponse(status=405, headers={"Allow": "GET, HEAD"})
        _drop_unknown_parameters(request)
        address = (request.scheme, request.get_host(), request.path, sorted(request.GET.lists()))
        key = hashlib.sha256(ascii(address).encode()).digest()
        revision = current_revision()
        page = _pages.get(revision, key)
        if page is None:
            fresh = view(request, *args, **kwargs)
            if fresh.status_code != 200:
                return fresh
            page = _page_from(fresh)
            _pages.keep(revision, key, page)
        return _answer(request, page)

    return cached


def streamed_by_revision(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """For an answer that is too large to keep. Whoever has the current one gets a 304."""

    @wraps(view)
    def tagged(request: HttpRequest, *args: object, **kwargs: object) -> HttpResponseBase:
        etag = f'W/"{current_revision()}"'
        response = get_conditional_response(request, etag) or view(request, *args, **kwargs)
        if response.status_code in (200, 304):
            response["ETag"] = etag
            response["Cache-Control"] = "no-cache"
        return response

    return tagged


def _drop_unknown_parameters(request: HttpRequest) -> None:
    """From the request itself, so that none reaches the links of a page that others will get."""
    known = EXPORT_PARAMETERS if request.path.endswith(".csv") else PARAMETERS
    kept = {
        name: values if name in REPEATED else values[-1:]
        for name, values in request.GET.lists()
        if name in known
    }
    request.META["QUERY_STRING"] = urlencode(kept, doseq=True)
    request.GET = QueryDict(request.META["QUERY_STRING"])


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
