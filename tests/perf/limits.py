"""Hostile files at full size, each checked with the default limits in 512 MiB and a minute.

python -m tests.perf.limits
"""

import json
import resource
import struct
import sys
import tempfile
import zipfile
from itertools import repeat
from pathlib import Path

from tests.perf.measure import cost_of
from tests.support.runs import archive, rewrite_release_file
from tests.support.stack import MEMBOARD
from validation.dolphinbench import demo
from validation.limits import MIB

CAP = 512 * MIB


def streamed(*pieces):
    """A piece is bytes, or bytes and how often to repeat them."""

    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
            with packed.open("ingestion.json", "w") as out:
                for piece in pieces:
                    out.writelines([piece] if isinstance(piece, bytes) else repeat(*piece))
            packed.writestr("tests.json", "{}")

    return write


def million_entries(path):
    with zipfile.ZipFile(path, "w") as packed:
        for number in range(1_000_000):
            packed.writestr(str(number), b"")


def lying(offset, value):
    def write(path):
        data = bytearray(archive())
        struct.pack_into("<I", data, data.index(b"PK\1\2") + offset, value)
        path.write_bytes(data)

    return write


def edited(edit):
    def write(path):
        run = demo.make_run((0, 0, 0))
        edit(run["ingestion.json"]["sessions"][0], run["tests.json"]["tests"][0])
        path.write_bytes(demo.pack(run))

    return write


def calls(count, body=""):
    def edit(session, test):
        made = [
            {"id": f"c{n}", "name": "send_email", "arguments": {"body": body, "n": n}}
            for n in range(count)
        ]
        reply = test["messages"][-1]
        results = [{"role": "tool", "tool_call_id": c["id"], "content": ""} for c in made]
        test["messages"][2:] = [{**reply, "tool_calls": made}, *results, reply]
        test["grading"] = [{"check": number, "passed": False} for number in (0, 1)]

    return edit


OPEN = b'{"sessions":['
CASES = {
    "an endless string": streamed(OPEN + b'{"a":"', (b"x" * MIB, 1000)),
    "endless white space": streamed(OPEN, (b" " * MIB, 1000)),
    "deep nesting": streamed(OPEN, (b"[" * MIB, 200)),
    "one record of tiny values": streamed(OPEN + b"[", (b"[]," * (MIB // 3), 60), b"0]]}"),
    "a million faulty records": streamed(OPEN, (b'{"persona":"x"},' * 1000, 1000), b"0]}"),
    "millions of faulty messages": edited(
        lambda session, test: session.update(messages=[0] * 1_900_000)
    ),
    "a valid record of 60 MiB": edited(
        lambda session, test: session["messages"][0].update(content="x" * 60 * MIB + "🐬")
    ),
    "a million ZIP entries": million_entries,
    "a size that lies": lying(24, 100),
    "overlapping entries": lying(20, 3000),
    "1,000 calls in one test": edited(calls(1000)),
    "20,000 calls in one test": edited(calls(20_000)),
}
TEXT_CASES = {
    "30 MiB under a regex": ({"type": "field_regex", "pattern": r"\d+$"}, "a" * 30 * MIB),
    "30 MiB under a bullet check": (
        {"type": "field_markdown_bullets", "value": {}},
        "a" * 30 * MIB,
    ),
    "1 MiB of nested bullets": (
        {"type": "field_markdown_bullets", "value": {}},
        "- - - - - - - - - a\n" * 50_000,
    ),
    "the most bullets allowed": (
        {"type": "field_markdown_bullets", "value": {"max_words": 0}},
        "- - - - - - - - - a\n" * 9999,
    ),
}


def attempt(title, write, folder, release):
    file = folder / "case.zip"
    write(file)
    cost = cost_of(
        *("timeout", "60", *MEMBOARD, "check", file, "--release", release, "--json"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
    )
    report = json.loads(cost.output or "{}")
    codes = [problem["code"] for problem in report.get("problems", [])]
    limits_hit = [code for code in codes if "limit" in code]
    print(f"{title:30} {cost}  {report.get('status')}", *(limits_hit or codes[:1]), flush=True)
    return cost.code in (0, 1) and "status" in report


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        release = Path(name, "release")
        demo.write_release(release)
        reported = [attempt(title, write, folder, release) for title, write in CASES.items()]
        for title, (check, body) in TEXT_CASES.items():
            test = json.loads((release / "tests/morgan/001.yaml").read_text())
            test["grade"]["config"]["assertions"][0] |= {**check, "path": "args.body"}
            rewrite_release_file(release, "tests/morgan/001.yaml", json.dumps(test))
            reported.append(attempt(title, edited(calls(1, body)), folder, release))
    return not all(reported)


if __name__ == "__main__":
    sys.exit(main())
