from dataclasses import replace

from django.http import HttpRequest
from ninja import Router, Status

from accounts.models import Team
from leaderboard.cohorts.aliases import Names
from leaderboard.models import Release
from leaderboard.refusals import Refusal
from submissions import receipt_links
from submissions.actions import by_submitter, reading_choices
from submissions.api.callers import ReceiptToken, own_submission, uploading_owner
from submissions.api.schemas import (
    ChoicesIn,
    CreatedOut,
    CreateIn,
    DescriptionIn,
    PartsOut,
    SubmissionOut,
    UrlsIn,
    UrlsOut,
)
from submissions.details import Details
from submissions.form.fields import DescriptionForm
from submissions.models import Submission
from submissions.status import (
    latest_report,
    notes_of,
    open_choices,
    public_result_of,
    status_of,
    summary_of,
)
from submissions.uploads import preflight, protocol
from validation.text import listing, printable

Body = dict[str, object]  # The route's schema checks it.


router = Router(tags=["Submissions"], auth=ReceiptToken())


@router.post("/submissions", response={201: CreatedOut}, auth=None, summary="Start an upload")
def create(request: HttpRequest, body: CreateIn) -> Status:
    owner = uploading_owner(request, body.team, body.private)
    release = preflight.installed_release(body.benchmark, printable(body.release))
    details = _checked(release, body.description, team=owner.team if owner else None)
    file_name = printable(" ".join(body.file_name.split()))[:200] or "file"
    head = body.head[: body.size]
    tail = body.tail[-body.size :]
    preflight.check_file(release, file_name, body.size, head, tail)
    run_key = printable(body.run.strip())[:200]
    field_map = {str(role): printable(name) for role, name in body.map.items()}
    details = replace(
        details,
        field_map=field_map,
        is_unfinished=body.partial,
        owner=owner,
        is_private=body.private,
    )
    submission, token = protocol.create_submission(
        release, request.META["REMOTE_ADDR"], body.size, details, file_name, run_key
    )
    harness = submission.submitted_run.declared_harness
    warning = Names().harness_warning(harness) if release.spec.ranks_by_harness else ""
    created = {
        "id": submission.pk,
        "status": submission.status,
        "token": token,
        "receipt_url": request.build_absolute_uri(receipt_links.receipt_path(submission, token)),
        "team_url": request.build_absolute_uri(receipt_links.team_path(submission))
        if owner
        else None,
        "warnings": [warning] if warning else [],
    }
    return Status(201, created)


@router.get("/submissions/{id}", response=SubmissionOut, summary="A submission's status")
def status(request: HttpRequest, id: str) -> Body:
    submission = own_submission(request, id)
    now = status_of(submission)
    report = latest_report(submission)
    result = public_result_of(submission)
    return {
        "id": submission.pk,
        "status": now.status,
        "message": now.in_words,
        "visibility": submission.submitted_run.visibility,
        "queue_position": now.queue_position,
        "progress": now.progress,
        "sha256": submission.sha256,
        "result_id": result.pk if result else None,
        "result_url": request.build_absolute_uri(result.get_absolute_url()) if result else None,
        "duplicate": bool(submission.submitted_run.copy_of_id),
        "summary": summary_of(submission),
        "judging": now.judging,
        "problems": report["problems"] if report else [],
        "choices": open_choices(report) if now.needs_choice else [],
        "notes": notes_of(submission),
        "conditions": report["conditions"] if report else {},
        "attempts": submission.history,
    }


@router.patch("/submissions/{id}", response=SubmissionOut, summary="Correct its description")
def correct(request: HttpRequest, id: str, body: DescriptionIn) -> Body:
    submission = own_submission(request, id)
    by_submitter.correct(submission, _checked(submission.release, body.description, submission))
    if submission.replaces and body.description.get("replaces") == "":
        by_submitter.unlink(submission)
    return status(request, id)


@router.post(
    "/submissions/{id}/choices",
    response=SubmissionOut,
    summary="Say how to read the stored file, and validate it again",
)
def choose(request: HttpRequest, id: str, body: ChoicesIn) -> Body:
    reading_choices.choose(own_submission(request, id), body.answers)
    return status(request, id)


@router.delete("/submissions/{id}", response=SubmissionOut, summary="Withdraw it")
def withdraw(request: HttpRequest, id: str) -> Body:
    by_submitter.withdraw(own_submission(request, id))
    return status(request, id)


@router.get("/submissions/{id}/parts", response=PartsOut, summary="Which parts are stored")
def parts(request: HttpRequest, id: str) -> Body:
    submission = own_submission(request, id)
    return {
        "part_size": submission.part_size,
        "part_count": submission.part_count,
        "stored": protocol.stored_parts(submission),
        "sha256": dict(submission.parts.values_list("number", "sha256")),
    }


@router.post("/submissions/{id}/parts", response=UrlsOut, summary="Get fresh signed URLs for parts")
def urls(request: HttpRequest, id: str, body: UrlsIn) -> Body:
    hashes = {part.number: part.sha256 for part in body.parts}
    return {"urls": protocol.part_urls(own_submission(request, id), hashes)}


@router.delete(
    "/submissions/{id}/parts",
    response=SubmissionOut,
    summary="Cancel the upload, unless it is complete",
)
def cancel(request: HttpRequest, id: str) -> Body:
    by_submitter.cancel_upload(own_submission(request, id))
    return status(request, id)


@router.post(
    "/submissions/{id}/complete",
    response=SubmissionOut,
    summary="Finish the upload; safe to repeat",
)
def complete(request: HttpRequest, id: str) -> Body:
    protocol.complete(own_submission(request, id))
    return status(request, id)


def _checked(
    release: Release,
    description: dict[str, str],
    editing: Submission | None = None,
    team: Team | None = None,
) -> Details:
    """Check a description with the form. Fields that are left out keep their values."""
    blank = DescriptionForm(release, editing=editing)
    if unknown := [name for name in description if name not in blank.fields]:
        raise Refusal(
            400,
            "field_unknown",
            f"{release.spec.name} has no field {listing(unknown)}. "
            f"Its fields are {', '.join(blank.fields)}.",
        )
    form = DescriptionForm(release, {**blank.initial, **description}, editing, team)
    if not form.is_valid():
        errors = [f"{field.label}: {error}" for field in form for error in field.errors]
        raise Refusal(400, "field_invalid", " ".join(errors))
    return form.details()
