"""Timing whole processes."""

import os
import re
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Cost:
    seconds: float
    mebibytes: float
    code: int
    output: bytes
    cpu_seconds: float

    def __str__(self):
        return f"{self.seconds:6.2f} s {self.mebibytes:5.0f} MiB"


def cost_of(*command, **options):
    """Memory comes from GNU time: a child forked from here would inherit this process's peak."""
    began = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%U %S %M", *map(str, command)], capture_output=True, **options
    )
    seconds = time.perf_counter() - began
    user, system, kibibytes = map(float, done.stderr.split()[-3:])
    return Cost(seconds, kibibytes / 1024, done.returncode, done.stdout, user + system)


def side_by_side(commands, rounds=3):
    """Each command's median, over rounds that take turns so that all meet the same noise."""
    costs = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            cost = cost_of(*command, env=os.environ)
            costs[name].append(cost)
            assert cost.code == 0, (name, cost.output[:500])
    return {
        name: Cost(
            statistics.median(c.seconds for c in runs),
            max(c.mebibytes for c in runs),
            0,
            runs[0].output,
            statistics.median(c.cpu_seconds for c in runs),
        )
        for name, runs in costs.items()
    }


def peak_mebibytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024
