"""This module validates a runner's folder where it is, and packs it as a ZIP."""

from pathlib import Path
from typing import IO

from validation.benchmark import Job, Progress
from validation.dolphinbench import compact, engine
from validation.dolphinbench.folder import RunFolder, holds_run
from validation.dolphinbench.layout import FILES
from validation.findings import Fault, Findings
from validation.limits import Limits
from validation.report import Report

__all__ = ["holds_run", "pack", "validate"]

_UNFINISHED = "so the run is not finished. Finish it, or take what is there with --partial."


def validate(folder: Path, job: Job) -> Report:
    findings = Findings(job.limits, job.strict)
    run = RunFolder(folder, job.limits, job.progress, findings.at(job.name).fault)
    return engine.validate_run(run, job, findings)


def pack(
    folder: Path,
    target: IO[bytes],
    limits: Limits,
    progress: Progress,
    compacted: bool = False,
    partial: bool = False,
) -> None:
    """Write the folder's run as a ZIP. Raise `Fault` at the first file that cannot be used."""
    run = RunFolder(folder, limits, progress, _stop)
    if not partial:
        for path in run.ungraded:
            message = f"This test has no grade in {run.name_of(run.grade_of(path))}, {_UNFINISHED}"
            raise Fault("run_unfinished", message, run.name_of(path))
        for path in map(run.cost_of, FILES):
            if not path.is_file():
                message = f"The runner has not written this file yet, {_UNFINISHED}"
                raise Fault("run_unfinished", message, run.name_of(path))
    compact.write_run(run, target, compacted)


def _stop(fault: Fault) -> None:
    raise fault
