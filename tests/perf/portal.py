"""From Complete to the public row, beside `memboard check` on the same run, on each stack.

python -m tests.perf.portal RUN_DIR
"""

import statistics
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

from tests.perf.measure import cost_of
from tests.support import services
from tests.support.stack import MEMBOARD, Stack


def complete_to_row(stack, file, name):
    description = {"memory": name, "harness": "Hermes"}
    body = {
        "benchmark": "dolphinbench",
        "release": "big",
        "size": file.stat().st_size,
        "description": description,
    }
    receipt = stack.http.post("/api/v1/submissions", json=body).json()
    parts = stack.call(receipt, "GET", "/parts").json()
    with file.open("rb") as source:
        for number in range(1, parts["part_count"] + 1):
            content = source.read(parts["part_size"])
            stack.http.put(stack.part_url(receipt, number), content=content).raise_for_status()
    began = time.perf_counter()
    stack.call(receipt, "POST", "/complete")
    services.eventually(lambda: stack.rows(name, "big"), seconds=300, pause=0.1)
    seconds = time.perf_counter() - began
    stack.call(receipt, "DELETE")  # so that the same archive can make a row again
    return seconds


def main(run):
    file = run / "submission.zip"
    check = [*MEMBOARD, "check", run / "submission.zip", "--release", run / "release"]
    cost_of(*check)
    for name, context in (("embedded", nullcontext), ("S3", services.production)):
        with context() as running, tempfile.TemporaryDirectory() as folder:
            with Stack(Path(folder), running, MEMBOARD_LEASE_SECONDS="30") as stack:
                naming = ["--name", "big", "--synthetic"]
                stack.run("release", "add", "dolphinbench", run / "release", *naming)
                pairs = [
                    (complete_to_row(stack, file, f"run{n}"), cost_of(*check).seconds)
                    for n in range(3)
                ]
            portal, local = map(statistics.median, zip(*pairs, strict=True))
            print(
                f"{name}: {portal:.1f} s, {portal / local:.2f}x memboard check ({local:.1f} s)",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
