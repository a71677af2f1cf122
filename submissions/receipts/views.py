from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.models import Team
from accounts.pages.access import keep_private
from leaderboard.cohorts.aliases import Names
from leaderboard.cohorts.assigning import cohort_fields_of, harness_of
from leaderboard.models import Result
from leaderboard.pages.scores import item_page, scores_context
from leaderboard.private_gold import disclosed_reading
from leaderboard.refusals import Refusal
from leaderboard.runs import lineages
from leaderboard.runs.transitions import Change, allows
from submissions import receipt_links
from submissions.actions import by_submitter, by_team, reading_choices, shared_conditions
from submissions.form.fields import DescriptionForm
from submissions.models import Event, State, Submission, Upload
from submissions.queue.all_runs import runs_to_split
from submissions.receipts import team_section
from submissions.receipts.all_runs import rows_of_upload
from submissions.receipts.confirmations import confirmation
from submissions.receipts.merging import merged_form
from submissions.receipts.resubmitting import next_try
from submissions.status import latest_report, notes_of, open_choices, public_result_of, status_of
from submissions.uploads.views import send_archive

ANSWER = "choose_"  # The name of a choice's field is this prefix and then what is asked.


def for_holder(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Pass the view the submission and its receipt's path. A team's member needs no token."""

    @wraps(view)
    def guarded(request: HttpRequest, key: str, token: str = "", **kwargs: str) -> HttpResponseBase:
        if token:
            submission = receipt_links.held_or_404(key, token)
            path = receipt_links.receipt_path(submission, token)
        elif request.user.is_authenticated:
            submission = _owned_or_404(request, key)
            path = receipt_links.team_path(submission)
        else:
            return keep_private(redirect_to_login(request.get_full_path()))
        return keep_private(view(request, submission, path, **kwargs))

    return guarded


def _owned_or_404(request: HttpRequest, key: str) -> Submission:
    if submission := receipt_links.owned_by(Team.objects.of(request.user), key):
        return submission
    raise Http404("Your teams have no run at this address.")


@require_http_methods(["GET", "HEAD", "POST"])
@for_holder
def receipt(request: HttpRequest, submission: Submission, path: str) -> HttpResponse:
    posted = request.POST.dict()
    action = posted.get("action", "")
    form = DescriptionForm(submission.release, editing=submission)
    if action in ("correct", "correct_one", "correct_all"):
        form = merged_form(submission, posted)
    is_first_save = action == "correct" and form.is_valid()
    if is_first_save and shared_conditions.would_separate(submission, form.details()):
        return _page(request, submission, path, form, would_separate=True)
    try:
        if _carry_out(request, submission, form):
            return redirect(f"{path}?done={action}")
    except Refusal as refusal:
        return _page(request, submission, path, form, refusal.message)
    return _page(request, submission, path, form)


def _carry_out(request: HttpRequest, submission: Submission, form: DescriptionForm) -> bool:
    """Carry out the posted action, and return whether there was one to carry out."""
    posted = request.POST.dict()
    match action := posted.get("action"):
        case "correct" | "correct_one" if form.is_valid():
            by_submitter.correct(submission, form.details())
        case "correct_all" if form.is_valid():
            shared_conditions.correct_whole_upload(submission, form.details())
        case "share" | "unshare":
            by_submitter.share_evidence(submission, public=action == "share")
        case "withdraw":
            by_submitter.withdraw(submission)
        case "unlink":
            by_submitter.unlink(submission)
        case "choose":
            names = [name for name in posted if name.startswith(ANSWER)]
            answers = {name.removeprefix(ANSWER): posted[name] for name in names}
            reading_choices.choose(submission, answers)
        case "undo_choices":
            reading_choices.undo_choices(submission)
        case "publish":
            team_section.publish(submission, posted)
        case "baseline":
            by_team.accept_as_baseline(submission)
        case "move":
            team_section.move(request, submission, posted.get("team", ""))
        case "answer":
            by_submitter.answer_report(
                submission, posted.get("report", ""), posted.get("answer", "")
            )
        case _:
            return False
    return True


def _page(
    request: HttpRequest,
    submission: Submission,
    path: str,
    form: DescriptionForm,
    refusal: str = "",
    would_separate: bool = False,
) -> HttpResponse:
    run = submission.submitted_run
    report = latest_report(submission)
    if report:
        report = {**report, "evidence": disclosed_reading(report["evidence"], submission.release)}
    is_open = submission.upload != Upload.EXPIRED
    context = {
        "submission": submission,
        "run": run,
        "benchmark": submission.release.spec,
        "release": submission.release,
        "status": status_of(submission),
        "report": report,
        "notes": notes_of(submission),
        "public_result": public_result_of(submission),
        "events": submission.events.filter(actor__in=("", Event.SYSTEM)),
        "path": path,
        "form": form,
        "refusal": refusal,
        "would_separate": would_separate,
        "confirmation": confirmation(submission, request.GET.get("done", "")),
        "upload_rows": rows_of_upload(submission, path),
        "may": {change.name.lower(): is_open and allows(change, run) for change in Change},
        "links_outlive_sharing": bool(settings.S3),
        **team_section.team_context(request, submission),
    }
    if submission.release.spec.ranks_by_harness and not run.harness_confirmed:
        harness = harness_of(submission.result) if submission.result else run.declared_harness
        context["harness_warning"] = Names().harness_warning(harness)
    if submission.result:
        context |= scores_context(submission.result)
        context["lacks_conditions"] = _lacks_conditions(submission.result)
        context["replaced"] = lineages.public_before(run)
        context["replaced_by"] = lineages.public_after(run)
    if not reading_choices.why_no_choice(submission):
        choices = open_choices(report)
        context["choices"] = choices
        context["all_runs"] = runs_to_split(submission, choices)
        context["other_releases"] = reading_choices.other_releases(submission)
        context["has_choices_to_undo"] = reading_choices.has_choices_to_undo(submission)
    if submission.status == State.REJECTED and not run.is_accepted:
        context["next_try"] = next_try(submission)
    status = 400 if refusal or form.errors or would_separate else 200
    return render(request, "submissions/receipt.html", context, status=status)


def _lacks_conditions(result: Result) -> bool:
    """Return whether the result has no rank, and a condition that its submitter could state."""
    asked = [field.key for field in cohort_fields_of(result) if field.asked]
    return not result.cohort.is_ranked and not all(map(result.cohort.conditions.get, asked))


@require_POST
@for_holder
def withdraw_all(request: HttpRequest, submission: Submission, path: str) -> HttpResponse:
    by_submitter.withdraw_all(submission)
    return redirect(path)


@require_safe
@for_holder
def status_panel(request: HttpRequest, submission: Submission, path: str) -> HttpResponse:
    return render(request, "submissions/status.html", {"status": status_of(submission)})


@require_safe
@for_holder
def as_file(request: HttpRequest, submission: Submission, path: str) -> HttpResponse:
    context = {"submission": submission, "url": request.build_absolute_uri(path)}
    response = render(request, "submissions/receipt.txt", context, "text/plain; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="receipt-{submission.pk}.txt"'
    return response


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
