"""One validation in a process of its own: `python -m validation.child FD`.

Standard input holds the job as JSON, and the file is open at descriptor FD. Each line of output is a JSON object:
`progress` a few times a second, then `report`.
"""

import json
import os
import resource
import sys
import time
from dataclasses import asdict
from typing import Any

from validation.benchmark import Job
from validation.limits import Limits
from validation.registry import BENCHMARKS

OUT_OF_MEMORY = 71


def _say(**fields: Any) -> None:
    # Once the worker is gone this raises, which ends a validation that nobody waits for.
    print(json.dumps(fields), flush=True)


def _validate(order: dict[str, Any], descriptor: int) -> None:
    said = 0.0

    def progress(share: float) -> None:
        nonlocal said
        if time.monotonic() - said > 0.2:
            said = time.monotonic()
            _say(progress=share)

    engine = BENCHMARKS[order["benchmark"]].engine()
    if sys.platform == "linux":  # macOS does not enforce this limit
        resource.setrlimit(resource.RLIMIT_DATA, (order["memory_bytes"],) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The worker keeps the time. This only ends a child that outlives it.
    resource.setrlimit(resource.RLIMIT_CPU, (int(order["seconds"] * 2) + 10,) * 2)
    job = Job(
        order["index"],
        order["name"],
        Limits(**order["limits"]),
        run=order["run"],
        progress=progress,
    )
    with os.fdopen(descriptor, "rb") as file:
        _say(report=asdict(engine.validate(file, job)))


if __name__ == "__main__":
    try:
        _validate(json.load(sys.stdin), int(sys.argv[1]))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
