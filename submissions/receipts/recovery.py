"""A submitter finds lost receipts in their browser's list, or gets new links by mail."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from accounts.pages.access import keep_private, private
from submissions import mails, receipt_links
from submissions.actions.by_maintainer import replace_receipt
from submissions.editing import SUBMITTER
from submissions.form.fields import AddressForm
from submissions.models import Submission, Upload, hash_token
from submissions.pages.our_runs import my_runs_page

TICKET_LIFE = timedelta(hours=24)
MOST_IN_A_MAIL = 20
SALT = "receipt by mail"


@require_http_methods(["GET", "HEAD", "POST"])
@private
def own_receipts(request: HttpRequest) -> HttpResponse:
    """Show the page and mail new links. The answer never reveals whether an address is known."""
    is_asking = request.method == "POST" and settings.SENDS_MAIL
    form = AddressForm(request.POST if is_asking else None)
    if form.is_valid():
        _mail_tickets(form.cleaned_data["contact"])
        return redirect(f"{request.path}?asked=1")
    return my_runs_page(request, form)


def _mail_tickets(contact: str) -> None:
    own = Submission.objects.filter(contact__iexact=contact, submitted_run__team=None)
    own = own.exclude(upload=Upload.EXPIRED)
    newest = own.select_related("submitted_run", "release")[:MOST_IN_A_MAIL]
    if paths := {submission: _ticket_path(submission) for submission in newest}:
        mails.send_new_links(paths)


def _ticket_path(submission: Submission) -> str:
    ticket = signing.dumps([submission.pk, _holder(submission)], salt=SALT)
    return reverse("new_receipt", args=[ticket])


def _holder(submission: Submission) -> str:
    """Return a hash that ends the ticket when the receipt's link or contact address changes."""
    return hash_token(f"{submission.token_hash} {submission.contact}")[:16]


@require_http_methods(["GET", "HEAD", "POST"])
def new_receipt(request: HttpRequest, ticket: str) -> HttpResponse:
    """Only a POST changes the link, since mail scanners open every address that they see."""
    submission = _named_by(ticket)
    if request.method == "POST":
        return keep_private(redirect(replace_receipt(submission, SUBMITTER, occasion=ticket)))
    context = {"submission": submission}
    return keep_private(render(request, "submissions/new_receipt.html", context))


def _named_by(ticket: str) -> Submission:
    ended = Http404("This link no longer works. Ask for another under “My runs”.")
    try:
        key, holder = signing.loads(ticket, salt=SALT, max_age=TICKET_LIFE)
    except signing.BadSignature:
        raise ended from None
    submission = Submission.objects.filter(pk=key, submitted_run__team=None).first()
    if submission is None:
        raise ended
    is_repeat = submission.token_hash == hash_token(receipt_links.token_for(submission, ticket))
    if holder != _holder(submission) and not is_repeat:
        raise ended
    return submission
