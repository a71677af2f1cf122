"""`memboard check` validates a run on the user's own machine."""

import json
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from memboard.cli.benchmarks import benchmark_and_release
from memboard.cli.folders import as_file, name_of, runner_form
from memboard.cli.official import release_path
from memboard.cli.output import print_section, print_verdict
from memboard.cli.rows import write_rows
from memboard.exits import CommandError, exit_code
from memboard.progress import progress_bar
from validation.benchmark import Benchmark, Job
from validation.findings import Fault, Findings
from validation.indexes import cached_index
from validation.limits import Limits
from validation.report import Report
from validation.version import validator_version


def validate_file(
    benchmark: Benchmark,
    path: Path,
    release: Path | str,
    run: str,
    strict: bool = False,
    fields: Mapping[str, str] | None = None,
    partial: bool = False,
    mirror: str = "",
) -> Report:
    """Validate a file or a folder. The `release` is a path, or the word `official`."""
    path.stat()  # a wrong path should not wait for the release to be downloaded or compiled
    index = cached_index(benchmark, release_path(benchmark, release, mirror))
    job = Job(index, name_of(path), Limits.from_environment(), strict, run)
    with progress_bar("Checking") as progress:
        job = replace(job, progress=progress, fields=fields or {}, partial=partial)
        if form := runner_form(benchmark, path):
            return form.validate(path, job)
        try:
            with as_file(benchmark, path) as file:
                return benchmark.engine().validate(file, job)
        except Fault as fault:
            findings = Findings(job.limits)
            findings.at(job.name).fault(fault)
            return findings.report()


def check(args: Namespace) -> int:
    benchmark, release = benchmark_and_release(args.benchmark, args.release)
    fields = dict(getattr(args, "map", ()))
    partial = getattr(args, "partial", False)
    mirror = getattr(args, "mirror", "")
    rows = getattr(args, "rows", None)
    if rows and rows.exists() and rows.samefile(args.file):
        raise CommandError(f"--rows would overwrite the run's own file, {rows}. Name another.")
    report = validate_file(
        benchmark, args.file, release, args.run, args.strict, fields, partial, mirror
    )
    if rows and report.summary:
        write_rows(rows, report.outcomes)
    elif rows:
        print(f"memboard: {rows} was not written, since the run has no score.", file=sys.stderr)
    failures = Counter(outcome.failure for outcome in report.outcomes if outcome.failure)
    if args.json:
        answer = {
            **report.verdict(),
            "verdicts": {outcome.id: outcome.score == 1 for outcome in report.outcomes},
            "failures": dict(failures.most_common()),
            "evidence": report.evidence,
            "validator": validator_version(benchmark),
        }
        print(json.dumps(answer))
        return exit_code(report.status)
    print_verdict(benchmark, report.verdict(), outcomes=report.outcomes)
    print_section("Failures", [(kind, f"{count:,}") for kind, count in failures.most_common()])
    if report.summary:
        print_section("What was read", list(report.evidence.items()))
    return exit_code(report.status)
