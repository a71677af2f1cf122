"""Each process caches the public pages until the board's revision changes.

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
from django.utils import timezone
from django.utils.cache import get_conditional_response

from leaderboard.board.filters import Filters
from leaderboard.board_lock import current_revision
from leaderboard.pages.rendering import TooManyPagesWaiting, render_once
from leaderboard.site import offered_benchmarks
from validation.limits import MIB

MOST_BYTES = 64 * MIB  # in each process
LARGEST_KEPT = MOST_BYTES // 2
ENTRY_BYTES = 1024  # roughly what a page's headers and its place in the cache take
EXPORT_PARAMETERS = tuple(Filters.model_fields)
_BOARD_PARAMETERS = (*EXPORT_PARAMETERS, "page")
_QUESTION_PARAMETERS = (*_BOARD_PARAMETERS, "group", "difficulty", "errors")
PARAMETERS = (*_BOARD_PARAMETERS, "per_page", "a", "b", "r", "group", "difficulty", "errors")
# The parameters that each route reads, by the route's name. Any other route gets `PARAMETERS`.
_PARAMETERS_READ: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("home", "board", "matrix"), _BOARD_PARAMETERS),
    **dict.fromkeys(("questions", "question"), _QUESTION_PARAMETERS),
    "compare": ("a", "b", "r", "page"),
    "memories": ("page",),
    "head_to_head": ("first", "second", "page"),
    "results": (*_BOARD_PARAMETERS, "per_page"),
    **dict.fromkeys(("results_csv", "cohort_latex", "cohort_markdown"), EXPORT_PARAMETERS),
    **dict.fromkeys(("snapshot", "snapshot_csv"), ("cohort",)),
    **dict.fromkeys(("snapshots", "snapshot_latex", "snapshot_markdown"), ()),
    **dict.fromkeys(("result", "item", "badge", "memory"), ()),
    **dict.fromkeys(("about", "method", "logo", "feed", "benchmarks"), ()),
}
REPEATED = ("r",)

View = Callable[..., HttpResponse]


class _Page(NamedTuple):
    status: int
    headers: dict[str, str]
    plain: bytes
    compressed: bytes

    @property
    def size(self) -> int:
        return len(self.plain) + len(self.compressed) + ENTRY_BYTES


class _Pages:
    """Keeps the most recently used pages of one revision.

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
    """Cache a view whose answer is the same for everyone, and add compression and an ETag.

    The view sees only the query parameters that `_PARAMETERS_READ` lists for its route.
    """

    @wraps(view)
    def cached(request: HttpRequest, *args: object, **kwargs: object) -> HttpResponse:
        if request.method not in ("GET", "HEAD"):
            return HttpResponse(status=405, headers={"Allow": "GET, HEAD"})
        _drop_ignored_parameters(request)
        address = (request.scheme, request.get_host(), request.path, sorted(request.GET.lists()))
        today = timezone.localdate()  # An export says on which day it was taken.
        key = hashlib.sha256(ascii((address, today)).encode()).digest()
        revision = current_revision()

        def render() -> _Page:
            page = _page_from(view(request, *args, **kwargs))
            if page.status == 200:
                _pages.keep(revision, key, page)
            return page

        try:
            page = _pages.get(revision, key) or render_once((revision, key), render)
        except TooManyPagesWaiting:
            message = "Too many pages are being prepared just now. Try again in a moment.\n"
            return HttpResponse(message, "text/plain", 503, headers={"Retry-After": "5"})
        return _answer(request, page)

    return cached


def streamed_by_revision(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Give an ETag to a view whose answer is too large to cache, so that clients get a 304.

    An answer that sets its own `Cache-Control` is for one reader, and gets no ETag.
    """

    @wraps(view)
    def tagged(request: HttpRequest, *args: object, **kwargs: object) -> HttpResponseBase:
        etag = f'W/"{current_revision()}"'
        response = get_conditional_response(request, etag) or view(request, *args, **kwargs)
        if response.status_code in (200, 304) and "Cache-Control" not in response:
            response["ETag"] = etag
            response["Cache-Control"] = "no-cache"
        return response

    return tagged


def _drop_ignored_parameters(request: HttpRequest) -> None:
    """Remove unread parameters from the request, so that none gets into a cached page's links."""
    read = _parameters_read(request)
    kept = {}
    for name, values in request.GET.lists():  # the links keep the order that the reader gave
        if name not in read:
            continue
        counted = values if name in REPEATED else values[-1:]
        kept[name] = [value for value in counted if value]  # a form sends its empty boxes too
    request.META["QUERY_STRING"] = urlencode(kept, doseq=True)
    request.GET = QueryDict(request.META["QUERY_STRING"])


def _parameters_read(request: HttpRequest) -> tuple[str, ...]:
    route = request.resolver_match.url_name if request.resolver_match else None
    if route == "home" and request.GET and len(offered_benchmarks()) != 1:
        return ()  # the home page is a board only on a site with one benchmark
    return _PARAMETERS_READ.get(route or "", PARAMETERS)


def _page_from(response: HttpResponse) -> _Page:
    if response.status_code != 200:
        return _Page(response.status_code, dict(response.headers), response.content, b"")
    headers = {
        **response.headers,
        "ETag": f'W/"{hashlib.sha256(response.content).hexdigest()[:32]}"',
        "Cache-Control": "no-cache",
        "Vary": "Accept-Encoding",
    }
    return _Page(200, headers, response.content, gzip.compress(response.content, 6))


def _answer(request: HttpRequest, page: _Page) -> HttpResponse:
    if page.status != 200:
        return HttpResponse(page.plain, status=page.status, headers=page.headers)
    if "gzip" in request.META.get("HTTP_ACCEPT_ENCODING", ""):
        response = HttpResponse(page.compressed, headers=page.headers)
        response["Content-Encoding"] = "gzip"
    else:
        response = HttpResponse(page.plain, headers=page.headers)
    if "HTTP_IF_NONE_MATCH" not in request.META:
        return response
    return get_conditional_response(request, page.headers["ETag"], response=response) or response
