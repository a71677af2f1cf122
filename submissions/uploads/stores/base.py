"""The folder store and the S3 store both have this interface."""

from typing import IO, Protocol

from submissions.models import Submission

DOWNLOAD_SECONDS = 300


class StoreError(Exception):
    """The store is unavailable, full or refusing, perhaps briefly. The message is for operators."""


class UploadLost(StoreError):
    """The store answers, but no longer has the upload."""


class PartStore(Protocol):
    """Every method may be repeated, and may raise `StoreError`."""

    def prepare(self) -> list[str]:
        """Create what the store lacks, and return warnings about what could not be created."""

    def check(self) -> None: ...

    def has_room(self, size: int) -> bool: ...

    def begin(self, submission: Submission) -> str:
        """Start an upload, and return the handle by which the store knows it."""

    def part_url(self, submission: Submission, number: int) -> str:
        """Return a short-lived URL, perhaps relative, for a PUT of exactly this part's length."""

    def stored_parts(self, submission: Submission) -> dict[int, int] | None:
        """Map each stored part's number to its length, or return None if the upload is lost."""

    def join(self, submission: Submission) -> None:
        """Make the archive from the parts unless that is done, or raise `UploadLost`."""

    def reopen(self, submission: Submission, kept: list[int]) -> str:
        """Start a new upload that has the archive's `kept` parts, and return its handle."""

    def abort(self, submission: Submission, handle: str) -> None:
        """Let go of a handle that will not be used."""

    def open(self, submission: Submission) -> IO[bytes]:
        """Open the archive as a local file. A downloaded copy cannot outlive its process."""

    def download_url(self, submission: Submission) -> str: ...

    def delete(self, submission: Submission) -> None:
        """Delete both the parts and the archive."""
