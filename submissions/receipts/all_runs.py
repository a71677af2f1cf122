"""This part of a receipt shows the several systems that one file may hold."""

from typing import NamedTuple

from submissions.models import Submission
from submissions.status import Status, status_of


class _UploadRow(NamedTuple):
    submission: Submission
    path: str  # of its own receipt
    status: Status


def rows_of_upload(submission: Submission, path: str) -> list[_UploadRow]:
    """Return a row for each system in the upload, or none if the upload has only one."""
    sharing = list(submission.of_same_upload())
    if len(sharing) == 1:
        return []
    return [
        _UploadRow(each, path.replace(submission.pk, each.pk, 1), status_of(each))
        for each in sharing
    ]
