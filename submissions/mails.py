"""Mail to submitters and maintainers."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.db.models import F
from django.template.loader import render_to_string
from django.utils import timezone

from leaderboard.models import Visibility
from submissions.models import Attempt, Mail, State, Submission
from validation.report import Report

MOST_TRIES = 12
log = logging.getLogger(__name__)


def tell_of_verdict(submission: Submission, attempt: Attempt, report: Report) -> None:
    """The submitter hears of a verdict once, and again only if a later attempt overturns it."""
    if submission.visibility in (Visibility.WITHDRAWN, Visibility.REMOVED):
        return
    subject = f"Your {submission.release.spec.name} run was {report.status}"
    earlier = (
        submission.attempts.filter(pk__lt=attempt.pk)
        .filter(state__in=(State.ACCEPTED, State.REJECTED))
        .last()
    )
    if earlier and earlier.state == report.status:
        return
    _write(
        submission, f"verdict {attempt.pk}", [submission.contact], subject, "verdict", report=report
    )
    if submission.result and submission.result.is_flagged:
        cause = "A new validation rejected a run that is on the board, so it has lost its rank."
        _write(
            submission,
            f"flagged {attempt.pk}",
            _maintainers(),
            "A result was flagged",
            "attention",
            cause=cause,
        )


def tell_of_failure(submission: Submission, attempt: Attempt, cause: str) -> None:
    cause = f"{cause} No retry is left, so it waits for you."
    _write(
        submission,
        f"failed {attempt.pk}",
        _maintainers(),
        "A validation failed",
        "attention",
        cause=cause,
    )


def _maintainers() -> list[str]:
    superusers = User.objects.filter(is_superuser=True, is_active=True)
    return settings.MAINTAINER_EMAILS or list(superusers.values_list("email", flat=True))


def _write(
    submission: Submission,
    occasion: str,
    to: list[str],
    subject: str,
    template: str,
    **context: Any,
) -> None:
    """No subject holds a submitter's words, and no body holds the receipt's secret."""
    if settings.SENDS_MAIL and (recipients := list(filter(None, to))):
        context |= {"submission": submission, "site": settings.SITE_URL}
        body = render_to_string(f"submissions/mail/{template}.txt", context)
        fields = {
            "recipients": recipients,
            "subject": f"[Memboard] {subject} ({submission.pk})",
            "body": body,
        }
        Mail.objects.get_or_create(submission=submission, occasion=occasion, defaults=fields)


def send_due() -> None:
    now = timezone.now()
    waiting = Mail.objects.filter(sent_at=None, due_at__lte=now, tries__lt=MOST_TRIES)
    for mail in waiting[:20]:
        # Putting it off is also the claim on it, should two sweeps run.
        if waiting.filter(pk=mail.pk).update(
            tries=F("tries") + 1, due_at=now + timedelta(minutes=2**mail.tries)
        ):
            try:
                send_mail(mail.subject, mail.body, None, mail.recipients)
            except OSError as error:
                log.warning(
                    "submission=%s mail not sent: %s", mail.submission_id, type(error).__name__
                )
                return
            Mail.objects.filter(pk=mail.pk).update(sent_at=timezone.now())
