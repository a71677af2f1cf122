"""Checking real result files, beside `json.load` on each and its questions. Start-up is left out.

python -m tests.perf.question_sets CORPUS_DIR
"""

import gzip
import json
import sys
import timeit
from functools import partial
from pathlib import Path
from statistics import median

from validation.benchmark import Job
from validation.indexes import cached_index
from validation.registry import BENCHMARKS


def load(*paths):
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        list(map(json.loads, data.splitlines() if ".jsonl" in path.name else [data]))


def check(benchmark, path, release):
    with path.open("rb") as file:
        assert benchmark.engine().validate(file, Job(cached_index(benchmark, release))).summary


def main(corpus):
    for case in map(json.loads, (corpus / "expected.jsonl").read_text().splitlines()):
        paths = corpus / case["file"], corpus / case["release"]
        jobs = partial(check, BENCHMARKS[case["benchmark"]], *paths), partial(load, *paths)
        rounds = [[min(timeit.repeat(job, number=1, repeat=3)) for job in jobs] for _ in range(9)]
        seconds = median(ours for ours, _ in rounds)
        ratio = median(ours / plain for ours, plain in rounds)
        print(f"{case['file']:58} {seconds * 1000:6.1f} ms  {ratio:4.1f}x json.load")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
