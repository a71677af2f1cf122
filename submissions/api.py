"""The submission API. The browser and `memboard submit` both use it."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.security import HttpBearer
from pydantic import Base64Bytes

from leaderboard.models import Release
from leaderboard.names import Names
from submissions import admission, changes, receipts, uploads
from submissions.forms import DescriptionForm
from submissions.models import Submission
from submissions.refusals import Refusal
from submissions.status import latest_report, notes_of, public_row, standing_of
from validation.files.ends import HEAD_BYTES, TAIL_BYTES
from validation.text import listing, printable


class ReceiptToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> str:
        return token


router = Router(tags=["Submissions"], auth=ReceiptToken())


class DescriptionIn(Schema):
    description: dict[str, str] = Field(
        description="memory and harness; optionally run_name, harness_version, method, link, contact, replaces "
        "(a receipt link) and the benchmark's other cohort fields."
    )


class CreateIn(DescriptionIn):
    benchmark: str = Field(max_length=60)
    release: str = Field(max_length=100)
    run: str = Field("", max_length=200, description="Which run, if the file holds several.")
    file_name: str = Field("submission", max_length=1000)
    size: int = Field(ge=0, lt=2**63, description="In bytes.")
    head: Base64Bytes = Field(b"", description=f"The file's first {HEAD_BYTES:,} bytes, in Base64.")
    tail: Base64Bytes = Field(
        b"", description=f"Its last {TAIL_BYTES:,}. With both, a hopeless file is refused now."
    )


class CreatedOut(Schema):
    id: str
    status: str
    token: str = Field(description="The receipt's secret. It is given this once.")
    receipt_url: str
    warnings: list[str]


class AttemptOut(Schema):
    status: str = Field(alias="state")
    validator: str
    started_at: datetime | None
    finished_at: datetime | None
    cause: str


class SubmissionOut(Schema):
    id: str
    status: str = Field(
        description="uploading, expired, queued, validating, accepted, rejected, failed, withdrawn or removed."
    )
    message: str = Field(description="Where it stands, and what happens next.")
    visibility: str
    queue_position: int | None
    progress: float | None
    sha256: str
    result_id: str | None
    result_url: str | None
    duplicate: bool = Field(
        description="Whether the row is that of the same archive, submitted earlier."
    )
    summary: dict[str, Any] | None
    problems: list[dict[str, Any]]
    notes: list[dict[str, Any]]
    conditions: dict[str, list[str]]
    attempts: list[AttemptOut] = Field(description="Oldest first.")


class PartsOut(Schema):
    part_size: int = Field(description="Of every part but the last.")
    part_count: int
    stored: list[int] = Field(description="Parts are numbered from 1.")
    sha256: dict[int, str] = Field(
        description="As given for each part so far. Compare them before resuming."
    )


class PartIn(Schema):
    number: int
    sha256: str = Field(
        "", pattern="^([0-9a-f]{64})?$", description="Of the part's bytes. It cannot change later."
    )


class UrlsIn(Schema):
    parts: list[PartIn] = Field(max_length=100)


class UrlsOut(Schema):
    urls: dict[int, str] = Field(
        description="PUT each part's bytes to its URL, which may be relative to the portal."
    )


@router.post("/submissions", response={201: CreatedOut}, auth=None, summary="Start an upload")
def create(request: HttpRequest, body: CreateIn) -> Status:
    release = admission.installed_release(body.benchmark, printable(body.release))
    values, name = (
        _checked(release, body.description),
        printable(" ".join(body.file_name.split()))[:200] or "file",
    )
    admission.check_file(release, name, body.size, body.head[: body.size], body.tail[-body.size :])
    address, run = request.META["REMOTE_ADDR"], printable(body.run.strip())[:200]
    submission, token = uploads.create(
        release, address, body.size, file_name=name, run=run, **values
    )
    created = {"id": submission.pk, "status": submission.status, "token": token}
    created["receipt_url"] = request.build_absolute_uri(receipts.receipt_path(submission, token))
    return Status(
        201,
        {**created, "warnings": list(filter(None, [Names().harness_warning(submission.harness)]))},
    )


@router.get("/submissions/{id}", response=SubmissionOut, summary="Where a submission stands")
def status(request: HttpRequest, id: str) -> dict[str, Any]:
    submission = _own(request, id)
    standing, report, row = (
        standing_of(submission),
        latest_report(submission) or {},
        public_row(submission),
    )
    return {
        **{name: getattr(standing, name) for name in ("status", "queue_position", "progress")},
        **{name: getattr(submission, name) for name in ("id", "visibility", "sha256")},
        **{"summary": None, "problems": [], "conditions": {}, **report, "status": standing.status},
        "notes": notes_of(submission),
        "message": f"{standing.headline}. {standing.detail}".strip(),
        "result_id": row and row.pk,
        "result_url": row and request.build_absolute_uri(row.get_absolute_url()),
        "duplicate": bool(submission.duplicate_of),
        "attempts": submission.history,
    }


@router.patch("/submissions/{id}", response=SubmissionOut, summary="Correct its description")
def correct(request: HttpRequest, id: str, body: DescriptionIn) -> dict[str, Any]:
    submission = _own(request, id)
    changes.correct(submission, _checked(submission.release, body.description, submission))
    return status(request, id)


@router.delete("/submissions/{id}", response=SubmissionOut, summary="Withdraw it")
def withdraw(request: HttpRequest, id: str) -> dict[str, Any]:
    changes.withdraw(_own(request, id))
    return status(request, id)


@router.get("/submissions/{id}/parts", response=PartsOut, summary="Which parts are stored")
def parts(request: HttpRequest, id: str) -> dict[str, Any]:
    submission = _own(request, id)
    return {
        "part_size": submission.part_size,
        "part_count": submission.part_count,
        "stored": uploads.stored_parts(submission),
        "sha256": dict(submission.parts.values_list("number", "sha256")),
    }


@router.post("/submissions/{id}/parts", response=UrlsOut, summary="Get fresh signed URLs for parts")
def urls(request: HttpRequest, id: str, body: UrlsIn) -> dict[str, Any]:
    return {
        "urls": uploads.part_urls(
            _own(request, id), {part.number: part.sha256 for part in body.parts}
        )
    }


@router.delete(
    "/submissions/{id}/parts",
    response=SubmissionOut,
    summary="Cancel the upload, unless it is complete",
)
def cancel(request: HttpRequest, id: str) -> dict[str, Any]:
    uploads.expire(_own(request, id), "Cancelled the upload.")
    return status(request, id)


@router.post(
    "/submissions/{id}/complete",
    response=SubmissionOut,
    summary="Finish the upload; safe to repeat",
)
def complete(request: HttpRequest, id: str) -> dict[str, Any]:
    uploads.complete(_own(request, id))
    return status(request, id)


def _own(request: Any, key: str) -> Submission:
    return receipts.held_or_404(key, request.auth)


def _checked(
    release: Release, description: dict[str, str], editing: Submission | None = None
) -> dict[str, Any]:
    blank = DescriptionForm(release, editing=editing)
    if unknown := [name for name in description if name not in blank.fields]:
        message = f"{release.spec.name} has no field {listing(unknown)}. Its fields are {', '.join(blank.fields)}."
        raise Refusal(400, "field_unknown", message)
    form = DescriptionForm(release, {**blank.initial, **description}, editing=editing)
    if not form.is_valid():
        errors = (
            f"{form[name].label}: {' '.join(map(str, texts))}"
            for name, texts in form.errors.items()
        )
        raise Refusal(400, "field_invalid", " ".join(errors))
    return form.values()
