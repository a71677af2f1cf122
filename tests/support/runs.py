"""Making runs, and validating them in this process."""

import copy
import hashlib
import io
import json
import random
import zipfile
from functools import cache

from validation.benchmark import Job
from validation.dolphinbench import demo, engine
from validation.limits import MIB, Limits


def check(index, run, strict=False, **limits):
    data = run if isinstance(run, bytes) else demo.pack(run)
    return engine.validate(io.BytesIO(data), Job(index, "run.zip", Limits(**limits), strict))


def found(entries):
    return [(entry.code, entry.where) for entry in entries]


@cache
def archive(passes=(17, 15, 16), seed=1, **settings):
    run = demo.make_run(passes, seed)
    for document in run.values():
        document["settings"].update(settings)
    return demo.pack(run)


def with_comment(data, comment):
    """The same run as another file."""
    file = io.BytesIO(data)
    with zipfile.ZipFile(file, "a") as packed:
        packed.comment = comment.encode()
    return file.getvalue()


def with_ballast(data, ballast):
    """The same run in a larger file, with an entry that is not read."""
    file = io.BytesIO(data)
    with zipfile.ZipFile(file, "a") as packed:
        packed.writestr(zipfile.ZipInfo("ballast.bin"), ballast)
        # So that files of one size end alike.
        packed.writestr(zipfile.ZipInfo("padding.bin"), bytes(256 * 1024))
    return file.getvalue()


def own_run(name):
    """The documents of a run that no other name gives, so it gets a row. It scores 48 of 60."""
    run = demo.make_run((17, 15, 16), seed=1)
    run["tests.json"]["tests"][0]["messages"][-1]["content"] += f" Yours, {name}"
    return run


def own_archive(name):
    return demo.pack(own_run(name))


def slow_archive(name=""):
    """A small ZIP of `own_run` that is slow enough to validate to be interrupted."""
    file = io.BytesIO(_slow_ingestion())
    with zipfile.ZipFile(file, "a") as packed:
        tests = json.dumps(own_run(name)["tests.json"])
        packed.writestr(zipfile.ZipInfo("tests.json"), tests, zipfile.ZIP_DEFLATED)
    return file.getvalue()


@cache
def _slow_ingestion():
    ingestion = own_run("")["ingestion.json"]
    for session in ingestion["sessions"]:
        session["messages"][0]["content"] = "x" * MIB
    return demo.pack({"ingestion.json": ingestion})


def large_archive(name, mebibytes):
    """`own_run` with so much ballast that does not compress."""
    return with_ballast(own_archive(name), random.Random(name).randbytes(mebibytes * MIB))


def rewrite_release_file(folder, name, text):
    (folder / name).write_text(text)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["files"][name] = hashlib.sha256(text.encode()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def places(value, path=()):
    """The path of the value and of everything in it."""
    paths = [path]
    if isinstance(value, dict | list):
        keys = value if isinstance(value, dict) else range(len(value))
        for key in keys:
            paths += places(value[key], (*path, key))
    return paths


ODD_VALUES = [
    None,
    True,
    -1,
    1.5,
    1e308,
    10**400,
    "",
    "\ud83d\0\x1b",
    [],
    [[]],
    [{}],
    {},
    {"role": []},
    {"a": 1},
    ...,
]


def replace_at(document, path, value):
    """`...` deletes what is there."""
    for step in path[:-1]:
        document = document[step]
    document[path[-1]] = copy.deepcopy(value)
    if value is ...:
        del document[path[-1]]


def write_record(folder, phase, record, head):
    """One session or test, as the official runner saves it. `head` is its file's top level."""
    row = {key: value for key, value in record.items() if key != "grading"}
    name = f"{record['persona']}/{record.get('session_id') or record['test_id']}.json"
    save(folder / phase / name, {"settings": head["settings"], "row": row, "attempts": [{}]})
    if "grading" in record:
        settings = head["judge_settings"]
        if not any("messages" in grade for grade in record["grading"]):
            settings = {key: settings[key] for key in ("model", "reasoning_effort")}
        save(folder / "grades" / name, {"checks": record["grading"], "settings": settings})


def write_folder(run, folder):
    for phase, key in (("ingestion", "sessions"), ("tests", "tests")):
        document = run[f"{phase}.json"]
        for record in document[key]:
            write_record(folder, phase, record, document)
        save(folder / f"costs/{phase}.json", {"total_cost_usd": document["total_cost_usd"]})
    return folder


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
