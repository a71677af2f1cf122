"""A packed release compiles to what its original path does."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.support.questions import LOCOMO
from tests.support.runs import rewrite_release_file
from validation.benchmark import ReleaseError
from validation.dolphinbench import DOLPHINBENCH
from validation.dolphinbench.demo import pack
from validation.indexes import compile_release
from validation.registry import BENCHMARKS
from validation.release_files import compile_packed, pack_release

LIFEBENCH = BENCHMARKS["lifebench"]
TEST = "tests/alex/009.yaml"


def assert_compiles_the_same(benchmark, path):
    """As JSON text, so that the order of the questions counts."""
    from_packed = compile_packed(benchmark, pack_release(benchmark, path))
    assert json.dumps(from_packed) == json.dumps(compile_release(benchmark, path))


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


@pytest.fixture
def checkout(release_folder, tmp_path):
    return shutil.copytree(release_folder, tmp_path / "release")


@pytest.fixture
def people(tmp_path):
    for person in ("lee", "kim-ha", "金"):
        question = {"question": f"Where is {person}?", "answer": "Gym", "question_type": ["Causal"]}
        write_json(tmp_path / "people" / person / "QA_all/QA.json", [question])
    return tmp_path / "people"


@pytest.mark.parametrize("name", [".", "manifest.json"])
def test_dolphinbench_by_its_folder_or_its_manifest(checkout, name):
    assert_compiles_the_same(DOLPHINBENCH, checkout / name)


def test_only_the_files_that_compiling_needs_are_packed(checkout):
    (checkout / ".env").write_text("Not in the manifest.")
    listed = json.loads((checkout / "manifest.json").read_text())["files"]
    with zipfile.ZipFile(io.BytesIO(pack_release(DOLPHINBENCH, checkout))) as packed:
        assert packed.namelist() == ["manifest.json", *listed]


def test_link_within_a_checkout_is_packed_as_its_file(checkout):
    moved = (checkout / TEST).rename(checkout / "moved.yaml")
    (checkout / TEST).symlink_to(moved)
    assert_compiles_the_same(DOLPHINBENCH, checkout)


def test_link_out_of_a_checkout_is_not_packed(checkout, tmp_path):
    moved = (checkout / TEST).rename(tmp_path / "outside.yaml")
    (checkout / TEST).symlink_to(moved)
    with pytest.raises(ReleaseError, match="outside the release's folder"):
        pack_release(DOLPHINBENCH, checkout)


def test_file_outside_a_checkout_is_not_packed(checkout):
    rewrite_release_file(checkout, "../outside.py", "pass")
    with pytest.raises(ReleaseError, match="outside the release's folder"):
        pack_release(DOLPHINBENCH, checkout)


def test_changed_file_is_found_when_the_pack_is_compiled(checkout):
    (checkout / TEST).write_text("{}")
    with pytest.raises(ReleaseError, match="differ from the manifest"):
        compile_packed(DOLPHINBENCH, pack_release(DOLPHINBENCH, checkout))


def test_one_question_file(tmp_path):
    assert_compiles_the_same(BENCHMARKS["locomo"], write_json(tmp_path / "locomo.json", LOCOMO))


@pytest.mark.parametrize("part", [".", "lee", "lee/QA_all", "lee/QA_all/QA.json"])
def test_lifebench_keeps_the_people_that_its_folders_name(people, part):
    assert_compiles_the_same(LIFEBENCH, people / part)


@pytest.mark.parametrize("path", [".", "..", "../..", "QA.json"])
def test_lifebench_by_a_relative_path(people, monkeypatch, path):
    monkeypatch.chdir(people / "lee/QA_all")
    assert_compiles_the_same(LIFEBENCH, Path(path))


@pytest.mark.parametrize("part", [".", "alias/QA_all/QA.json"])
def test_lifebench_file_linked_from_another_persons_folder(people, tmp_path, part):
    link = tmp_path / "links/alias/QA_all/QA.json"
    link.parent.mkdir(parents=True)
    link.symlink_to(people / "lee/QA_all/QA.json")
    assert_compiles_the_same(LIFEBENCH, tmp_path / "links" / part)


@pytest.mark.parametrize("key", BENCHMARKS)
def test_missing_release_cannot_be_packed(key, tmp_path):
    with pytest.raises(ReleaseError, match="missing"):
        pack_release(BENCHMARKS[key], tmp_path / "missing")


@pytest.mark.parametrize("key", ["dolphinbench", "locomo"])
@pytest.mark.parametrize(
    "packed",
    [b"", b"Not a ZIP.", pack({}), pack({"file/other.json": [{"title": "Something else"}]})],
    ids=["empty", "text", "no files", "other files"],
)
def test_anything_else_is_refused(key, packed):
    with pytest.raises(ReleaseError):
        compile_packed(BENCHMARKS[key], packed)


def test_damaged_pack_is_refused(checkout):
    packed = bytearray(pack_release(DOLPHINBENCH, checkout))
    packed[100:110] = bytes(10)
    with pytest.raises(ReleaseError, match="damaged"):
        compile_packed(DOLPHINBENCH, bytes(packed))
