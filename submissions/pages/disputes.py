"""On this page, somebody who is signed in reports a result."""

from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from accounts.pages.access import for_user, private
from leaderboard.claims import disputes
from leaderboard.models import Dispute, Run
from leaderboard.pages.access import public_result
from leaderboard.refusals import Refusal
from submissions import mails
from submissions.editing import SYSTEM
from submissions.form.fields import Text, require_plain
from submissions.models import Submission


class ReportForm(forms.Form):
    reason = Text(
        label="What is wrong with it",
        max_length=disputes.LONGEST_STATEMENT,
        widget=forms.Textarea({"rows": 6}),
        validators=[require_plain],
        help_text="Its owner reads this, and so does everyone if a maintainer upholds it. "
        "Only the maintainers see who you are.",
    )


@require_http_methods(["GET", "HEAD", "POST"])
@private
@for_user
def report(request: HttpRequest, user: User, key: str) -> HttpResponse:
    result = public_result(key)
    form = ReportForm(request.POST or None)
    if form.is_valid():
        try:
            _report(result.scored_run, user, form.cleaned_data["reason"])
        except Refusal as refusal:
            form.add_error("reason", refusal.message)
        else:
            return redirect(request.path)
    own = list(Dispute.objects.filter(run=result.scored_run, reporter=user))
    may_report = not any(each.state in disputes.ANSWERABLE for each in own)
    context = {"result": result, "form": form, "own": own, "may_report": may_report}
    return render(request, "submissions/report.html", context)


@transaction.atomic
def _report(run: Run, reporter: User, reason: str) -> None:
    dispute = disputes.report(run, reporter, reason)
    submission = Submission.objects.filter(submitted_run=run).first()
    if dispute and submission:
        SYSTEM.did(submission, "Somebody reported it.")
        mails.tell_of_report(submission, dispute)
