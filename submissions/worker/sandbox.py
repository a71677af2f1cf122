"""Running the validator in a child process, without credentials and under memory and time limits."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from threading import Event, Thread
from typing import IO, Any

from django.conf import settings

from submissions.attempts import Failure
from validation.benchmark import Progress
from validation.child import OUT_OF_MEMORY
from validation.report import Report
from validation.text import printable, size

# How Rust, the thread library and the loader say that they got no memory, without raising MemoryError.
NO_MEMORY = (
    "memory allocation of",
    "MemoryError",
    "can't start new thread",
    "failed to map segment",
)


def run_validator(
    file: IO[bytes], job: dict[str, Any], progress: Progress, should_stop: Callable[[], bool]
) -> tuple[Report, int]:
    """The report, and an upper bound on the child's memory in bytes. Raises `Failure`."""
    seconds, memory = settings.VALIDATOR_SECONDS, settings.VALIDATOR_MEMORY_BYTES
    order = {**job, "limits": asdict(settings.LIMITS), "memory_bytes": memory, "seconds": seconds}
    deadline, done, report = time.monotonic() + seconds, Event(), None
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(json.dumps(order).encode())
        stdin.seek(0)
        command = [sys.executable, "-P", "-m", "validation.child", str(file.fileno())]
        with subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            pass_fds=[file.fileno()],
            env=_environment(),
        ) as child:

            def watch() -> None:
                while not done.wait(0.1):
                    if time.monotonic() > deadline or should_stop():
                        os.kill(child.pid, signal.SIGKILL)

            watcher = Thread(target=watch)
            watcher.start()
            try:
                for line in child.stdout or ():
                    said = json.loads(line) if line.endswith(b"\n") else {}
                    report = said.get("report")
                    progress(said.get("progress", 1))
            finally:
                done.set()
                watcher.join()  # before the child is reaped and its id can be reused
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        stderr.seek(0)
        errors = printable(stderr.read()[-4000:].decode(errors="replace"), 4000)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if report:
        return Report.from_dict(report), peak
    if child.returncode == OUT_OF_MEMORY or any(sign in errors for sign in NO_MEMORY):
        cause = f"The validator ran out of memory: its limit is {size(memory)}."
        raise Failure(
            cause, f"Raise MEMBOARD_VALIDATOR_MEMORY_BYTES and re-run it. {errors}", True, peak
        )
    if time.monotonic() > deadline:
        cause = f"The validator ran out of time: its limit is {seconds:,} seconds."
        raise Failure(cause, "Raise MEMBOARD_VALIDATOR_SECONDS and re-run it.", True, peak)
    if should_stop():
        raise Failure("The worker was shut down in the middle of the validation.", peak_memory=peak)
    cause = "The validator was killed." if child.returncode < 0 else "The validator crashed."
    raise Failure(cause, f"Exit code {child.returncode}. {errors}", peak_memory=peak)


def _environment() -> dict[str, str]:
    """Only what Python needs to find its code."""
    return {
        name: os.environ[name]
        for name in ("PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH")
        if name in os.environ
    }
