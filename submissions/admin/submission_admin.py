"""Submissions in the admin: the list, one submission's page, and the actions."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ActionForm
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.text import Truncator

from leaderboard.admin.base import (
    ActionAdmin,
    Answers,
    HarnessForm,
    ReasonForm,
    may,
    reasoned_action,
)
from leaderboard.cohorts.assigning import harness_of
from leaderboard.refusals import Refusal
from leaderboard.runs.transitions import Change, allows
from submissions.actions import by_maintainer
from submissions.actions.editing import Actor, fingerprint
from submissions.admin.consequences import if_published, where_it_stands
from submissions.admin.review_queue import CategoryFilter, RerunFilter, StateFilter
from submissions.admin.timeline import timeline, with_changes
from submissions.models import State, Submission
from submissions.receipts.status import latest_report, status_of
from validation.text import counted
from validation.version import validator_version

Chosen = QuerySet[Submission]
Answer = TypeVar("Answer")

# The actions that change a run, which a submission's page offers if the run allows them.
RUN_CHANGES = {
    "confirm_harness": Change.CONFIRM_HARNESS,
    "verify": Change.VERIFY,
    "unverify": Change.UNVERIFY,
    "publish": Change.PUBLISH,
    "remove": Change.REMOVE,
    "restore": Change.RESTORE,
}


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
class SubmissionAdmin(ActionAdmin):
    list_display = (
        "name",
        "status",
        "score",
        "harness",
        "release",
        "attempts",
        "last_rerun",
        "begun",
    )
    list_filter = (CategoryFilter, StateFilter, RerunFilter, "submitted_run__visibility", "release")
    search_fields = (
        "id",
        "contact",
        "sha256",
        "file_name",
        "submitted_run__memory",
        "submitted_run__run_name",
        "submitted_run__declared",
        "submitted_run__results__id",
    )
    action_form = ActionBar
    actions = ("rerun", *RUN_CHANGES, "reissue", "download")
    has_rerun_permission = may("rerun")
    has_confirm_permission = may("confirm")
    has_verify_permission = may("verify")
    has_publish_permission = may("publish")
    has_remove_permission = may("remove")
    has_reissue_permission = may("reissue")
    has_download_permission = may("download")

    def get_queryset(self, request: HttpRequest) -> Chosen:
        submissions = Submission.objects.with_latest().select_related("release", "submitted_run")
        return submissions.prefetch_related("attempts", "submitted_run__results")

    def fingerprint(self, chosen: Submission) -> str:
        return fingerprint(chosen)

    def describe(self, chosen: Submission, action: str) -> str:
        line = f"{chosen.submitted_run} ({chosen.pk}), on the harness {self.harness(chosen)}."
        return f"{line} {if_published(chosen)}" if action in ("publish", "restore") else line

    @admin.display(description="Submission", ordering="submitted_run__memory_key")
    def name(self, submission: Submission) -> str:
        return f"{Truncator(submission.submitted_run.memory).chars(40)} ({submission.pk})"

    @admin.display(ordering="created_at")
    def begun(self, submission: Submission) -> str:
        return f"{submission.created_at:%Y-%m-%d %H:%M}"

    def score(self, submission: Submission) -> str | None:
        return f"{submission.result.score:.1f}" if submission.result else None

    def harness(self, submission: Submission) -> str:
        result = submission.result
        name = harness_of(result) if result else submission.submitted_run.declared_harness
        return Truncator(name).chars(40)

    def attempts(self, submission: Submission) -> int:
        return len(submission.history)

    @admin.display(description="The last re-run")
    def last_rerun(self, submission: Submission) -> str | None:
        if not submission.history:
            return None
        _, change = with_changes(submission.history)[-1]
        return change

    def change_view(
        self, request: HttpRequest, object_id: str, *args: object, **kwargs: object
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        submission = get_object_or_404(self.get_queryset(request), pk=object_id)
        report = latest_report(submission)
        permitted = self.get_action_choices(request, [])
        return self.page(
            request,
            "submissions/admin/submission.html",
            str(submission),
            submission=submission,
            run=submission.submitted_run,
            status=status_of(submission),
            seen=json.dumps({submission.pk: fingerprint(submission)}),
            if_published=if_published(submission),
            owner=_owner_of_its_row(submission),
            evidence=report["evidence"] if report else {},
            attempts=with_changes(submission.history),
            timeline=timeline(submission),
            buttons=[(name, label) for name, label in permitted if _applies(name, submission)],
        )

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """An action begun on one submission's page returns there."""
        response = super().response_action(request, *args, **kwargs)
        is_done = response is None or response.status_code == 302
        if is_done and request.POST.get("stay", "").isalnum():
            return redirect("admin:submissions_submission_change", request.POST["stay"])
        return response

    def _each(
        self,
        request: HttpRequest,
        chosen: Chosen,
        answers: Answers,
        what: str,
        act: Callable[[Submission, Actor], Answer],
    ) -> list[tuple[Submission, Answer]]:
        """Acts on each, logs it and tells the maintainer. Gives what each act gave."""
        done = []
        # Oldest first, since the first upload of a file gets its row.
        for submission in list(chosen.order_by("created_at")):
            reason = answers["reason"] or _evident_reason(submission)
            saw = answers.get("seen", {}).get(submission.pk, "")
            actor = Actor(request.user.get_username(), reason, saw)
            try:
                done.append((submission, act(submission, actor)))
            except Refusal as refusal:
                messages.warning(request, f"{submission}: {refusal.message}")
            else:
                self.log_change(request, submission, f"{what}: {actor.reason}")
        if done:
            messages.success(request, f"{what}: {counted(len(done), 'submission')}.")
        return done

    @admin.action(description="Re-run validation", permissions=["rerun"])
    def rerun(self, request: HttpRequest, chosen: Chosen) -> HttpResponse:
        answers = {"reason": request.POST.get("reason", "").strip()}
        self._each(request, chosen, answers, "Queued for validation", by_maintainer.rerun)
        return redirect(f"{reverse('admin:submissions_submission_changelist')}?rerun=recent")

    @reasoned_action(
        "Confirm or correct the harness",
        "confirm",
        "A correction may change its cohort.",
        ConfirmHarnessForm,
    )
    def confirm_harness(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        confirm = partial(
            by_maintainer.confirm_harness,
            harness=answers["harness"],
            make_known=answers["make_known"],
        )
        self._each(request, chosen, answers, "Harness settled", confirm)

    @reasoned_action(
        "Mark verified",
        "verify",
        "This tells readers that you have reviewed the evidence and the harness.",
    )
    def verify(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        self._each(request, chosen, answers, "Marked verified", by_maintainer.verify)

    @reasoned_action("Take back the verified mark", "verify", "It will show as validated.")
    def unverify(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        unverify = partial(by_maintainer.verify, verified=False)
        self._each(request, chosen, answers, "No longer verified", unverify)

    @reasoned_action("Publish after review", "publish", "Its row goes on the board.")
    def publish(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        done = self._each(request, chosen, answers, "Published", by_maintainer.publish)
        _warn_if_not_listed(request, done)

    @reasoned_action(
        "Remove",
        "remove",
        "Its row leaves the board. The archive is kept, so it can be restored.",
        RemovalForm,
    )
    def remove(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        self._each(request, chosen, answers, "Removed", by_maintainer.remove)

    @reasoned_action("Restore", "remove", "It returns to where it was before its removal.")
    def restore(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        done = self._each(request, chosen, answers, "Restored", by_maintainer.restore)
        _warn_if_not_listed(request, done)

    @reasoned_action(
        "Replace a lost receipt", "reissue", "The old link stops working. Be sure of who is asking."
    )
    def reissue(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> HttpResponse:
        replace = partial(by_maintainer.replace_receipt, occasion=answers.get("occasion", ""))
        paths = self._each(request, chosen, answers, "Receipt replaced", replace)
        advice = "They are not stored, so copy them now. Send each to its submitter."
        return self._links(request, "New receipts", advice, paths)

    @reasoned_action(
        "Get a download link", "download", "Archives are private, so each download is logged."
    )
    def download(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> HttpResponse:
        get_link = by_maintainer.get_download_link
        urls = self._each(request, chosen, answers, "Download link made", get_link)
        return self._links(request, "Download links", "They work for five minutes.", urls)

    def _links(
        self, request: HttpRequest, title: str, advice: str, links: list[tuple[Submission, str]]
    ) -> HttpResponse:
        links = [(submission, request.build_absolute_uri(link)) for submission, link in links]
        return self.page(request, "submissions/admin/links.html", title, advice=advice, links=links)


def _warn_if_not_listed(request: HttpRequest, done: list[tuple[Submission, None]]) -> None:
    for submission in Submission.objects.filter(pk__in=[each.pk for each, _ in done]):
        if sentence := where_it_stands(submission):
            messages.warning(request, f"{submission}: {sentence}")


def _owner_of_its_row(submission: Submission) -> Submission | None:
    if not submission.duplicate_of:
        return None
    return Submission.objects.filter(submitted_run=submission.duplicate_of.scored_run).first()


def _applies(action: str, submission: Submission) -> bool:
    if action in RUN_CHANGES:
        return allows(RUN_CHANGES[action], submission.submitted_run)
    if action == "rerun":
        return not by_maintainer.why_no_rerun(submission)
    if action == "download":
        return submission.has_archive
    return True


def _evident_reason(submission: Submission) -> str:
    """A re-run is one click away, so its reason may be left to the state that it was in."""
    if submission.status == State.FAILED:
        return f"Its last attempt failed. {submission.history[-1].cause}"
    current = validator_version(submission.release.spec)
    if submission.history and submission.history[-1].validator not in ("", current):
        return "It was judged by another validator version."
    return "None was given."
