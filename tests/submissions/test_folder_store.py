"""Joining an upload's parts in the local folder, beside another worker or after a killed one."""

import os
import shutil
from pathlib import Path

import pytest
from django.core.files.storage import storages

from submissions.uploads.stores.folder import FolderStore
from tests.support.portal import begin

pytestmark = pytest.mark.usefixtures("release")


def test_joining_frees_a_killed_workers_draft_first_and_leaves_a_working_ones(monkeypatch):
    receipt = begin().send()
    folder = Path(storages["archives"].path("parts")) / receipt.submission.pk
    (folder / "draft-working").write_bytes(b"half")
    (folder / "draft-killed").write_bytes(b"half")
    os.utime(folder / "draft-killed", (0, 0))
    present = set()
    copy = shutil.copyfileobj

    def look_and_copy(*arguments):
        present.update(path.name for path in folder.iterdir())
        copy(*arguments)

    monkeypatch.setattr(shutil, "copyfileobj", look_and_copy)
    FolderStore().join(receipt.submission)
    assert present & {"draft-working", "draft-killed"} == {"draft-working"}
    with FolderStore().open(receipt.submission) as archive:
        assert archive.read() == receipt.data
    assert not folder.exists()
