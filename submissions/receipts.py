"""A receipt is a secret link. Whoever holds it speaks for the submission."""

import re
import secrets
from urllib.parse import urlsplit

from django.http import Http404
from django.urls import reverse

from submissions.models import Submission, hash_token


def issue_token(submission: Submission) -> str:
    """Replaces the secret; the caller saves the submission."""
    token = secrets.token_urlsafe(24)
    submission.token_hash = hash_token(token)
    return token


def receipt_path(submission: Submission, token: str) -> str:
    return reverse("receipt", args=[submission.pk, token])


def held_by(key: str, token: str) -> Submission | None:
    if not key.isalnum():
        return None
    own = Submission.objects.with_latest().filter(pk=key, token_hash=hash_token(token))
    while submission := own.select_related(
        "release", "result__cohort__release", "duplicate_of"
    ).first():
        # Its attempts come from a second query. If a worker moved in between, the two would not agree.
        if vars(submission)["latest_state"] == (
            submission.history[-1].state if submission.history else None
        ):
            break
    return submission


def held_or_404(key: str, token: str) -> Submission:
    """A wrong secret and an unknown submission get the same answer."""
    if not (submission := held_by(key, token)):
        raise Http404(
            "No receipt has this link. Check that it was copied whole; a maintainer can replace a lost one."
        )
    return submission


def from_link(link: str) -> Submission | None:
    try:
        match = re.fullmatch(r"/receipts/(\w+)/([\w-]+)/?", urlsplit(link.strip()).path)
    except ValueError:
        return None
    return held_by(match[1], match[2]) if match else None
