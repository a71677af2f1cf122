"""Whether an upload may start. Whatever can be refused before the bytes are sent is refused here."""

import ipaddress
import math
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Sum
from django.utils import timezone

from leaderboard.models import Release
from leaderboard.releases import pick
from submissions.models import State, Submission, Upload
from submissions.refusals import Refusal
from submissions.stores import part_store
from validation.files.archive import check_size
from validation.files.ends import inspect_ends
from validation.findings import Fault
from validation.registry import BENCHMARKS
from validation.report import Problem
from validation.text import show, size

QUOTA_PERIOD = timedelta(days=1)
UNFINISHED_ARCHIVES = 3  # of the largest size, from one address
ADMISSION_LOCK = 0x6D656D01


def installed_release(benchmark: str, name: str) -> Release:
    if benchmark not in BENCHMARKS:
        raise Refusal(
            400, "benchmark_unknown", f"{show(benchmark)} is not one of {', '.join(BENCHMARKS)}."
        )
    installed = list(Release.objects.filter(benchmark=benchmark).exclude(installed_at=None))
    if not (release := pick(installed, name)):
        names = ", ".join(release.name for release in installed) or "none yet; ask the maintainers"
        message = f"The release {show(name)} of {BENCHMARKS[benchmark].name} is not installed here. Installed: {names}."
        raise Refusal(400, "release_not_installed", message)
    return release


def check_file(release: Release, name: str, length: int, head: bytes, tail: bytes) -> None:
    try:
        check_size(length, settings.LIMITS)
        problem = (
            inspect_ends(release.spec, name, length, head, tail, settings.LIMITS) if head else None
        )
    except Fault as fault:
        problem = Problem(fault.code, name, fault.message, examples=[name])
    if problem:
        raise Refusal(
            413 if problem.code == "limit_archive" else 422,
            problem.code,
            problem.message,
            [problem],
        )


def quota_key(address: str) -> str:
    """An IPv6 customer has a whole /64 to pick addresses from."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv6Address):
        return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
    return str(parsed)


def check_allowance(address: str, length: int) -> None:
    """Inside a transaction, it keeps other admissions out until that ends, as SQLite's write lock does anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADMISSION_LOCK])
    _check_quota(address)
    _check_unfinished(address, length)
    used = Submission.objects.filter(purged_at=None).aggregate(used=Sum("size"))["used"] or 0
    if used + length > settings.STORAGE_BYTES:
        room = f"{size(max(0, settings.STORAGE_BYTES - used))} left of its {size(settings.STORAGE_BYTES)}"
        raise _no_room(f"The portal's storage budget has {room}, and this file is {size(length)}.")
    if not part_store().has_room(length):
        raise _no_room(f"The portal's disk has no room for a file of {size(length)}.")


def _no_room(found: str) -> Refusal:
    return Refusal(
        507,
        "storage_full",
        f"{found} Nothing is wrong with your run: tell the maintainers, or try later.",
    )


def _check_quota(address: str) -> None:
    now = timezone.now()
    recent = Submission.objects.filter(
        address=address, created_at__gt=now - QUOTA_PERIOD
    ).with_latest()
    times = [
        at
        for at, state in recent.values_list("created_at", "latest_state")
        if state != State.FAILED
    ]  # type: ignore[misc]
    if len(times) >= settings.UPLOADS_PER_DAY:
        hours = math.ceil(
            (times[settings.UPLOADS_PER_DAY - 1] + QUOTA_PERIOD - now) / timedelta(hours=1)
        )
        raise Refusal(
            429,
            "quota",
            f"Your address has reached the limit of {settings.UPLOADS_PER_DAY} uploads a day. The next is possible "
            f"within {hours} hour{'s' * (hours != 1)}. Meanwhile, memboard check gives the verdict locally.",
        )


def _check_unfinished(address: str, length: int) -> None:
    """An upload takes its share of the storage budget from the start, even if it never sends a byte."""
    unfinished = Submission.objects.filter(address=address, upload=Upload.UPLOADING)
    limit = UNFINISHED_ARCHIVES * settings.LIMITS.archive_bytes
    if (unfinished.aggregate(size=Sum("size"))["size"] or 0) + length > limit:
        message = f"Your address's unfinished uploads would pass the limit of {size(limit)}."
        raise Refusal(
            429,
            "quota_unfinished",
            f"{message} Finish or withdraw them, or wait for them to expire.",
        )
