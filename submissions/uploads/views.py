"""These views send archives, and receive parts for the folder store."""

import logging
from typing import IO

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
from leaderboard.pages.search_engines import not_indexed
from leaderboard.refusals import Refusal
from submissions.models import Submission, Upload
from submissions.uploads import budget, protocol
from submissions.uploads.stores import UploadLost, part_store
from submissions.uploads.stores.base import DOWNLOAD_SECONDS
from submissions.uploads.stores.folder import DOWNLOAD_SIGNER, FolderStore, PartDamaged, part_named
from submissions.uploads.transfers import Transfer, begin_transfer

BUSY = "The portal is moving many files just now. Try again in a moment."
log = logging.getLogger(__name__)


def archive_redirect(submission: Submission) -> HttpResponse:
    try:
        return redirect(protocol.download_url(submission))
    except Refusal as refusal:
        raise Http404(refusal.message) from None


def send_archive(request: HttpRequest, submission: Submission) -> HttpResponseBase:
    """Send a local archive itself, so that no link outlives the right to it. Redirect to S3."""
    signed_link = archive_redirect(submission)
    if isinstance(part_store(), FolderStore):
        return _send_file(request, submission)
    return signed_link


@require_safe
@never_cache
def evidence(request: HttpRequest, key: str) -> HttpResponseBase:
    result = result_with_public_evidence(key)
    submission = get_object_or_404(Submission, submitted_run=result.scored_run)
    accepted = submission.of_same_upload().exclude(submitted_run__archive_sha256="")
    runs = [each.submitted_run for each in accepted]
    if not all(run.is_public and run.evidence_public for run in runs):
        raise Http404("This run's file also holds other runs, whose evidence is not public.")
    return not_indexed(send_archive(request, submission))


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
    transfer = begin_transfer(request)
    if transfer is None:
        file.close()
        return _refuse(503, BUSY)
    return _Download(file, submission.download_name, transfer)


class _Download(FileResponse):
    def __init__(self, file: IO[bytes], name: str, transfer: Transfer) -> None:
        kind = "application/octet-stream"
        super().__init__(file, as_attachment=True, filename=name, content_type=kind)
        self._transfer = transfer

    def close(self) -> None:
        self._transfer.end()
        super().close()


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
    transfer = begin_transfer(request, f"{key}-{number}")
    if transfer is None:
        return _refuse(503, BUSY)
    try:
        store.receive(submission, number, transfer.read)
    except EOFError:
        return _refuse(408, "The part did not arrive whole. Send it again.")
    except PartDamaged:
        log.warning("submission=%s part %d arrived damaged", key, number)
        return _refuse(400, "The part does not have the SHA-256 given for it. Send it again.")
    except UploadLost:
        return _refuse(404, "The store no longer has this upload. Ask which parts are stored.")
    finally:
        transfer.end()
    budget.count_part(submission, number)
    return HttpResponse()


def _refuse(status: int, detail: str) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status)
