"""The interface that both back ends have."""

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
        """Makes what is missing. Gives warnings about what it could not make."""

    def check(self) -> None: ...

    def has_room(self, size: int) -> bool: ...

    def begin(self, submission: Submission) -> str:
        """The upload's handle."""

    def part_url(self, submission: Submission, number: int) -> str:
        """Takes a PUT of exactly that part's length, for a while. It may be a relative URL."""

    def stored_parts(self, submission: Submission) -> dict[int, int] | None:
        """Part number to length; None if the store no longer has the upload."""

    def join(self, submission: Submission) -> None:
        """Makes the archive from the parts, unless that is done. May raise `UploadLost`."""

    def reopen(self, submission: Submission, kept: list[int]) -> str:
        """The handle of a new upload that has these parts of the archive, and will replace it."""

    def abort(self, submission: Submission, handle: str) -> None:
        """Lets go of a handle that will not be used."""

    def open(self, submission: Submission) -> IO[bytes]:
        """The archive as a local file. A copy has no name, and so cannot outlive its process."""

    def download_url(self, submission: Submission) -> str: ...

    def delete(self, submission: Submission) -> None:
        """The parts and the archive."""
