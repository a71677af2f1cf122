"""Keeping a release's index in step with the compiler."""

import copy

from leaderboard.board_lock import board_locked
from leaderboard.models import ReleaseFiles, ReleaseIndex
from leaderboard.questions.indexing import index_of, recompile_outdated, store_index
from leaderboard.releases.installing import install
from leaderboard.runs.outcomes import items_of
from tests.support.portal import submit


def as_an_older_compiler_left_it(release, index):
    older = copy.deepcopy(index)
    older["tests"]["alex"]["001"]["request"] = "Misread"
    with board_locked():
        store_index(release, older)
    ReleaseIndex.objects.update(compiler="older")
    return older


def test_index_is_compiled_again_from_the_kept_files(release, index):
    as_an_older_compiler_left_it(release, index)
    recompile_outdated()
    assert index_of(release) == index
    assert release.questions.get(key="alex/001").text.startswith("Send an email")


def test_index_of_this_compiler_is_left_alone(release, monkeypatch):
    compiled = []
    monkeypatch.setattr("leaderboard.questions.indexing.compile_packed", compiled.append)
    recompile_outdated()
    assert compiled == []


def test_release_without_files_keeps_its_index_until_added_again(release, index, release_folder):
    older = as_an_older_compiler_left_it(release, index)
    ReleaseFiles.objects.all().delete()
    recompile_outdated()
    assert index_of(release) == older
    install(release.spec, release_folder, release.name)
    assert index_of(release) == index


def test_outcomes_keep_their_questions_when_the_order_changes(release, index):
    result = submit().result
    before = items_of(result)
    reordered = {**index, "tests": dict(reversed(index["tests"].items()))}
    with board_locked():
        store_index(release, reordered)
    assert items_of(result) == before
