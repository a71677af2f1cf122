"""`memboard check`."""

import json
from argparse import Namespace
from pathlib import Path

from memboard.cli.exits import exit_code
from memboard.cli.output import print_verdict, progress_bar
from validation.benchmark import Benchmark, Job
from validation.indexes import cached_index
from validation.limits import Limits
from validation.registry import BENCHMARKS
from validation.report import Report
from validation.text import printable
from validation.version import validator_version


def validate_file(
    benchmark: Benchmark, path: Path, release: Path, run: str, strict: bool = False
) -> Report:
    with path.open("rb") as file:
        index = cached_index(benchmark, release)
        with progress_bar("Checking") as progress:
            job = Job(index, printable(path.name), Limits.from_environment(), strict, run, progress)
            return benchmark.engine().validate(file, job)


def check(args: Namespace) -> int:
    benchmark = BENCHMARKS[args.benchmark]
    report = validate_file(benchmark, args.file, args.release, args.run, args.strict)
    if args.json:
        verdicts = {outcome.id: outcome.score == 1 for outcome in report.outcomes}
        print(
            json.dumps(
                {
                    **report.verdict(),
                    "verdicts": verdicts,
                    "validator": validator_version(benchmark),
                }
            )
        )
    else:
        print_verdict(benchmark, report.verdict())
    return exit_code(report.status)
