from contextlib import suppress
from typing import IO

from validation.benchmark import Index, Job
from validation.dolphinbench import gaps, release, summary
from validation.dolphinbench.execution import Execution
from validation.dolphinbench.ingestion import Ingestion
from validation.dolphinbench.layout import RunArchive, RunSource
from validation.findings import Fault, Findings, Overwhelmed
from validation.limits import Limits
from validation.report import Report

# This module is an `Engine`, and `release.py` has its functions for releases.
identify = release.identify
compile_release = release.compile_release
compile_unpacked = release.compile_unpacked
release_files = release.release_files
questions = release.questions


def count_items(index: Index) -> int:
    return sum(map(len, index["tests"].values()))


def inspect(file: IO[bytes], limits: Limits) -> None:
    RunArchive(file, limits)


def validate(file: IO[bytes], job: Job) -> Report:
    findings = Findings(job.limits, job.strict, job.quotes_release)
    try:
        archive = RunArchive(file, job.limits, job.progress, job.partial)
    except Fault as fault:
        findings.at(job.name).fault(fault)
        return findings.report()
    archive.note_departures(findings.at(job.name))
    return validate_run(archive, job, findings)


def validate_run(source: RunSource, job: Job, findings: Findings) -> Report:
    ingestion = Ingestion(source, job.index, findings)
    tests = Execution(source, job.index, findings, job.wants_cases, job.verdicts)
    with suppress(Overwhelmed):
        if job.partial:
            gaps.read_partial(ingestion, tests, findings.at(job.name))
        else:
            gaps.read_finished(ingestion, tests)
        summary.check_totals(ingestion, tests)
    summary.note_mixed_agents(ingestion, tests)
    report = findings.report()
    report.evidence = summary.evidence(ingestion, tests)
    if not report.problems:
        for persona, keys in tests.expected.items():
            report.outcomes += filter(None, (tests.outcomes.get((persona, key)) for key in keys))
        report.summary = summary.summarise(ingestion, tests)
        report.conditions = summary.conditions(tests) | gaps.conditions(ingestion, tests)
        report.content_sha256 = tests.hashes.of_content(tests.tables.agents(), ingestion.count)
        report.answers_sha256 = tests.hashes.of_answers()
        for outcome in report.outcomes:
            report.cases += tests.cases.get(outcome.id, [])
    return report
