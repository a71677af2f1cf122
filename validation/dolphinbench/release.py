"""This module verifies a release, and compiles the small index that grading needs."""

import hashlib
import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation.benchmark import Index, Question, ReleaseError
from validation.dolphinbench import checks
from validation.text import listing, printable, show

JUDGE_PROMPT_SHA256 = {
    "1": "e08e9a71bb98505ea9b6ba5cb4d391c7661e645741ca3e5a493e33e942a026fd",
    "2": "ce77d1ba95c12376a947db5b6323ca60a04fc9454a208f00d1914f3cbf202b5f",
}
REQUEST_SHOWN = 2000


@dataclass(frozen=True)
class Spec:
    """A spec is one test of the release."""

    request: str
    date: str
    today: str
    judge_version: int
    checks: list[checks.Check]


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def turn_hash(text: str) -> str:
    """Return half a SHA-256, which keeps an index of 13,539 messages small and is still safe."""
    return text_hash(text)[:32]


def identify(path: Path) -> tuple[str, list[Path]]:
    sha256, manifest = _manifest(path)
    return sha256, [_folder(path) / name for name in manifest["files"]]


def release_files(path: Path) -> dict[str, Path]:
    root = _folder(path)
    _, manifest = _manifest(path)
    names = ["manifest.json", *manifest["files"]]
    for name in manifest["files"]:
        _require_inside(root, name)
    return {posixpath.normpath(name): root / name for name in names}


def compile_unpacked(folder: Path) -> tuple[str, Index]:
    sha256, _ = _manifest(folder)
    return sha256, compile_release(folder)


def compile_release(path: Path) -> Index:
    root = _folder(path)
    _, manifest = _manifest(path)
    _verify(root, manifest["files"])
    sessions = {}
    tests = {}
    for persona, source in manifest["sources"].items():
        history = f"registry/personas/{persona}/life_sim.yaml"
        with _reading(history):
            if history not in manifest["files"]:
                raise ValueError("the manifest does not list it")
            sessions[persona] = _history(_load(root / history), source["sessions"])
        tests[persona] = _tests(root, manifest["files"], persona, source.get("tests"))
    prompts = manifest.get("judge_prompt_sha256", {})
    return {"sessions": sessions, "tests": tests, "judge_prompts": JUDGE_PROMPT_SHA256 | prompts}


def questions(index: Index) -> list[Question]:
    return [
        question(persona, key, test["request"])
        for persona, tests in index["tests"].items()
        for key, test in tests.items()
    ]


def question(persona: str, key: str, request: str) -> Question:
    """Return a test as a question. Its gold is empty, since a test has checks instead."""
    return Question(
        id=printable(f"{persona}/{key}"),
        group=printable(persona),
        text=printable(request.strip(), REQUEST_SHOWN),
        gold="",
    )


def _folder(path: Path) -> Path:
    return path.parent if path.name == "manifest.json" else path


def _manifest(path: Path) -> tuple[str, dict[str, Any]]:
    file = _folder(path) / "manifest.json"
    if not file.is_file():
        raise ReleaseError(
            f"There is no manifest.json in {path}. Give the folder of a DolphinBench checkout."
        )
    content = file.read_bytes()
    with _reading("manifest.json"):
        manifest = json.loads(content)
        if manifest["format"] != "single_message_release":
            raise ValueError(
                f'its format is {show(manifest["format"])}, not "single_message_release"'
            )
        for key in ("files", "sources"):
            if not (isinstance(manifest[key], dict) and manifest[key]):
                raise ValueError(f"{key} is not an object with entries")
    return hashlib.sha256(content).hexdigest(), manifest


def _require_inside(root: Path, name: str) -> None:
    if not (root / name).resolve().is_relative_to(root.resolve()):
        raise ReleaseError(
            f"The manifest lists {show(name)}, which lies outside the release's folder."
        )


def _verify(root: Path, files: dict[str, str]) -> None:
    changed = []
    for name, expected in files.items():
        _require_inside(root, name)
        with (root / name).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != expected:
                changed.append(name)
    if changed:
        raise ReleaseError(
            f"{len(changed):,} of the release's files differ from the manifest: "
            f"{listing(changed, 3)}. The usual causes are a patched fork and Git's line-end "
            "conversion on Windows. Clone the original again with: git clone -c core.autocrlf=false"
        )


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise ReleaseError(f"Cannot use {name}: it lacks {error}.") from None
    except (ValueError, TypeError, AttributeError, re.error) as error:
        raise ReleaseError(f"Cannot use {name}: {error}.") from None


def _load(path: Path) -> Any:
    import yaml  # A check with a cached index does not pay for this import.

    try:
        return yaml.load(path.read_bytes(), yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"it is not YAML ({error})") from None


def _history(document: Any, count: int) -> dict[str, list[str]]:
    """Return each session's date and the hash of its user turn, by id and in release order."""
    sessions = {}
    for session in document["sessions"]:
        if not isinstance(session["messages"], list) or len(session["messages"]) != 1:
            raise ValueError(f"session {session['id']} does not have exactly one message")
        date = str(session["narrative_date"])
        turn = f"[{date}] {session['messages'][0].strip()}"
        sessions[str(session["id"]).zfill(6)] = [date, turn_hash(turn)]
    if not len(sessions) == len(document["sessions"]) == count:
        raise ValueError(
            f"it has {len(sessions):,} distinct sessions where the manifest says {count}"
        )
    return sessions


def _tests(
    root: Path, files: dict[str, str], persona: str, count: int | None
) -> dict[str, dict[str, Any]]:
    tests = {}
    test_file = re.compile(rf"tests/{re.escape(persona)}/\d+\.yaml")
    for name in sorted(filter(test_file.fullmatch, files)):
        with _reading(name):
            document = _load(root / name)
            key = str(document["id"]).zfill(3)
            if key in tests:
                raise ValueError(f"its id, {key}, is another test's too")
            tests[key] = _spec(document)
    if not tests or count not in (None, len(tests)):
        raise ReleaseError(
            f"The manifest lists {len(tests)} tests for {persona}; {count or 'some'} are expected."
        )
    return tests


def _spec(document: Any) -> dict[str, Any]:
    # The round trip turns YAML's dates into text.
    config = json.loads(json.dumps(document["grade"]["config"], default=str))
    judge_version = config.get("semantic_judge_version", 1)
    if config.get("check_version") != 2:
        raise ValueError(
            f"its check_version is {show(config.get('check_version'))}, and only 2 is known"
        )
    if judge_version not in (1, 2):
        raise ValueError(
            f"its semantic_judge_version is {show(judge_version)}, and only 1 and 2 are known"
        )
    if not isinstance(document["test"], str):
        raise ValueError("its request is not text")
    checks.verify(config["assertions"])
    date = str(document["narrative_anchor_date"])
    today = config.get("today", "")
    return vars(Spec(document["test"], date, today, judge_version, config["assertions"]))
