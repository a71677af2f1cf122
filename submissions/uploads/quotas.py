"""How much one address may upload."""

import ipaddress
import math
from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from leaderboard.refusals import Refusal
from submissions.models import Blame, State, Submission, Upload
from submissions.queue.locks import QUOTA_LOCK, lock_until_commit
from submissions.uploads.budget import check_budget, check_disk
from validation.text import counted, size

QUOTA_PERIOD = timedelta(days=1)
UNFINISHED_ARCHIVES = 3  # of the largest size, from one address
STARTS_PER_UPLOAD = 5  # a cancelled upload spends no quota, but it does leave rows


def quota_key(address: str) -> str:
    """An IPv6 customer has a whole /64 to pick addresses from."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv6Address):
        return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
    return str(parsed)


def check_quotas(address: str, length: int) -> None:
    """Inside a transaction it keeps other new uploads out."""
    lock_until_commit(QUOTA_LOCK)
    _check_uploads_today(address)
    _check_unfinished(address, length)
    check_budget(length)
    check_disk(length)


def _check_uploads_today(address: str) -> None:
    since = timezone.now() - QUOTA_PERIOD
    started = Submission.objects.filter(address=address, created_at__gt=since).with_latest()
    cancelled = Q(upload=Upload.EXPIRED, latest_state=None)
    our_failure = Q(latest_state=State.FAILED, latest_blame__in=(Blame.PORTAL, ""))
    spent = started.exclude(pk__in=started.filter(cancelled | our_failure).values("pk"))
    limit = settings.UPLOADS_PER_DAY
    _check_count(spent, limit, "uploads a day")
    _check_count(started, limit * STARTS_PER_UPLOAD, "uploads begun in a day, cancelled or not")


def _check_count(submissions: QuerySet[Submission], limit: int, what: str) -> None:
    newest_first = submissions.values_list("created_at", flat=True)
    oldest_counted = newest_first[limit - 1 : limit].first()
    if oldest_counted is None:
        return
    hours = math.ceil((oldest_counted + QUOTA_PERIOD - timezone.now()) / timedelta(hours=1))
    raise Refusal(
        429,
        "quota",
        f"Your address has reached the limit of {limit} {what}. The next is possible "
        f"within {counted(hours, 'hour')}. Meanwhile, memboard check gives the verdict locally.",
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
