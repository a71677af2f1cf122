"""What the screen costs and what it catches, on real result files. Start-up is left out.

python -m tests.perf.screen CORPUS_DIR

For each file with recorded verdicts: its screening, the time that the screen adds to its check,
and how often it is caught with half of its wrong verdicts turned to right, or with all of them.
Exits 1 if the screen adds more than half to any check.
"""

import json
import random
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from unittest.mock import patch

from validation.benchmark import Job
from validation.findings import Findings
from validation.indexes import cached_index
from validation.limits import Limits
from validation.questionsets.engine import QuestionSet
from validation.questionsets.screen.screening import screen
from validation.registry import BENCHMARKS

MOST_ADDED = 0.5
ROUNDS = 3
TRIALS = 10


def check(case, path, release, **options):
    benchmark = BENCHMARKS[case["benchmark"]]
    with path.open("rb") as file:
        job = Job(cached_index(benchmark, release), run=case.get("run", ""), **options)
        return benchmark.engine().validate(file, job), job.index


def added_time(case, path, release):
    """The screen's processor time over that of the rest, both from one check."""
    original = QuestionSet._screen
    spent = []

    def timed(*arguments):
        start = time.process_time()
        result = original(*arguments)
        spent.append(time.process_time() - start)
        return result

    with patch.object(QuestionSet, "_screen", timed):
        start = time.process_time()
        check(case, path, release)
        whole = time.process_time() - start
    return sum(spent) / (whole - sum(spent))


def is_caught(cases, index, share, seed):
    wrong = [position for position, case in enumerate(cases) if not case.recorded]
    forged = list(cases)
    for position in random.Random(seed).sample(wrong, round(share * len(wrong))):
        forged[position] = replace(cases[position], recorded=True)
    place = Findings(Limits()).at("forged")
    return screen(forged, index["questions"], place)["status"] == "suspect"


def measure(case, path, release):
    """Prints the file's line, and gives the time added. None if the file is not screened."""
    report, index = check(case, path, release, wants_cases=True)
    if not report.summary or "screen" not in report.summary:
        return None
    added = median(added_time(case, path, release) for _ in range(ROUNDS))
    half = sum(is_caught(report.cases, index, 0.5, seed) for seed in range(TRIALS))
    whole = "caught" if is_caught(report.cases, index, 1, 0) else "missed"
    status = report.summary["screen"]["status"]
    print(f"{case['file']:58} {status:8} +{added:4.0%}  half: {half:2} of {TRIALS}  all: {whole}")
    return added


def main(corpus):
    ratios = []
    for folder in (corpus, corpus / "other-harnesses"):
        for case in map(json.loads, (folder / "expected.jsonl").read_text().splitlines()):
            ratios.append(measure(case, folder / case["file"], corpus / case["release"]))
    ratios = [ratio for ratio in ratios if ratio is not None]
    print(f"The screen adds {median(ratios):.0%} at the median, and {max(ratios):.0%} at most.")
    return int(max(ratios) > MOST_ADDED)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
