"""Checking real result files, beside `json.load` on each and its questions. Start-up is left out.

python -m tests.perf.question_sets CORPUS_DIR

Then made-up runs of 2,000 and 20,000 rows, to show how the time grows.
"""

import gzip
import io
import json
import random
import sys
import time
import timeit
import zipfile
from functools import partial
from pathlib import Path
from statistics import median

from tests.support.harnesses import disguise, make_release, make_run
from tests.support.questions import compiled, validated
from validation.benchmark import Job
from validation.indexes import cached_index
from validation.registry import BENCHMARKS


def load(name, data):
    if name.endswith(".gz"):
        load(name.removesuffix(".gz"), gzip.decompress(data))
    elif name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            for inner in packed.namelist():
                load(inner, packed.read(inner))
    else:
        list(map(json.loads, data.splitlines() if ".jsonl" in name else [data]))


def load_files(*paths):
    for path in paths:
        load(path.name, path.read_bytes())


def check(case, path, release):
    benchmark = BENCHMARKS[case["benchmark"]]
    with path.open("rb") as file:
        job = Job(cached_index(benchmark, release), run=case.get("run", ""))
        report = benchmark.engine().validate(file, job)
    assert bool(report.summary) == ("score" in case)


def compare(job, other, rounds):
    """The first's processor time and its ratio to the second's, in rounds that take turns."""

    def best(function):
        return min(timeit.repeat(function, timer=time.process_time, number=1, repeat=2))

    pairs = [(best(job), best(other)) for _ in range(rounds)]
    return median(ours for ours, _ in pairs), median(ours / theirs for ours, theirs in pairs)


def real_files(corpus):
    for folder in (corpus, corpus / "other-harnesses"):
        for case in map(json.loads, (folder / "expected.jsonl").read_text().splitlines()):
            paths = folder / case["file"], corpus / case["release"]
            seconds, ratio = compare(partial(check, case, *paths), partial(load_files, *paths), 3)
            print(f"{case['file']:58} {seconds * 1000:6.1f} ms  {ratio:4.1f}x json.load")


def made_up(rows, seed):
    release = make_release(rows // 3)
    content = disguise(make_run(release), random.Random(seed))
    return partial(validated, "locomo", compiled("locomo", release), content)


def growth():
    for seed in range(4):
        seconds, ratio = compare(made_up(20_000, seed), made_up(2_000, seed), 1)
        print(f"Ten times the rows, layout {seed}: {seconds * 1000:6.1f} ms, {ratio:4.1f}x as long")


if __name__ == "__main__":
    real_files(Path(sys.argv[1]))
    growth()
