from collections.abc import Callable
from functools import partial
from typing import TypeVar

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from leaderboard.admin.base import (
    ActionAdmin,
    Answers,
    HarnessForm,
    ReasonForm,
    may,
    reasoned_action,
    warning_of_lost_ranks,
)
from leaderboard.models import Release
from leaderboard.refusals import Refusal
from submissions.actions import by_maintainer
from submissions.admin.consequences import where_it_stands
from submissions.editing import Actor
from submissions.models import State, Submission
from validation.text import counted
from validation.version import validator_version

Chosen = QuerySet[Submission]
Answer = TypeVar("Answer")


class ConfirmHarnessForm(HarnessForm):
    make_known = forms.BooleanField(
        label="Make it a known harness",
        required=False,
        help_text="Tick this if the harness is new to the site. Everybody's runs on it can then "
        "rank together, if they state all their conditions. A study on it ends, so its runs lose "
        "their ranks if they leave a condition unstated.",
    )
    field_order = ("harness", "make_known", "reason")


class RemovalForm(ReasonForm):
    reason = forms.CharField(
        max_length=1000,
        widget=forms.TextInput({"size": 70}),
        help_text="The submitter sees this reason.",
    )


class RescoringForm(ReasonForm):
    release = forms.ModelChoiceField(Release.objects.exclude(installed_at=None))
    field_order = ("release", "reason")


class SubmissionActions(ActionAdmin):
    has_rerun_permission = may("rerun")
    has_confirm_permission = may("confirm")
    has_clear_permission = may("clear")
    has_rescore_permission = may("rescore")
    has_verify_permission = may("verify")
    has_publish_permission = may("publish")
    has_remove_permission = may("remove")
    has_reissue_permission = may("reissue")
    has_download_permission = may("download")

    def _each(
        self,
        request: HttpRequest,
        chosen: Chosen,
        answers: Answers,
        what: str,
        act: Callable[[Submission, Actor], Answer],
    ) -> list[tuple[Submission, Answer]]:
        """Act on each submission, log it and tell the maintainer. Return what each act gave."""
        done = []
        # The oldest goes first, since the first upload of a file gets its row.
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
        "A confirmed harness ends the mark “provisional”, and the submitter can no longer change "
        "it. A correction may move the run to another cohort.",
        ConfirmHarnessForm,
    )
    def confirm_harness(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        confirm = partial(
            by_maintainer.confirm_harness,
            harness=answers["harness"],
            make_known=answers["make_known"],
        )
        with warning_of_lost_ranks(request):
            self._each(request, chosen, answers, "Harness settled", confirm)

    @reasoned_action(
        "Accept its verdicts",
        "clear",
        "Each run below will be allowed to rank. Until now it could not, because its verdicts are "
        "suspect or could not be checked, or because it repeats the answers of a removed run.",
    )
    def clear(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        self._each(request, chosen, answers, "Verdicts accepted", by_maintainer.clear)

    @reasoned_action(
        "Score on a corrected release",
        "rescore",
        "Each run below gets a further result, on the release that you choose. If it has one "
        "there already, that result is worked out again.",
        RescoringForm,
    )
    def rescore(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        rescore = partial(by_maintainer.rescore, release=answers["release"])
        self._each(request, chosen, answers, f"Queued for {answers['release']}", rescore)

    @reasoned_action(
        "Mark verified",
        "verify",
        "This tells readers that you have reviewed the evidence and the harness.",
    )
    def verify(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        self._each(request, chosen, answers, "Marked verified", by_maintainer.verify)

    @reasoned_action(
        "Take back the verified mark",
        "verify",
        "Each run below will show as validated again, instead of verified.",
    )
    def unverify(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        unverify = partial(by_maintainer.verify, verified=False)
        self._each(request, chosen, answers, "No longer verified", unverify)

    @reasoned_action(
        "Publish after review",
        "publish",
        "Each run below becomes public, and its row goes on the board.",
    )
    def publish(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        done = self._each(request, chosen, answers, "Published", by_maintainer.publish)
        _warn_if_not_listed(request, done)

    @reasoned_action(
        "Remove",
        "remove",
        "Each run below leaves the board. Its file is kept, so you can restore the run later.",
        RemovalForm,
    )
    def remove(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        self._each(request, chosen, answers, "Removed", by_maintainer.remove)

    @reasoned_action(
        "Restore",
        "remove",
        "Each run below returns to the state that it had before it was removed.",
    )
    def restore(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> None:
        done = self._each(request, chosen, answers, "Restored", by_maintainer.restore)
        _warn_if_not_listed(request, done)

    @reasoned_action(
        "Replace a lost receipt",
        "reissue",
        "Whoever gets the new link can change or withdraw the run, so make sure that the "
        "person asking is its submitter. The old link stops working.",
    )
    def reissue(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> HttpResponse:
        replace = partial(by_maintainer.replace_receipt, occasion=answers.get("occasion", ""))
        paths = self._each(request, chosen, answers, "Receipt replaced", replace)
        advice = (
            "Copy these links now, because the site does not store them. Send each one to its "
            "submitter."
        )
        return self._links(request, "New receipts", advice, paths)

    @reasoned_action(
        "Get a download link",
        "download",
        "An uploaded file is private, so the run's timeline records that you took a link.",
    )
    def download(self, request: HttpRequest, chosen: Chosen, answers: Answers) -> HttpResponse:
        get_link = by_maintainer.get_download_link
        urls = self._each(request, chosen, answers, "Download link made", get_link)
        return self._links(request, "Download links", "These links work for five minutes.", urls)

    def _links(
        self, request: HttpRequest, title: str, advice: str, links: list[tuple[Submission, str]]
    ) -> HttpResponse:
        links = [(submission, request.build_absolute_uri(link)) for submission, link in links]
        return self.page(request, "submissions/admin/links.html", title, advice=advice, links=links)


def _warn_if_not_listed(request: HttpRequest, done: list[tuple[Submission, None]]) -> None:
    for submission in Submission.objects.filter(pk__in=[each.pk for each, _ in done]):
        if sentence := where_it_stands(submission):
            messages.warning(request, f"{submission}: {sentence}")


def _evident_reason(submission: Submission) -> str:
    """Work out a reason from the submission's state, for a maintainer who gave none."""
    if submission.status == State.FAILED:
        return f"Its last attempt failed. {submission.history[-1].cause}"
    current = validator_version(submission.release.spec)
    if submission.history and submission.history[-1].validator not in ("", current):
        return "It was judged by another validator version."
    return "None was given."
