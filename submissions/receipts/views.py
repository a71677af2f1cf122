"""The receipt: a submission's private pages."""

from collections.abc import Callable
from functools import wraps

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_http_methods, require_safe

from leaderboard.cohorts.names import Names
from leaderboard.pages.scores import item_page, scores_context
from leaderboard.refusals import Refusal
from leaderboard.runs.transitions import Change, allows
from submissions.actions import by_submitter
from submissions.form.fields import DescriptionForm
from submissions.models import Event, Submission, Upload
from submissions.receipts import links
from submissions.receipts.status import latest_report, notes_of, public_result_of, status_of
from submissions.uploads.views import send_archive


def for_holder(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Gives the view the submission and its path. Keeps the secret out of caches and referrers."""

    @wraps(view)
    def guarded(request: HttpRequest, key: str, token: str, **kwargs: str) -> HttpResponseBase:
        submission = links.held_or_404(key, token)
        response = view(request, submission, links.receipt_path(submission, token), **kwargs)
        add_never_cache_headers(response)
        # Not no-referrer: under it browsers send `Origin: null`, which fails the CSRF check.
        response["Referrer-Policy"] = "strict-origin"
        response["X-Robots-Tag"] = "noindex"
        return response

    return guarded


@require_http_methods(["GET", "HEAD", "POST"])
@for_holder
def receipt(request: HttpRequest, submission: Submission, path: str) -> HttpResponse:
    action = request.POST.get("action", "")
    data = request.POST.dict() if action == "correct" else None
    form = DescriptionForm(submission.release, data, editing=submission)
    try:
        if _carry_out(action, submission, form):
            return redirect(f"{path}?done={action}")
    except Refusal as refusal:
        return _page(request, submission, path, form, refusal.message)
    return _page(request, submission, path, form)


def _carry_out(action: str, submission: Submission, form: DescriptionForm) -> bool:
    """Gives whether anything was done."""
    if action == "correct" and form.is_valid():
        by_submitter.correct(submission, form.details())
    elif action in ("share", "unshare"):
        by_submitter.share_evidence(submission, public=action == "share")
    elif action == "withdraw":
        by_submitter.withdraw(submission)
    else:
        return False
    return True


def _page(
    request: HttpRequest,
    submission: Submission,
    path: str,
    form: DescriptionForm,
    refusal: str = "",
) -> HttpResponse:
    run = submission.submitted_run
    is_open = submission.upload != Upload.EXPIRED
    context = {
        "submission": submission,
        "run": run,
        "benchmark": submission.release.spec,
        "release": submission.release,
        "status": status_of(submission),
        "report": latest_report(submission),
        "notes": notes_of(submission),
        "public_result": public_result_of(submission),
        "events": submission.events.filter(actor__in=("", Event.SYSTEM)),
        "path": path,
        "form": form,
        "refusal": refusal,
        "may": {change.name.lower(): is_open and allows(change, run) for change in Change},
    }
    if not run.harness_confirmed:
        context["harness_warning"] = Names().harness_warning(run.declared_harness)
    if submission.result:
        context |= scores_context(submission.result)
    status = 400 if refusal or form.errors else 200
    return render(request, "submissions/receipt.html", context, status=status)


@require_safe
@for_holder
def status_panel(request: HttpRequest, submission: Submission, path: str) -> HttpResponse:
    return render(request, "submissions/status.html", {"status": status_of(submission)})


@require_safe
@for_holder
def item(request: HttpRequest, submission: Submission, path: str, item_id: str) -> HttpResponse:
    if not submission.result:
        raise Http404("This submission has no result of its own.")
    return item_page(request, submission.result, item_id, path)


@require_safe
@for_holder
def archive(request: HttpRequest, submission: Submission, path: str) -> HttpResponseBase:
    return send_archive(request, submission)
