"""Fuzzes the JSON reader against a plain reading, or the validator on damaged ZIPs. Needs atheris.

python -m tests.fuzz.readers json|zip -max_total_time=120
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["validation", "zipfile"]):
    from tests.support.readings import in_chunks, plainly, streamed
    from tests.support.runs import check
    from validation.dolphinbench import demo
    from validation.dolphinbench.release import compile_release
    from validation.jsonstream import reader, repeats

reader.BRIDGE, repeats.SHORTEST_OPENING = 90, 200  # so that small inputs take these shortcuts too


def fuzz_json(data):
    if len(data) > 2:
        nesting, text = 3 + data[0] % 8, data[2:]
        assert streamed(in_chunks(text, 1 + data[1] ** 2), nesting) == plainly(text, nesting)


def fuzz_zip(data):
    assert check(index, data).problems  # no seed is a whole run, so acceptance would be a fault too


with tempfile.TemporaryDirectory() as folder:
    demo.write_release(Path(folder, "release"))
    index, run = compile_release(Path(folder, "release")), demo.make_run((20, 20, 20))
    settings = {"model": "m", "tools": [{"name": "é\\" * 80}]}
    prompt = {"role": "system", "content": "é\\ " * 30}
    record = {"persona": "a", "messages": [prompt, {"settings": settings, "n": [1.5, {}]}]}
    short = {
        name: {key: v[:1] if isinstance(v, list) else v for key, v in doc.items()}
        for name, doc in run.items()
    }
    target, seed = {
        "json": (fuzz_json, b"\7\xff" + json.dumps({"tests": [record] * 3, "cost": 1}).encode()),
        "zip": (fuzz_zip, demo.pack(short)),
    }[sys.argv[1]]
    (corpus := Path(folder, "corpus")).mkdir()
    (corpus / "seed").write_bytes(seed)
    atheris.Setup([sys.argv[0], str(corpus), *sys.argv[2:]], target)
    atheris.Fuzz()
