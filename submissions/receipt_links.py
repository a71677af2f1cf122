"""A receipt is a secret link. Whoever holds it speaks for the submission."""

import re
import secrets
from collections.abc import Iterable
from urllib.parse import urlsplit

from django.db.models import Q
from django.http import Http404
from django.urls import reverse
from django.utils.crypto import salted_hmac

from accounts.models import Team
from accounts.tokens import team_of_token
from submissions.models import Submission, hash_token
from submissions.owners import receipt_counts


def issue_token(submission: Submission) -> str:
    """Give the submission a new secret and return it. The caller saves the submission."""
    token = secrets.token_urlsafe(24)
    submission.token_hash = hash_token(token)
    return token


def token_for(submission: Submission, occasion: str) -> str:
    """Derive a secret that is the same for the same occasion, and random without one."""
    seed = f"{submission.pk} {occasion or secrets.token_hex()}"
    return salted_hmac("receipt", seed, algorithm="sha256").hexdigest()[:48]


def receipt_path(submission: Submission, token: str) -> str:
    return reverse("receipt", args=[submission.pk, token])


def team_path(submission: Submission) -> str:
    """Return the path at which a signed-in member opens the receipt's pages."""
    return reverse("team_run", args=[submission.pk])


def held_by(key: str, token: str) -> Submission | None:
    """Return the submission if the token is its receipt's secret or a token of its team."""
    if team := team_of_token(token):
        return owned_by([team], key)
    submission = _find(key, Q(token_hash=hash_token(token)))
    return submission if submission and receipt_counts(submission) else None


def owned_by(teams: Iterable[Team], key: str) -> Submission | None:
    return _find(key, Q(submitted_run__team__in=teams))


def _find(key: str, condition: Q) -> Submission | None:
    if not key.isalnum():
        return None
    own = Submission.objects.with_latest().filter(condition, pk=key)
    own = own.select_related("release", "submitted_run__copy_of")
    own = own.prefetch_related("submitted_run__results")
    while submission := own.first():
        if _is_consistent(submission):
            return submission
    return None


def _is_consistent(submission: Submission) -> bool:
    """Return whether no worker changed the submission between the queries that read it."""
    latest_state = submission.history[-1].state if submission.history else None
    return vars(submission)["latest_state"] == latest_state


def held_or_404(key: str, token: str) -> Submission:
    """A wrong secret and an unknown submission get the same answer."""
    if submission := held_by(key, token):
        return submission
    raise Http404(
        "No receipt has this link. Check that it was copied whole. "
        "If a new link was issued for it, only that one works. "
        "If the run belongs to your team, sign in and find it under “My runs”."
    )


def from_link(link: str, team: Team | None = None) -> Submission | None:
    """Find a submission by its receipt's link or, if it is the team's own, by its id or page."""
    try:
        path = urlsplit(link.strip()).path
    except ValueError:
        return None
    if match := re.fullmatch(r"/receipts/(\w+)/([\w-]+)/?", path):
        return held_by(match[1], match[2])
    match = re.fullmatch(r"(?:/runs/)?(\w+)/?", path)
    return owned_by([team], match[1]) if match and team else None
