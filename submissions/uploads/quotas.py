"""How much one address may upload, and how much the portal has room for."""

import ipaddress
import math
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet, Sum
from django.utils import timezone

from leaderboard.refusals import Refusal
from submissions.models import State, Submission, Upload
from submissions.uploads.stores import part_store
from validation.text import counted, size

QUOTA_PERIOD = timedelta(days=1)
UNFINISHED_ARCHIVES = 3  # of the largest size, from one address
QUOTA_LOCK = 0x6D656D01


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
    """Inside a transaction it keeps other new uploads out, as SQLite's write lock does anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [QUOTA_LOCK])
    _check_uploads_today(address)
    _check_unfinished(address, length)
    _check_storage(length)


def _check_uploads_today(address: str) -> None:
    now = timezone.now()
    recent = Submission.objects.filter(address=address, created_at__gt=now - QUOTA_PERIOD)
    newest_first = recent.with_latest().values_list("created_at", "latest_state")  # type: ignore[misc]
    times = [at for at, state in newest_first if state != State.FAILED]
    limit = settings.UPLOADS_PER_DAY
    if len(times) < limit:
        return
    hours = math.ceil((times[limit - 1] + QUOTA_PERIOD - now) / timedelta(hours=1))
    raise Refusal(
        429,
        "quota",
        f"Your address has reached the limit of {limit} uploads a day. The next is possible "
        f"within {counted(hours, 'hour')}. Meanwhile, memboard check gives the verdict locally.",
    )


def _check_unfinished(address: str, length: int) -> None:
    """An upload takes its share of the storage budget from the start, even if it sends nothing."""
    unfinished = Submission.objects.filter(address=address, upload=Upload.UPLOADING)
    limit = UNFINISHED_ARCHIVES * settings.LIMITS.archive_bytes
    if _total_size(unfinished) + length > limit:
        raise Refusal(
            429,
            "quota_unfinished",
            f"Your address's unfinished uploads would pass the limit of {size(limit)}. "
            "Finish or withdraw them, or wait for them to expire.",
        )


def _check_storage(length: int) -> None:
    left = settings.STORAGE_BYTES - _total_size(Submission.objects.filter(purged_at=None))
    if length > left:
        raise _no_room(
            f"The portal's storage budget has {size(max(0, left))} left of its "
            f"{size(settings.STORAGE_BYTES)}, and this file is {size(length)}."
        )
    if not part_store().has_room(length):
        raise _no_room(f"The portal's disk has no room for a file of {size(length)}.")


def _total_size(submissions: QuerySet[Submission]) -> int:
    return submissions.aggregate(size=Sum("size", default=0))["size"]


def _no_room(found: str) -> Refusal:
    advice = "Nothing is wrong with your run: tell the maintainers, or try later."
    return Refusal(507, "storage_full", f"{found} {advice}")
