"""This module runs one validation in a process of its own: `python -m validation.child FD`.

Standard input holds an `Order` as JSON, and the file is open at descriptor FD. Each line of output
is a JSON object: `progress` a few times a second, then `report`.
"""

import json
import os
import resource
import sys
import time
from dataclasses import asdict
from typing import IO, Any, NotRequired, TypedDict

from validation.benchmark import Engine, Index, Job, Progress
from validation.limits import Limits
from validation.lookup import benchmark_for
from validation.report import Problem, Report

OUT_OF_MEMORY = 71


class Order(TypedDict):
    benchmark: str  # This is the benchmark's key.
    index: Index
    name: str
    run: str
    limits: dict[str, int]  # These are the fields of `Limits`.
    memory_bytes: int
    seconds: float
    fields: NotRequired[dict[str, str]]
    partial: NotRequired[bool]
    declaration: NotRequired[str]
    dropped: NotRequired[list[str]]
    quotes_release: NotRequired[bool]
    takes_unjudged: NotRequired[bool]
    wants_cases: NotRequired[bool]
    verdicts: NotRequired[dict[str, list[bool]]]
    own_index: NotRequired[Index]


def _say(**fields: Any) -> None:
    # Once the worker is gone this raises, which ends a validation that nobody waits for.
    print(json.dumps(fields), flush=True)


def _limit_resources(memory_bytes: int, seconds: float) -> None:
    if sys.platform == "linux":  # macOS does not enforce this limit
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The worker keeps the time. This only ends a child that outlives it.
    cpu_seconds = int(seconds * 2) + 10
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))


def _reporting_progress() -> Progress:
    last_report = 0.0

    def progress(share: float) -> None:
        nonlocal last_report
        if time.monotonic() - last_report > 0.2:
            last_report = time.monotonic()
            _say(progress=share)

    return progress


def _engine(order: Order) -> Engine:
    return benchmark_for(order["benchmark"], order.get("declaration", "")).engine()


def carry_out(order: Order, file: IO[bytes], progress: Progress) -> Report:
    job = Job(
        order["index"],
        order["name"],
        Limits(**order["limits"]),
        run=order["run"],
        progress=progress,
        fields=order.get("fields", {}),
        partial=order.get("partial", False),
        dropped=tuple(order.get("dropped", ())),
        quotes_release=order.get("quotes_release", True),
        takes_unjudged=order.get("takes_unjudged", False),
        wants_cases=order.get("wants_cases", False),
        verdicts=order.get("verdicts"),
        own_index=order.get("own_index"),
    )
    return _with_a_score(_engine(order).validate(file, job), job)


def _validate(order: Order, descriptor: int) -> None:
    _engine(order)  # This imports the engine's code before the limits apply.
    _limit_resources(order["memory_bytes"], order["seconds"])
    with os.fdopen(descriptor, "rb") as file:
        _say(report=asdict(carry_out(order, file, _reporting_progress())))


def _with_a_score(report: Report, job: Job) -> Report:
    """Reject a sound run that has no graded test, since the board would have nothing to show."""
    if report.summary and not report.summary["items"]:
        message = "The run is sound so far, but has no graded test yet. Send it once it has one."
        return Report([Problem("no_tests", job.name, message, examples=[job.name])], report.notes)
    return report


if __name__ == "__main__":
    try:
        _validate(json.load(sys.stdin), int(sys.argv[1]))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
