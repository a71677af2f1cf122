"""Storage has a budget. An unfinished upload counts only for the bytes that it has sent."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Case, F, Q, Sum, When
from django.db.models.functions import Least
from django.utils import timezone

from leaderboard.refusals import Refusal
from leaderboard.site import the_maintainers
from submissions.models import Submission, Upload
from submissions.uploads.stores import part_store
from validation.text import size

LONGEST_PUT = timedelta(minutes=15)  # A part may arrive this long after its URL has expired.


def bytes_left() -> int:
    held = Case(When(upload=Upload.UPLOADING, then="stored_bytes"), default="size")
    files = Submission.objects.filter(purged_at=None, file_of=None)
    used = files.aggregate(used=Sum(held, default=0))["used"]
    return max(0, settings.STORAGE_BYTES - int(used))


def rounded(left: int) -> int:
    """Round down to a hundredth of the budget. The exact figure would give each upload's size."""
    step = max(1, settings.STORAGE_BYTES // 100)
    return left - left % step


def is_full(left: int) -> bool:
    return left < min(settings.PART_BYTES, settings.STORAGE_BYTES / 100)


def check_budget(length: int) -> None:
    left = bytes_left()
    if length > left:
        raise _no_room(
            f"The portal's storage budget has about {size(rounded(left))} left of its "
            f"{size(settings.STORAGE_BYTES)}, and this file needs {size(length)}."
        )


def check_disk(length: int) -> None:
    if not part_store().has_room(length):
        raise _no_room(f"The portal's disk has no room for a file of {size(length)}.")


def _no_room(found: str) -> Refusal:
    advice = f"Nothing is wrong with your run: tell {the_maintainers()}, or try later."
    return Refusal(507, "storage_full", f"{found} {advice}")


def count_part(submission: Submission, number: int) -> None:
    """Count a part that came through Django. A repeat counts twice, until the next measure."""
    total = Least(F("stored_bytes") + submission.part_length(number), F("size"))
    Submission.objects.filter(pk=submission.pk).update(stored_bytes=total)


def measure_uploads() -> None:
    """Ask the store what has arrived, since parts that go straight to S3 pass us by."""
    now = timezone.now()
    in_flight = timedelta(seconds=settings.PART_URL_SECONDS) + LONGEST_PUT
    may_have_grown = Q(measured_at__lt=F("active_at") + in_flight)
    not_lately = Q(measured_at__lt=now - timedelta(seconds=settings.LEASE_SECONDS))
    signed = Submission.objects.filter(upload=Upload.UPLOADING).exclude(parts=None)
    for submission in signed.filter(Q(measured_at=None) | (may_have_grown & not_lately)):
        stored = sum((part_store().stored_parts(submission) or {}).values())
        Submission.objects.filter(pk=submission.pk).update(stored_bytes=stored, measured_at=now)
