"""Quotas limit how much one address, or one team, may upload."""

import ipaddress
import math
from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from accounts.models import Team
from leaderboard.refusals import Refusal
from leaderboard.site import the_maintainers
from submissions.models import Blame, State, Submission, Upload
from submissions.queue.locks import QUOTA_LOCK, lock_until_commit
from submissions.uploads.budget import check_budget, check_disk
from validation.text import counted, size

QUOTA_PERIOD = timedelta(days=1)
UNFINISHED_ARCHIVES = 3  # One address may have this many of the largest size unfinished.
STARTS_PER_UPLOAD = 5  # A cancelled upload spends no quota, but it does leave rows.


def quota_key(address: str) -> str:
    """Return the address that a quota counts by. For IPv6 that is the customer's whole /64."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv6Address):
        return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
    return str(parsed)


def check_quotas(address: str, length: int, team: Team | None = None) -> None:
    """Refuse an upload that passes a limit. Inside a transaction, this keeps others waiting.

    A team's uploads count against their address too, since anyone can make more teams. Only a
    limit that a maintainer has raised sets that aside.
    """
    lock_until_commit(QUOTA_LOCK)
    usual = settings.UPLOADS_PER_DAY
    allowed = usual if team is None or team.uploads_per_day is None else team.uploads_per_day
    if team:
        _check_uploads_today(Q(submitted_run__team=team), allowed, "Your team")
    if allowed <= usual:
        _check_uploads_today(Q(address=address), usual, "Your address")
    _check_unfinished(address, length)
    check_budget(length)
    check_disk(length)


def _check_uploads_today(whose: Q, limit: int, who: str) -> None:
    if limit == 0:
        raise Refusal(429, "quota", f"{who} may not upload. Ask {the_maintainers()}.")
    since = timezone.now() - QUOTA_PERIOD
    started = Submission.objects.filter(whose, created_at__gt=since, file_of=None)
    # Other uploads wait for this check, so it skips the slow queries if no limit can be reached.
    if started.count() < limit:
        return
    started = started.with_latest()
    cancelled = Q(upload=Upload.EXPIRED, latest_state=None)
    our_failure = Q(latest_state=State.FAILED, latest_blame__in=(Blame.PORTAL, ""))
    spent = started.exclude(pk__in=started.filter(cancelled | our_failure).values("pk"))
    _check_count(spent, limit, who, "uploads a day")
    _check_count(
        started, limit * STARTS_PER_UPLOAD, who, "uploads begun in a day, cancelled or not"
    )


def _check_count(submissions: QuerySet[Submission], limit: int, who: str, what: str) -> None:
    newest_first = submissions.values_list("created_at", flat=True)
    oldest_counted = newest_first[limit - 1 : limit].first()
    if oldest_counted is None:
        return
    hours = math.ceil((oldest_counted + QUOTA_PERIOD - timezone.now()) / timedelta(hours=1))
    raise Refusal(
        429,
        "quota",
        f"{who} has reached the limit of {limit} {what}. The next is possible "
        f"within {counted(hours, 'hour')}. Until then, “memboard check” can check a file "
        "on your own machine.",
    )


def _check_unfinished(address: str, length: int) -> None:
    unfinished = Submission.objects.filter(address=address, upload=Upload.UPLOADING)
    limit = UNFINISHED_ARCHIVES * settings.LIMITS.archive_bytes
    if unfinished.aggregate(size=Sum("size", default=0))["size"] + length > limit:
        raise Refusal(
            429,
            "quota_unfinished",
            f"Your address's unfinished uploads would pass the limit of {size(limit)}. "
            "Finish or withdraw them, or wait for them to expire.",
        )
