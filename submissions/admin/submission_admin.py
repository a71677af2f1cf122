import json
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.helpers import ActionForm
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import Truncator

from leaderboard.cohorts.assigning import harness_of
from leaderboard.models import Release
from leaderboard.runs.doubtful_answers import doubts_about
from leaderboard.runs.transitions import Change, allows
from submissions.actions import by_maintainer
from submissions.admin.consequences import if_published
from submissions.admin.judging_admin import RejudgeMixin
from submissions.admin.review_queue import CategoryFilter, RerunFilter, StateFilter
from submissions.admin.submission_actions import SubmissionActions
from submissions.admin.timeline import timeline, with_changes
from submissions.editing import fingerprint
from submissions.judging.eligibility import to_be_judged
from submissions.models import Submission
from submissions.queue.verdicts import why_no_rescoring
from submissions.status import latest_report, status_in_a_word, status_of

Chosen = QuerySet[Submission]

# A submission's page offers each of these actions if its run allows the change.
RUN_CHANGES = {
    "confirm_harness": Change.CONFIRM_HARNESS,
    "clear": Change.CLEAR,
    "verify": Change.VERIFY,
    "unverify": Change.UNVERIFY,
    "publish": Change.PUBLISH,
    "remove": Change.REMOVE,
    "restore": Change.RESTORE,
}


class ActionBar(ActionForm):
    reason = forms.CharField(label=" Why:", required=False, max_length=1000)


@admin.register(Submission)
class SubmissionAdmin(SubmissionActions, RejudgeMixin):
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
    actions = ("rerun", *RUN_CHANGES, "rescore", "rejudge", "reissue", "download")

    def get_queryset(self, request: HttpRequest) -> Chosen:
        submissions = Submission.objects.for_maintainers()
        submissions = submissions.select_related("release", "submitted_run")
        return submissions.prefetch_related("attempts", "submitted_run__results")

    def fingerprint(self, chosen: Submission) -> str:
        return fingerprint(chosen)

    def describe(self, chosen: Submission, action: str) -> str:
        line = f"{chosen.submitted_run} ({chosen.pk}), on the harness {self.harness(chosen)}."
        return f"{line} {if_published(chosen)}" if action in ("publish", "restore") else line

    @admin.display(description="Submission", ordering="submitted_run__memory_key")
    def name(self, submission: Submission) -> str:
        return f"{Truncator(str(submission.submitted_run)).chars(60)} ({submission.pk})"

    @admin.display(ordering="created_at")
    def begun(self, submission: Submission) -> str:
        return f"{submission.created_at:%Y-%m-%d %H:%M}"

    def status(self, submission: Submission) -> str:
        return status_in_a_word(submission)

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
        original = submission.submitted_run.copy_of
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
            owner=Submission.objects.filter(submitted_run=original).first() if original else None,
            evidence=report["evidence"] if report else {},
            doubts=doubts_about(submission.result),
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


def _applies(action: str, submission: Submission) -> bool:
    if action in RUN_CHANGES:
        return allows(RUN_CHANGES[action], submission.submitted_run)
    if action == "rerun":
        return not by_maintainer.why_no_rerun(submission)
    if action == "rescore":
        releases = Release.objects.filter(benchmark=submission.release.benchmark)
        return any(not why_no_rescoring(submission, release) for release in releases)
    if action == "rejudge":
        is_judged = bool(submission.release.spec.site_judging)
        return is_judged and to_be_judged().filter(submission=submission).exists()
    if action == "reissue":
        return submission.submitted_run.team_id is None
    if action == "download":
        return submission.has_archive
    return True
