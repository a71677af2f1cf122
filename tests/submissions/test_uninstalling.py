"""Undoing a mistaken `memboard release add`."""

import json

import pytest

from leaderboard.imports.shipped import load_reference
from leaderboard.models import Release
from leaderboard.refusals import Refusal
from leaderboard.releases.equivalence import declare_equivalent
from leaderboard.releases.installing import install
from memboard.cli import main
from submissions.actions.by_maintainer import rerun
from submissions.actions.uninstalling import uninstall_release
from submissions.editing import SUBMITTER
from submissions.uploads.stores import part_store
from tests.support.portal import submit, upload, work_off_queue
from validation.benchmark import ReleaseError
from validation.registry import BENCHMARKS

WIRECAT = BENCHMARKS["wirecat"]
ANSWERS = json.dumps([{"id": f"q{number}", "answer": "a"} for number in range(50)]).encode()


@pytest.fixture
def add(db, tmp_path):
    """Gives a function that installs a key of fifty questions, whose ids start with `prefix`."""
    load_reference(WIRECAT)
    part_store().prepare()

    def add(name, prefix="q"):
        key = [{"id": f"{prefix}{number}", "answers": ["a"], "sources": []} for number in range(50)]
        (tmp_path / "key.json").write_text(json.dumps(key))
        return install(WIRECAT, tmp_path / "key.json", name)

    return add


def test_wrong_file_gives_way_to_the_right_one_and_nothing_is_lost(add):
    wrong = add("v3", prefix="other")
    receipt = submit(ANSWERS, {"benchmark": "wirecat", "release": "v3"})
    assert receipt.status()["status"] == "rejected"
    uninstall_release(wrong)
    with pytest.raises(Refusal, match="not installed"):
        rerun(receipt.submission, SUBMITTER)
    assert main(["revalidate", receipt.submission.pk]) == 1
    assert add("v3").results.count() == 10
    rerun(receipt.submission, SUBMITTER)
    work_off_queue()
    assert receipt.result.score == 100


def test_unused_release_leaves_no_trace(add):
    uninstall_release(add("tpyo"))
    assert not Release.objects.filter(name="tpyo").exists()
    assert add("v3").installed_at


def test_release_in_use_stays(add):
    release = add("v3")
    upload(ANSWERS, {"benchmark": "wirecat", "release": "v3"})
    with pytest.raises(ReleaseError, match="being uploaded or validated"):
        uninstall_release(release)
    work_off_queue()
    with pytest.raises(ReleaseError, match="have been accepted"):
        uninstall_release(release)
    declare_equivalent([release, add("twin", prefix="t")])
    with pytest.raises(ReleaseError, match="is equivalent"):
        uninstall_release(Release.objects.get(name="twin"))


def test_published_hash_is_kept(db):
    load_reference(BENCHMARKS["locomo"])
    published = Release.objects.get()
    uninstall_release(published)
    load_reference(BENCHMARKS["locomo"])
    assert Release.objects.get().sha256 == published.sha256 != ""
