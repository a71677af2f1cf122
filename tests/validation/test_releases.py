import hashlib
import shutil

import pytest

from tests.support.runs import rewrite_release_file
from validation.benchmark import ReleaseError
from validation.dolphinbench import DOLPHINBENCH, engine
from validation.indexes import cached_index, compile_release

TEST = "tests/alex/009.yaml"


@pytest.fixture
def folder(release_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMBOARD_CACHE_DIR", str(tmp_path / "cache"))
    return shutil.copytree(release_folder, tmp_path / "release")


def test_identity_is_the_manifests_hash(folder):
    sha256, _ = compile_release(DOLPHINBENCH, folder)
    assert sha256 == hashlib.sha256((folder / "manifest.json").read_bytes()).hexdigest()


def test_index_is_compiled_once(folder, monkeypatch):
    first = cached_index(DOLPHINBENCH, folder)
    monkeypatch.setattr(engine, "compile_release", None)
    assert cached_index(DOLPHINBENCH, folder) == first


def test_changed_line_ends_are_named_even_once_cached(folder):
    cached_index(DOLPHINBENCH, folder)
    (folder / TEST).write_bytes((folder / TEST).read_bytes().replace(b"\n", b"\r\n"))
    with pytest.raises(ReleaseError, match=r"009\.yaml.*patched fork.*core\.autocrlf=false"):
        cached_index(DOLPHINBENCH, folder)


def test_file_outside_the_folder_is_refused(folder):
    rewrite_release_file(folder, "../outside.py", "pass")
    with pytest.raises(ReleaseError, match="outside the release's folder"):
        compile_release(DOLPHINBENCH, folder)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"check_version": 2', '"check_version": 1', "check_version is 1"),
        ("field_equals", "field_rhymes", '"field_rhymes" is unknown'),
        ('"path"', '"route"', "lacks path"),
        ("{", "{]", "not YAML"),
    ],
)
def test_test_that_cannot_be_graded_is_named(folder, old, new, words):
    rewrite_release_file(folder, TEST, (folder / TEST).read_text().replace(old, new))
    with pytest.raises(ReleaseError, match=f"{TEST}.*{words}"):
        compile_release(DOLPHINBENCH, folder)


@pytest.mark.parametrize("spelling", ["9", "009", "'009'"])
def test_ids_are_padded_text(folder, spelling):
    rewrite_release_file(folder, TEST, (folder / TEST).read_text().replace('"009"', spelling))
    _, index = compile_release(DOLPHINBENCH, folder)
    assert "009" in index["tests"]["alex"]
