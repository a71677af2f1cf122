"""A receipt's holder can withdraw every system of one upload at once."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from submissions.actions import by_submitter
from submissions.models import Submission
from submissions.receipts.views import for_holder


@require_POST
@for_holder
def withdraw_all(request: HttpRequest, submission: Submission, path: str) -> HttpResponse:
    by_submitter.withdraw_all(submission)
    return redirect(path)
