"""The receipt: a submission's private pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_http_methods, require_safe

from leaderboard.names import Names
from leaderboard.views.result import figures, item_page
from submissions import changes, receipts
from submissions.forms import DescriptionForm
from submissions.models import Submission
from submissions.refusals import Refusal
from submissions.status import latest_report, notes_of, public_row, standing_of
from submissions.views.files import archive_redirect


def for_holder(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Hands the view the submission and its receipt's path, and keeps the secret out of caches and referrers."""

    @wraps(view)
    def guarded(request: HttpRequest, key: str, token: str, **kwargs: Any) -> HttpResponse:
        submission = receipts.held_or_404(key, token)
        response = view(request, submission, receipts.receipt_path(submission, token), **kwargs)
        add_never_cache_headers(response)
        # Not no-referrer: under that policy browsers send `Origin: null`, which fails the forms' CSRF check.
        response["Referrer-Policy"] = "strict-origin"
        response["X-Robots-Tag"] = "noindex"
        return response

    return guarded


@require_http_methods(["GET", "HEAD", "POST"])
@for_holder
def receipt(request: HttpRequest, submission: Submission, path: str) -> HttpResponse:
    action, refusal = request.POST.get("action"), ""
    form = DescriptionForm(
        submission.release, request.POST if action == "correct" else None, editing=submission
    )
    try:
        if action == "correct" and form.is_valid():
            changes.correct(submission, form.values())
        elif action in ("share", "unshare"):
            changes.share_evidence(submission, action == "share")
        elif action == "withdraw":
            changes.withdraw(submission)
        else:
            action = None
        if action:
            return redirect(f"{path}?done={action}")
    except Refusal as error:
        refusal = error.message
    context = {
        **(figures(submission.result) if submission.result else {}),
        "submission": submission,
        "benchmark": submission.release.spec,
        "release": submission.release,
        "standing": standing_of(submission),
        "report": latest_report(submission),
        "public_row": public_row(submission),
        "path": path,
        "form": form,
        "refusal": refusal,
        "is_editable": submission.status not in ("withdrawn", "removed", "expired"),
        "notes": notes_of(submission),
        "harness_warning": ""
        if form.fields["harness"].disabled
        else Names().harness_warning(submission.harness),
        "events": submission.events.filter(actor=""),
    }
    return render(
        request, "submissions/receipt.html", context, status=400 if refusal or form.errors else 200
    )


@require_safe
@for_holder
def standing(request: HttpRequest, submission: Submission, path: str) -> HttpResponse:
    return render(request, "submissions/standing.html", {"standing": standing_of(submission)})


@require_safe
@for_holder
def item(request: HttpRequest, submission: Submission, path: str, item_id: str) -> HttpResponse:
    if not submission.result:
        raise Http404("This submission has no result of its own.")
    return item_page(request, submission.result, item_id, path)


@require_safe
@for_holder
def archive(request: HttpRequest, submission: Submission, path: str) -> HttpResponse:
    return archive_redirect(submission)
