"""Archive downloads, and the routes through which the folder store's bytes pass."""

from contextlib import suppress
from threading import BoundedSemaphore

from django.conf import settings
from django.core import signing
from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    JsonResponse,
)
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from leaderboard.pages.access import result_with_public_evidence
from leaderboard.refusals import Refusal
from submissions.models import Submission, Upload
from submissions.uploads import protocol
from submissions.uploads.stores import part_store
from submissions.uploads.stores.base import DOWNLOAD_SECONDS
from submissions.uploads.stores.folder import DOWNLOAD_SIGNER, FolderStore, part_named

STALLED_SECONDS = 60
BUSY = "The portal is moving many files just now. Try again in a moment."
# Slow transfers may take this many of a process's threads; the rest stay free for pages.
_transfers = BoundedSemaphore(settings.WEB_THREADS * 3 // 4)


def archive_redirect(submission: Submission) -> HttpResponse:
    try:
        return redirect(protocol.download_url(submission))
    except Refusal as refusal:
        raise Http404(refusal.message) from None


def send_archive(request: HttpRequest, submission: Submission) -> HttpResponseBase:
    """Where we serve the file it comes at once, so that no link outlives the right to it."""
    signed_link = archive_redirect(submission)
    if isinstance(part_store(), FolderStore):
        return _send_file(request, submission)
    return signed_link


@require_safe
@never_cache
def evidence(request: HttpRequest, key: str) -> HttpResponseBase:
    result = result_with_public_evidence(key)
    return send_archive(request, get_object_or_404(Submission, submitted_run=result.scored_run))


@require_safe
@never_cache
def download(request: HttpRequest, ticket: str) -> HttpResponseBase:
    try:
        key = DOWNLOAD_SIGNER.unsign(ticket, max_age=DOWNLOAD_SECONDS)
    except signing.BadSignature:
        raise Http404("This download link has expired. Go back and ask for it again.") from None
    return _send_file(request, get_object_or_404(Submission.objects.with_archive(), pk=key))


def _send_file(request: HttpRequest, submission: Submission) -> HttpResponseBase:
    file = part_store().open(submission)
    if not _take_thread(request):
        file.close()
        return _refuse(503, BUSY)
    return _Download(
        file,
        as_attachment=True,
        filename=submission.file_name,
        content_type="application/octet-stream",
    )


class _Download(FileResponse):
    def close(self) -> None:
        if not self.closed:
            _transfers.release()
        super().close()


def _take_thread(request: HttpRequest) -> bool:
    """Whether a transfer may have this thread. If so, the caller releases `_transfers`."""
    if connection := request.META.get("gunicorn.socket"):
        connection.settimeout(STALLED_SECONDS)
    return _transfers.acquire(blocking=False)


@csrf_exempt
@require_http_methods(["PUT"])
def part(request: HttpRequest, ticket: str) -> HttpResponse:
    store = part_store()
    try:
        key, number = part_named(ticket)
    except signing.BadSignature:
        return _refuse(403, "This URL has expired. Ask for a fresh one.")
    submission = Submission.objects.filter(pk=key, upload=Upload.UPLOADING).first()
    if submission is None or not isinstance(store, FolderStore):
        return _refuse(409, "This upload takes no more parts.")
    if request.headers.get("Content-Length") != str(submission.part_length(number)):
        return _refuse(
            400, f"Part {number} is {submission.part_length(number)} bytes; send exactly that."
        )
    if not _take_thread(request):
        return _refuse(503, BUSY)
    try:
        store.receive(submission, number, lambda count: _read(request, count))
    except EOFError:
        return _refuse(408, "The part did not arrive whole. Send it again.")
    finally:
        _transfers.release()
    return HttpResponse()


def _read(request: HttpRequest, count: int) -> bytes:
    with suppress(OSError):  # the client's connection, not our disk
        return request.read(count)
    return b""


def _refuse(status: int, detail: str) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status)
