"""The validator runs in a child process, without credentials and under memory and time limits.

The child has the worker's user, so this guards against bugs and exhaustion, and isolates nothing.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from threading import Event, Thread
from typing import IO, NotRequired, TypedDict

from django.conf import settings

from submissions.queue.failures import Failure
from validation.benchmark import Index, Progress
from validation.child import OUT_OF_MEMORY
from validation.report import Report
from validation.text import printable, size

# Rust, the thread library and the loader report a lack of memory in these words.
NO_MEMORY = (
    "memory allocation of",
    "MemoryError",
    "can't start new thread",
    "failed to map segment",
)
THEN = "restart the workers so that they read it, and re-run this."
KEPT_VARIABLES = ("PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH")  # Python needs these to start.


class ValidatorJob(TypedDict):
    """The instructions that `validation.child` is given, apart from its limits."""

    benchmark: str
    index: Index
    name: str
    run: str
    fields: dict[str, str]
    partial: bool
    declaration: NotRequired[str]
    quotes_release: NotRequired[bool]
    takes_unjudged: NotRequired[bool]
    dropped: NotRequired[list[str]]
    own_index: NotRequired[Index]
    wants_cases: NotRequired[bool]
    verdicts: NotRequired[dict[str, list[bool]]]


@dataclass
class _Ending:
    report: Report | None
    exit_code: int
    errors: str
    peak_memory: int


def run_validator(
    file: IO[bytes], job: ValidatorJob, progress: Progress, should_stop: Callable[[], bool]
) -> tuple[Report, int]:
    """Return the report and the child's peak memory in bytes, or raise `Failure`."""
    deadline = time.monotonic() + settings.VALIDATOR_SECONDS
    ending = _run(file, job, progress, lambda: time.monotonic() > deadline or should_stop())
    peak = ending.peak_memory
    if ending.report:
        return ending.report, peak
    if ending.exit_code == OUT_OF_MEMORY or any(sign in ending.errors for sign in NO_MEMORY):
        limit = size(settings.VALIDATOR_MEMORY_BYTES)
        cause = f"The validator ran out of memory: its limit is {limit}."
        detail = f"Raise MEMBOARD_VALIDATOR_MEMORY_BYTES, {THEN} {ending.errors}"
        raise Failure(cause, detail, hit_limit=True, peak_memory=peak)
    if time.monotonic() > deadline:
        limit = f"{settings.VALIDATOR_SECONDS:,} seconds"
        cause = f"The validator ran out of time: its limit is {limit}."
        detail = f"Raise MEMBOARD_VALIDATOR_SECONDS, {THEN}"
        raise Failure(cause, detail, hit_limit=True, peak_memory=peak)
    if should_stop():
        raise Failure("The worker was shut down in the middle of the validation.", peak_memory=peak)
    cause = "The validator was killed." if ending.exit_code < 0 else "The validator crashed."
    raise Failure(cause, f"Exit code {ending.exit_code}. {ending.errors}", peak_memory=peak)


def _run(
    file: IO[bytes], job: ValidatorJob, progress: Progress, must_end: Callable[[], bool]
) -> _Ending:
    order = {
        **job,
        "limits": asdict(settings.LIMITS),
        "memory_bytes": settings.VALIDATOR_MEMORY_BYTES,
        "seconds": settings.VALIDATOR_SECONDS,
    }
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(json.dumps(order).encode())
        stdin.seek(0)
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "validation.child", str(file.fileno())],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            pass_fds=[file.fileno()],
            env={name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ},
        ) as child:
            with _killed_when(must_end, child.pid):
                report = _listen(child, progress)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        stderr.seek(0)
        errors = printable(stderr.read()[-4000:].decode(errors="replace"), 4000)
    unit = 1 if sys.platform == "darwin" else 1024
    return _Ending(report, child.returncode, errors, usage.ru_maxrss * unit)


@contextmanager
def _killed_when(must_end: Callable[[], bool], process_id: int) -> Iterator[None]:
    """Kill the child once it must end. Leave this block before reaping it, as ids are reused."""
    done = Event()

    def watch() -> None:
        while not done.wait(0.1):
            if must_end():
                os.kill(process_id, signal.SIGKILL)

    watcher = Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _listen(child: subprocess.Popen[bytes], progress: Progress) -> Report | None:
    report = None
    for line in child.stdout or ():
        if not line.endswith(b"\n"):  # The child was killed in the middle of this line.
            break
        said = json.loads(line)
        progress(said.get("progress", 1))
        if "report" in said:
            report = Report.from_dict(said["report"])
    return report
