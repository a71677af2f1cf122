"""`memboard compare` with its HTML page, beside checking each of the two runs.

python -m tests.perf.compare BASELINE RUN RELEASE

It fails if comparing takes over 1.25 times the two checks together, or more memory than both.
"""

import sys
import tempfile
from pathlib import Path

from tests.perf.measure import cost_of, side_by_side
from tests.support.stack import MEMBOARD

MOST_TIME = 1.25


def main(baseline, run, release):
    options = ("--release", release, "--json")
    cost_of(*MEMBOARD, "check", run, *options)  # This puts the release's index in the cache.
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        costs = side_by_side(
            {
                "check the baseline": (*MEMBOARD, "check", baseline, *options),
                "check the run": (*MEMBOARD, "check", run, *options),
                "compare": (*MEMBOARD, "compare", baseline, run, *options, "--html", page),
            }
        )
    for name, cost in costs.items():
        print(f"{name:20} {cost}")
    comparing = costs.pop("compare")
    time = comparing.seconds / sum(cost.seconds for cost in costs.values())
    memory = comparing.mebibytes / sum(cost.mebibytes for cost in costs.values())
    print(
        f"Comparing takes {time:.2f} times the time of both, and {memory:.2f} times their memory."
    )
    return time > MOST_TIME or memory > 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
