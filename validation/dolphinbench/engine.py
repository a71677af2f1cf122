"""Validating a DolphinBench submission from end to end."""

from contextlib import suppress
from typing import IO

from validation.benchmark import Index, Job
from validation.dolphinbench import summary
from validation.dolphinbench.execution import Execution
from validation.dolphinbench.ingestion import Ingestion
from validation.dolphinbench.layout import RunArchive
from validation.dolphinbench.release import (
    compile_release,
    compile_unpacked,
    identify,
    questions,
    release_files,
)
from validation.findings import Fault, Findings, Overwhelmed
from validation.limits import Limits
from validation.report import Report

__all__ = [
    "compile_release",
    "compile_unpacked",
    "count_items",
    "identify",
    "inspect",
    "questions",
    "release_files",
    "validate",
]


def count_items(index: Index) -> int:
    return sum(map(len, index["tests"].values()))


def inspect(file: IO[bytes], limits: Limits) -> None:
    RunArchive(file, limits)


def validate(file: IO[bytes], job: Job) -> Report:
    findings = Findings(job.limits, job.strict)
    try:
        archive = RunArchive(file, job.limits, job.progress)
    except Fault as fault:
        findings.at(job.name).fault(fault)
        return findings.report()
    archive.note_departures(findings.at(job.name))
    ingestion = Ingestion(archive, job.index, findings)
    tests = Execution(archive, job.index, findings)
    with suppress(Overwhelmed):
        ingestion.read()
        tests.read()
        summary.check_totals(ingestion, tests)
    summary.note_mixed_agents(ingestion, tests)
    report = findings.report()
    report.evidence = summary.evidence(ingestion, tests)
    if not report.problems:
        report.summary = summary.summarise(ingestion, tests)
        report.conditions = summary.conditions(tests)
        for persona, keys in tests.expected.items():
            report.outcomes += [tests.outcomes[persona, key] for key in keys]
    return report
