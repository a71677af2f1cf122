"""On this admin page, a maintainer attaches a result file to a published row, or detaches it."""

from typing import get_args

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.admin.base import ActionAdmin, ReasonForm
from leaderboard.models import Result
from leaderboard.refusals import Refusal
from leaderboard.releases.attaching import (
    LONGEST_SOURCE,
    FileRejected,
    PublicFile,
    accept_verdicts,
    attach_file,
    why_nothing_attaches,
)
from leaderboard.runs.detaching import Figures, detach
from leaderboard.runs.doubtful_answers import doubts_about
from validation.limits import MIB
from validation.report import DECISIONS, Role
from validation.text import printable, size

MOST_BYTES = 128 * MIB  # The limit is low because a web process validates the file.


class AttachForm(forms.Form):
    file = forms.FileField(
        help_text=f"It may be gzipped or zipped. The limit is {size(MOST_BYTES)}."
    )
    source = forms.CharField(
        max_length=LONGEST_SOURCE,
        widget=forms.TextInput({"size": 70}),
        help_text="Say where the file is published. The result's page will name this source.",
    )
    run = forms.CharField(
        label="Run key",
        max_length=200,
        required=False,
        help_text="If the file holds several runs, name the one to attach.",
    )

    def __init__(self, request: HttpRequest | None = None) -> None:
        super().__init__(request.POST if request else None, request.FILES if request else None)
        for role in get_args(Role):
            self.fields[role] = forms.CharField(
                label=f"Field of the {role}",
                max_length=200,
                required=False,
                help_text="Fill this in only if the file leaves the field unclear. Give its name, "
                "with dots if it is nested.",
            )
        for ask, (question, options) in DECISIONS.items():
            # Evidence must reproduce the published score, so its verdicts cannot be ignored.
            usable = [option for option in options.items() if option[0] != "ignored"]
            self.fields[ask] = forms.ChoiceField(
                label=question, choices=[("", "Not asked"), *usable], required=False
            )

    def clean_file(self) -> object:
        file = self.cleaned_data["file"]
        if file.size > MOST_BYTES:
            raise forms.ValidationError(
                f"The file is {size(file.size)}; the limit here is {size(MOST_BYTES)}. "
                "Use the command `memboard release attach`."
            )
        return file

    def public_file(self) -> PublicFile:
        answers = self.cleaned_data
        fields = {ask: answers[ask] for ask in (*get_args(Role), *DECISIONS) if answers[ask]}
        upload = answers["file"]
        name = printable(upload.name)
        return PublicFile(upload.file, name, answers["source"], answers["run"], fields)


def attach_page(model_admin: ActionAdmin, request: HttpRequest, result: Result) -> HttpResponse:
    is_detaching = "detach" in request.POST
    is_accepting = "accept" in request.POST
    is_attaching = request.method == "POST" and not (is_detaching or is_accepting)
    form = AttachForm(request if is_attaching else None)
    detach_form = ReasonForm(request.POST if is_detaching else None)
    accept_form = ReasonForm(request.POST if is_accepting else None, auto_id="accept_%s")
    context: dict[str, object] = {
        "form": form,
        "detach_form": detach_form,
        "accept_form": accept_form,
        "doubts": doubts_about(result),
        "result": result,
        "published": Figures.published_for(result),
        "obstacle": why_nothing_attaches(result),
    }
    done = ""
    try:
        if form.is_valid():
            attached = attach_file(result, form.public_file())
            done = f"Attached evidence from {attached.scored_run.evidence_source}"
        elif detach_form.is_valid():
            detach(result)
            done = f"Detached its evidence: {detach_form.cleaned_data['reason']}"
        elif accept_form.is_valid():
            accept_verdicts(result, seen=request.POST.get("seen", ""))
            done = f"Accepted its verdicts: {accept_form.cleaned_data['reason']}"
    except FileRejected as rejection:
        context |= {"refusal": rejection, "choices": rejection.report.choices}
    except Refusal as refusal:
        context["refusal"] = refusal
    if done:
        model_admin.log_change(request, result, done)
        messages.success(request, done)
        return redirect("admin:leaderboard_result_attach", result.pk)
    template = "leaderboard/admin/attach.html"
    return model_admin.page(request, template, f"Evidence for {result}", **context)
