"""Mail to submitters and maintainers is stored here, and the sweep sends it."""

import logging
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.db.models import F, Q
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from accounts.addresses import is_mailable
from accounts.models import Team
from leaderboard.models import Dispute
from leaderboard.runs.transitions import OWNERS
from leaderboard.site import current_site, the_maintainers
from submissions.models import Attempt, Judging, Mail, State, Submission
from submissions.owners import receipt_counts
from validation.report import Report, Verdict

MOST_TRIES = 12
_MOST_IN_A_SWEEP = 20
log = logging.getLogger(__name__)


def tell_of_verdict(submission: Submission, attempt: Attempt, report: Report) -> None:
    """The submitter hears of a verdict once, and again only if a later attempt overturns it."""
    if submission.submitted_run.visibility not in OWNERS:
        return
    verdicts = submission.attempts.filter(state__in=(State.ACCEPTED, State.REJECTED))
    earlier = verdicts.filter(pk__lt=attempt.pk, corrected_release=None).last()
    outcome = _outcome(report.verdict(), submission)
    if earlier and earlier.report and _outcome(earlier.report, submission) == outcome:
        return
    subject = f"Your {submission.release.spec.name} run {outcome}"
    body = _body("verdict", submission, report=report, outcome=outcome)
    _write(submission, f"verdict {attempt.pk}", _contact(submission), subject, body)
    result = submission.result
    if result and result.is_flagged and not submission.submitted_run.is_private:
        cause = "A new validation rejected a run that is on the board, so it has lost its rank."
        _alert_maintainers(submission, f"flagged {attempt.pk}", "A result was flagged", cause)


def _contact(submission: Submission) -> list[str]:
    """Return the submitter's address, or none if they have left the team that owns the run."""
    return [submission.contact] if receipt_counts(submission) else []


def _outcome(verdict: Verdict, submission: Submission) -> str:
    if verdict.get("choices") and not submission.result:
        return "needs a choice from you"
    return f"was {verdict['status']}"


def send_new_links(paths: dict[Submission, str]) -> None:
    """Mail new receipt links to their shared contact address, at most once in a clock hour."""
    newest = next(iter(paths))
    body = _body("links", newest, paths=paths)
    occasion = f"links {timezone.now():%Y-%m-%d %H}"
    _write(newest, occasion, [newest.contact], "New links to your receipts", body)


def tell_of_report(submission: Submission, dispute: Dispute) -> None:
    """Mail each of a reported run's owners, so they can answer. None learns who reported it."""
    team = submission.submitted_run.team
    members = _member_addresses(team) if team else []
    body = _body("report", submission)
    for number, address in enumerate(sorted(members or [submission.contact])):
        occasion = f"report {dispute.pk} {number}"
        _write(submission, occasion, [address], "Your run was reported", body)


def _member_addresses(team: Team) -> list[str]:
    """Leave out accounts that were never confirmed or used, which may name a stranger."""
    is_real = Q(user__last_login__isnull=False) | Q(user__emailaddress__verified=True)
    return list(set(team.memberships.filter(is_real).values_list("user__email", flat=True)))


def tell_of_failure(submission: Submission, attempt: Attempt, cause: str) -> None:
    cause = f"{cause} No retry is left, so it waits for you."
    _alert_maintainers(submission, f"failed {attempt.pk}", "A validation failed", cause)


def tell_of_failed_judging(judging: Judging, cause: str) -> None:
    """Link to the list of judgings, since maintainers cannot open a private run's own page."""
    page = f"{reverse('admin:submissions_judging_changelist')}?q={judging.submission_id}"
    occasion = f"judging {judging.pk} turn {judging.turn}"
    cause = f"{cause} No retry is left, so it waits for you."
    _alert_maintainers(judging.submission, occasion, "A judging failed", cause, page)


def tell_of_bad_transfer(submission: Submission, attempt: Attempt, cause: str) -> None:
    body = _body("resend", submission, cause=cause)
    _write(submission, f"resend {attempt.pk}", _contact(submission), "Send your file again", body)


def _alert_maintainers(
    submission: Submission, occasion: str, subject: str, cause: str, page: str = ""
) -> None:
    superusers = User.objects.filter(is_superuser=True, is_active=True)
    addresses = settings.MAINTAINER_EMAILS or list(superusers.values_list("email", flat=True))
    page = page or reverse("admin:submissions_submission_change", args=[submission.pk])
    body = _body("attention", submission, cause=cause, page=page)
    _write(submission, occasion, addresses, subject, body)


def _body(template: str, submission: Submission, **context: object) -> str:
    context.update(submission=submission, site=settings.SITE_URL, maintainers=the_maintainers())
    return render_to_string(f"submissions/mail/{template}.txt", context)


def _write(submission: Submission, occasion: str, to: list[str], subject: str, body: str) -> None:
    """Store a mail once for its occasion. Keep users' words out of `subject`."""
    recipients = [address for address in to if address]
    if not settings.SENDS_MAIL or not recipients:
        return
    subject = f"[{current_site().name}] {subject} ({submission.pk})"
    fields = {"recipients": recipients, "subject": subject, "body": body}
    Mail.objects.get_or_create(submission=submission, occasion=occasion, defaults=fields)


def send_due() -> None:
    """A mail that cannot be sent holds up no other. Only a failing server ends the round."""
    for mail in islice(_claim_due(), _MOST_IN_A_SWEEP):
        recipients = [address for address in mail.recipients if is_mailable(address)]
        if not recipients:
            log.warning("submission=%s mail not sent: its address is unusable", mail.submission_id)
            Mail.objects.filter(pk=mail.pk).update(tries=MOST_TRIES)
            continue
        try:
            send_mail(mail.subject, mail.body, None, recipients)
        except Exception as error:  # The mail library raises many kinds of error.
            log.warning("submission=%s mail not sent: %s", mail.submission_id, type(error).__name__)
            if _is_servers_fault(error):
                return
        else:
            Mail.objects.filter(pk=mail.pk).update(sent_at=timezone.now())


def _claim_due() -> Iterator[Mail]:
    now = timezone.now()
    unsent = Mail.objects.filter(sent_at=None, tries__lt=MOST_TRIES)
    waiting = unsent.filter(due_at__lte=now)
    for mail in waiting.defer("body").order_by("pk"):
        earlier = unsent.filter(submission=mail.submission_id, pk__lt=mail.pk)
        if mail.recipients in earlier.values_list("recipients", flat=True):
            continue  # The newest verdict must be the last to arrive.
        # Postponing the mail also claims it, in case two sweeps run.
        next_try = now + timedelta(minutes=2**mail.tries)
        if waiting.filter(pk=mail.pk).update(tries=F("tries") + 1, due_at=next_try):
            yield mail


def _is_servers_fault(error: Exception) -> bool:
    is_about_this_mail = isinstance(error, SMTPRecipientsRefused | SMTPDataError)
    return isinstance(error, OSError) and not is_about_this_mail
