"""Submissions in the admin: the list, one submission's page, and the actions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ActionForm
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from leaderboard.desk.base import DeskAdmin, ReasonForm, may, reasoned_action
from leaderboard.desk.results import HarnessForm
from leaderboard.models import Trust, Visibility
from submissions import changes
from submissions.changes import Actor
from submissions.desk.piles import PileFilter, StateFilter
from submissions.desk.timeline import timeline, with_changes
from submissions.models import State, Submission
from submissions.refusals import Refusal
from submissions.status import latest_report, standing_of
from validation.version import validator_version

Chosen = QuerySet[Submission]
Answers = dict[str, Any]


class ActionBar(ActionForm):
    reason = forms.CharField(label=" Why:", required=False, max_length=1000)


class ConfirmHarnessForm(HarnessForm):
    make_known = forms.BooleanField(
        label="Make it a known harness",
        required=False,
        help_text="If it is not one yet. Its runs then get ranks.",
    )


class RemovalForm(ReasonForm):
    reason = forms.CharField(
        max_length=1000, widget=forms.TextInput({"size": 70}), help_text="The submitter sees it."
    )


@admin.register(Submission)
class SubmissionAdmin(DeskAdmin):
    list_display = (
        "__str__",
        "status",
        "score",
        "harness",
        "release",
        "attempts",
        "last_rerun",
        "created_at",
    )
    list_filter = (PileFilter, StateFilter, "visibility", "release")
    search_fields = (
        "id",
        "memory",
        "run_name",
        "contact",
        "sha256",
        "declared",
        "file_name",
        "result__id",
    )
    action_form = ActionBar
    actions = (
        "rerun",
        "confirm_harness",
        "verify",
        "unverify",
        "publish",
        "remove",
        "restore",
        "reissue",
        "download",
    )
    has_rerun_permission = may("rerun")
    has_confirm_permission = may("confirm")
    has_verify_permission = may("verify")
    has_publish_permission = may("publish")
    has_remove_permission = may("remove")
    has_reissue_permission = may("reissue")
    has_download_permission = may("download")

    def get_queryset(self, request: HttpRequest) -> Chosen:
        return (
            Submission.objects.with_latest()
            .select_related("release", "result")
            .prefetch_related("attempts")
        )

    def score(self, submission: Submission) -> str | None:
        return f"{submission.result.score:.1f}" if submission.result else None

    def attempts(self, submission: Submission) -> int:
        return len(submission.history)

    @admin.display(description="The last re-run")
    def last_rerun(self, submission: Submission) -> str | None:
        return with_changes(submission.history)[-1][1] if submission.history else None

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        submission = get_object_or_404(self.get_queryset(request), pk=object_id)
        context = {
            "submission": submission,
            "standing": standing_of(submission),
            "evidence": (latest_report(submission) or {}).get("evidence", {}),
            "attempts": with_changes(submission.history),
            "timeline": timeline(submission),
            "buttons": [
                choice
                for choice in self.get_action_choices(request, [])
                if _applies(choice[0], submission)
            ],
        }
        return self.page(request, "submissions/desk/submission.html", str(submission), **context)

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """An action begun on one submission's page returns there."""
        response = super().response_action(request, *args, **kwargs)
        if request.POST.get("stay", "").isalnum() and (
            response is None or response.status_code == 302
        ):
            return redirect("admin:submissions_submission_change", request.POST["stay"])
        return response

    def _each(
        self,
        request: HttpRequest,
        chosen: Chosen,
        reason: str,
        what: str,
        change: Callable[[Submission, Actor], Any],
    ) -> list[tuple[Submission, Any]]:
        done = []
        for submission in list(chosen):
            why = reason or _evident_reason(submission)
            try:
                done.append(
                    (submission, change(submission, Actor(request.user.get_username(), why)))
                )
                self.log_change(request, submission, f"{what}: {why}")
            except Refusal as refusal:
                messages.warning(request, f"{submission}: {refusal.message}")
        if done:
            messages.success(request, f"{what}: {len(done)} submission{'s' * (len(done) != 1)}.")
        return done

    @admin.action(description="Re-run validation", permissions=["rerun"])
    def rerun(self, request: HttpRequest, chosen: Chosen) -> None:
        self._each(
            request,
            chosen,
            request.POST.get("reason", "").strip(),
            "Queued for validation",
            changes.rerun,
        )

    @reasoned_action(
        "Confirm or correct the harness",
        "confirm",
        "A correction may change its cohort.",
        ConfirmHarnessForm,
    )
    def confirm_harness(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        change = partial(
            changes.confirm_harness, harness=answers["harness"], make_known=answers["make_known"]
        )
        self._each(request, chosen, answers["reason"], "Harness settled", change)

    @reasoned_action(
        "Mark verified",
        "verify",
        "This tells readers that you have reviewed the evidence and the harness.",
    )
    def verify(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        self._each(request, chosen, answers["reason"], "Marked verified", changes.verify)

    @reasoned_action("Take back the verified mark", "verify", "It will show as validated.")
    def unverify(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        self._each(
            request,
            chosen,
            answers["reason"],
            "No longer verified",
            partial(changes.verify, verified=False),
        )

    @reasoned_action("Publish after review", "publish", "Its row goes on the board.")
    def publish(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        self._each(request, chosen, answers["reason"], "Published", changes.publish)

    @reasoned_action(
        "Remove",
        "remove",
        "Its row leaves the board. The archive is kept, so it can be restored.",
        RemovalForm,
    )
    def remove(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        self._each(request, chosen, answers["reason"], "Removed", changes.remove)

    @reasoned_action("Restore", "remove", "Its row returns to the board.")
    def restore(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        self._each(request, chosen, answers["reason"], "Restored", changes.restore)

    @reasoned_action(
        "Replace a lost receipt", "reissue", "The old link stops working. Be sure of who is asking."
    )
    def reissue(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> HttpResponse:
        paths = self._each(
            request, chosen, answers["reason"], "Receipt replaced", changes.replace_receipt
        )
        return self._links(
            request, "New receipts", "They are shown this once. Send each to its submitter.", paths
        )

    @reasoned_action(
        "Get a download link", "download", "Archives are private, so each download is logged."
    )
    def download(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> HttpResponse:
        urls = self._each(
            request, chosen, answers["reason"], "Download link made", changes.lend_archive
        )
        return self._links(request, "Download links", "They work for five minutes.", urls)

    def _links(
        self, request: HttpRequest, title: str, advice: str, links: list[tuple[Submission, str]]
    ) -> HttpResponse:
        links = [(submission, request.build_absolute_uri(link)) for submission, link in links]
        return self.page(request, "submissions/desk/links.html", title, advice=advice, links=links)


def _applies(action: str, submission: Submission) -> bool:
    """Whether its page offers the action. The operation itself still has the last word."""
    trust, visibility = submission.result and submission.result.trust, submission.visibility
    return {
        "rerun": not changes.why_no_rerun(submission),
        "confirm_harness": bool(trust),
        "verify": trust == Trust.VALIDATED,
        "unverify": trust == Trust.VERIFIED,
        "publish": visibility == Visibility.HELD,
        "remove": visibility in (Visibility.PUBLIC, Visibility.HELD),
        "restore": visibility == Visibility.REMOVED,
        "download": submission.has_archive,
    }.get(action, True)


def _evident_reason(submission: Submission) -> str:
    """A re-run is one click away, so its reason may be left to the state that it was in."""
    if submission.status == State.FAILED:
        return f"Its last attempt failed. {submission.history[-1].cause}"
    if submission.history and submission.history[-1].validator not in ("", validator_version()):
        return "It was judged by another validator version."
    return "None was given."
