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

# So that small inputs take these shortcuts too.
reader.BRIDGE = 90
repeats.SHORTEST_OPENING = 200


def fuzz_json(data):
    if len(data) > 2:
        nesting = 3 + data[0] % 8
        chunk_size = 1 + data[1] ** 2
        text = data[2:]
        assert streamed(in_chunks(text, chunk_size), nesting) == plainly(text, nesting)


def fuzz_zip(data):
    assert check(index, data).problems  # no seed is a whole run, so acceptance would be a fault too


def json_seed():
    settings = {"model": "m", "tools": [{"name": "é\\" * 80}]}
    prompt = {"role": "system", "content": "é\\ " * 30}
    record = {"persona": "a", "messages": [prompt, {"settings": settings, "n": [1.5, {}]}]}
    return b"\7\xff" + json.dumps({"tests": [record] * 3, "cost": 1}).encode()


def zip_seed():
    run = demo.make_run((20, 20, 20))
    del run["ingestion.json"]["sessions"][1:]
    del run["tests.json"]["tests"][1:]
    return demo.pack(run)


with tempfile.TemporaryDirectory() as folder:
    demo.write_release(Path(folder, "release"))
    index = compile_release(Path(folder, "release"))
    target, make_seed = {"json": (fuzz_json, json_seed), "zip": (fuzz_zip, zip_seed)}[sys.argv[1]]
    corpus = Path(folder, "corpus")
    corpus.mkdir()
    (corpus / "seed").write_bytes(make_seed())
    atheris.Setup([sys.argv[0], str(corpus), *sys.argv[2:]], target)
    atheris.Fuzz()
