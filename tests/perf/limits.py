"""Hostile files at full size, each checked with the default limits in 512 MiB and a minute.

python -m tests.perf.limits [questions]

With `questions`, only those for the question sets.
"""

import gzip
import json
import resource
import struct
import sys
import tempfile
import zipfile
from itertools import repeat
from pathlib import Path

from tests.perf.measure import cost_of
from tests.support.questions import LOCOMO
from tests.support.runs import archive, rewrite_release_file, save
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


def gzipped(make_text):
    return lambda path: path.write_bytes(gzip.compress(make_text().encode(), 6))


def numbered(pattern, count, separator=","):
    return separator.join(map(pattern.format, range(count)))


ROW = '"id":"conv-26_q0","correct":true'
QUESTION_TEXTS = {
    "990,000 passes in one row": lambda: f'[{{"id":"conv-26_q0","judge":[{"1," * 990_000}1]}}]',
    "190,000 passes as rows": lambda: (
        "id,verdict,pass\n" + numbered("conv-26_q0,1,{}\n", 190_000, "")
    ),
    "190,000 repeated rows": lambda: "id,verdict\n" + "conv-26_q0,1\n" * 190_000,
    "190,000 unknown ids": lambda: "id,verdict\n" + numbered("x{},1\n", 190_000, ""),
    "40,000 columns": lambda: f"id,verdict,{numbered('c{}', 40_000)}\nconv-26_q0,1",
    "a line of 60 MiB of commas": lambda: "," * 60 * MIB,
    "60 MiB of empty lines": lambda: "id,verdict\n" + "\n" * 60 * MIB,
    "60 MiB of empty cells": lambda: "id,verdict\n" + ("," * 90_000 + "\n") * 690,
    "1,000 columns in every row": lambda: (
        f"id,verdict,{numbered('c{}', 998)}\n" + f"conv-26_q0,1{',1' * 998}\n" * 1990
    ),
    "a quote open for 60 MiB": lambda: 'id,verdict\n"' + "a\n" * 30 * MIB,
    "empty objects as rows": lambda: "[" + "{}," * 21_000_000 + "{}]",
    "empty objects inside rows": lambda: ('{"a":[' + "{}," * 500_000 + "{}]}\n") * 42,
    "empty objects in one member": lambda: '{"a":{"b":[' + "{}," * 21_000_000 + "{}]}}",
    "600,000 nested objects": lambda: '{"a":{' + numbered('"{}":{{"k":"v"}}', 600_000) + "}}",
    "a row of 900,000 fields": lambda: f'[{{{ROW},"a":{{' + numbered('"{}":1', 900_000) + "}}]",
    "9,000 systems": lambda: "{" + numbered('"s{0}":[{{' + ROW + ',"pred":"{0}"}}]', 9000) + "}",
    "answers for 4,000 listings": lambda: (
        "{"
        + numbered('"v{}":[{{' + ROW + "}}]", 4000)
        + ","
        + numbered('"a{}":[{{"id":"conv-26_q0","pred":"x"}}]', 4000)
        + "}"
    ),
    "190,000 numbers as ids": lambda: "id,verdict\n" + numbered("{},1\n", 190_000, ""),
}


def attempt(title, write, folder, release, *options):
    file = folder / "case.zip"
    write(file)
    cost = cost_of(
        *("timeout", "60", *MEMBOARD, "check", file, "--release", release, "--json", *options),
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
        questions = Path(name, "questions.json")
        save(questions, LOCOMO)
        reported = [
            attempt(title, gzipped(make_text), folder, questions, "--benchmark", "locomo")
            for title, make_text in QUESTION_TEXTS.items()
        ]
        if sys.argv[1:] == ["questions"]:
            return not all(reported)
        release = Path(name, "release")
        demo.write_release(release)
        reported += [attempt(title, write, folder, release) for title, write in CASES.items()]
        for title, (check, body) in TEXT_CASES.items():
            test = json.loads((release / "tests/morgan/001.yaml").read_text())
            test["grade"]["config"]["assertions"][0] |= {**check, "path": "args.body"}
            rewrite_release_file(release, "tests/morgan/001.yaml", json.dumps(test))
            reported.append(attempt(title, edited(calls(1, body)), folder, release))
    return not all(reported)


if __name__ == "__main__":
    sys.exit(main())
