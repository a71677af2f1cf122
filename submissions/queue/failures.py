"""Work can fail by the portal's own fault, and one rule decides whether it is retried."""

from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from submissions.models import Blame

BACK_OFF = 4  # Each retry waits this many times as long as the one before it.


class Failure(Exception):
    """A fault of the portal's. The submitter reads `cause`, and only maintainers read `detail`."""

    def __init__(
        self, cause: str, detail: str = "", hit_limit: bool = False, peak_memory: int | None = None
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.detail = detail
        self.hit_limit = hit_limit
        self.blame = Blame.LIMIT if hit_limit else Blame.PORTAL
        self.peak_memory = peak_memory

    def retry_time(self, earlier_failures: int) -> datetime | None:
        """Return when to try again, or None if no retry is left or a retry could not help."""
        if self.blame != Blame.PORTAL or earlier_failures >= settings.RETRIES:
            return None
        seconds = settings.RETRY_SECONDS * BACK_OFF**earlier_failures
        return timezone.now() + timedelta(seconds=seconds)
