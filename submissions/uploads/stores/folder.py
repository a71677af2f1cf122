"""This store keeps parts and archives in a local folder. Parts stream through Django."""

import hashlib
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core import signing
from django.core.files.storage import storages
from django.urls import reverse

from submissions.models import Submission
from submissions.uploads.stores.base import StoreError, UploadLost
from validation.limits import MIB

PART_SIGNER = signing.TimestampSigner(salt="memboard.part")
DOWNLOAD_SIGNER = signing.TimestampSigner(salt="memboard.download")


class PartDamaged(Exception):
    """A part's bytes do not have the hash that the client declared."""


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(error.strerror or str(error)) from error


@contextmanager
def _written_whole(folder: Path, target: Path) -> Iterator[IO[bytes]]:
    """The target appears whole and on disk, or not at all. A crash leaves a draft in `folder`."""
    draft = folder / f"draft-{secrets.token_hex(8)}"
    try:
        with draft.open("xb") as out:
            yield out
            out.flush()
            os.fsync(out.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    """Delete drafts that have stopped growing. One that still grows is another worker's."""
    long_ago = time.time() - settings.LEASE_SECONDS / 2
    for draft in folder.glob("draft-*"):
        with suppress(FileNotFoundError):
            if draft.stat().st_mtime < long_ago:
                draft.unlink()


class FolderStore:
    def _root(self) -> Path:
        return Path(storages["archives"].path(""))

    def _parts(self, submission: Submission) -> Path:
        return self._root() / "parts" / submission.pk

    @_errors()
    def prepare(self) -> list[str]:
        (self._root() / "archives").mkdir(parents=True, exist_ok=True)
        return []

    @_errors()
    def check(self) -> None:
        if not os.access(self._root() / "archives", os.W_OK) or not self.has_room(MIB):
            raise StoreError("The archives' folder is missing, read-only or full")

    @_errors()
    def has_room(self, size: int) -> bool:
        # Joining needs the parts and the whole at once.
        return shutil.disk_usage(self._root()).free > 2 * size

    @_errors()
    def begin(self, submission: Submission) -> str:
        self._parts(submission).mkdir(parents=True, exist_ok=True)
        return ""

    def part_url(self, submission: Submission, number: int) -> str:
        return reverse("part", args=[PART_SIGNER.sign(f"{submission.pk}-{number}")])

    @_errors()
    def receive(self, submission: Submission, number: int, read: Callable[[int], bytes]) -> None:
        """Store a part. Raise `PartDamaged`, `UploadLost`, or EOFError if the body ends early."""
        folder = self._parts(submission)
        if not folder.exists() and self.stored_parts(submission) is None:
            raise UploadLost("The upload's folder is gone")
        declared = submission.parts.filter(number=number).values_list("sha256", flat=True).first()
        digest = hashlib.sha256()
        left = submission.part_length(number)
        with _written_whole(folder, folder / str(number)) as out:
            while left:
                if not (block := read(min(left, MIB))):
                    raise EOFError
                digest.update(block)
                left -= out.write(block)
            if declared and digest.hexdigest() != declared:
                raise PartDamaged

    @_errors()
    def stored_parts(self, submission: Submission) -> dict[int, int] | None:
        with suppress(FileNotFoundError):
            parts = self._parts(submission).iterdir()
            return {int(part.name): part.stat().st_size for part in parts if part.name.isdecimal()}
        # This raises for a whole store that is missing, which may only be unmounted.
        (self._root() / "archives").stat()
        return None

    @_errors()
    def join(self, submission: Submission) -> None:
        folder = self._parts(submission)
        archive = self._root() / submission.archive_key
        if len(self.stored_parts(submission) or ()) == submission.part_count:
            _remove_abandoned_drafts(folder)
            # Another worker that finishes first takes away this draft, and the parts.
            with suppress(FileNotFoundError), _written_whole(folder, archive) as out:
                for number in range(1, submission.part_count + 1):
                    with (folder / str(number)).open("rb") as part:
                        shutil.copyfileobj(part, out, MIB)
        if not archive.exists():
            raise UploadLost("Parts are missing, and there is no archive")
        shutil.rmtree(folder, ignore_errors=True)

    @_errors()
    def reopen(self, submission: Submission, kept: list[int]) -> str:
        handle = self.begin(submission)
        folder = self._parts(submission)
        for number in kept:
            with (
                self.open(submission) as archive,
                _written_whole(folder, folder / str(number)) as out,
            ):
                archive.seek((number - 1) * submission.part_size)
                out.write(archive.read(submission.part_length(number)))
        return handle

    def abort(self, submission: Submission, handle: str) -> None:
        """A submission has one folder for all its uploads, so there is nothing to let go of."""

    @_errors()
    def open(self, submission: Submission) -> IO[bytes]:
        return storages["archives"].open(submission.archive_key)

    def download_url(self, submission: Submission) -> str:
        return reverse("download", args=[DOWNLOAD_SIGNER.sign(submission.pk)])

    @_errors()
    def delete(self, submission: Submission) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._parts(submission))
        storages["archives"].delete(submission.archive_key)


def part_named(ticket: str) -> tuple[str, int]:
    """Return the submission's id and part's number in a ticket, or raise `BadSignature`."""
    key, number = PART_SIGNER.unsign(ticket, max_age=settings.PART_URL_SECONDS).split("-")
    return key, int(number)
