"""Checking real result files, beside `json.load` on each and on its question file. Start-up is left out.

python -m tests.perf.question_sets CORPUS_DIR
"""

import gzip
import json
import sys
import timeit
from functools import partial
from pathlib import Path

from validation.benchmark import Job
from validation.registry import BENCHMARKS
from validation.releases import cached_index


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
        ours, plain = (min(timeit.repeat(job, number=1, repeat=9)) for job in jobs)
        print(f"{case['file']:58} {ours * 1000:6.1f} ms  {ours / plain:4.1f}x json.load")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
