"""Checking and packing a run as the official runner's folder, beside checking its ZIP.

python -m tests.perf.folder RUN_DIR

RUN_DIR holds release/ and submission.zip, as `tests.perf.make_run` writes them. The folder is
temporary, and takes about 2.5 GiB for the default run.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from tests.perf.measure import cost_of, side_by_side
from tests.support.runs import save, write_record
from tests.support.stack import MEMBOARD
from validation.dolphinbench.folder import PHASES
from validation.dolphinbench.layout import RunArchive
from validation.limits import MIB, Limits


def unpack(path, folder):
    with path.open("rb") as file:
        archive = RunArchive(file, Limits())
        for name, phase in PHASES.items():
            with archive.entries(name) as entries:
                head = {entry.key: entry.value for entry in entries if entry.position is None}
            with archive.entries(name) as entries:
                for entry in entries:
                    if entry.position is not None:
                        write_record(folder, phase, entry.value, head)
            save(folder / f"costs/{phase}.json", {"total_cost_usd": head["total_cost_usd"]})


def show(title, cost, baseline):
    assert cost.code == 0, cost.output[:500]
    times = f"{cost.seconds / baseline.seconds:5.1f}x"
    cpu = f"CPU {cost.cpu_seconds:6.1f} s, {cost.cpu_seconds / baseline.cpu_seconds:4.1f}x"
    print(f"{title:18} {cost} {times}   {cpu}", flush=True)


def main(run):
    original = run / "submission.zip"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "output")
        packed = Path(name, "packed.zip")
        unpack(original, folder)
        os.sync()  # so that no command is timed while the folder is still being written out
        check = (*MEMBOARD, "check", "--release", run / "release", "--json")
        # This first check also puts the release's index in the cache.
        summary = json.loads(cost_of(*check, original).output)["summary"]
        packing = cost_of(*MEMBOARD, "pack", folder, packed)
        checks = side_by_side({"ZIP": (*check, packed), "folder": (*check, folder)})
        for form, cost in checks.items():
            show(f"check the {form}", cost, checks["ZIP"])
            assert json.loads(cost.output)["summary"] == summary
        show("pack", packing, checks["ZIP"])
        compacting = cost_of(*MEMBOARD, "pack", folder, Path(name, "compact.zip"), "--compact")
        show("pack --compact", compacting, checks["ZIP"])
        sizes = [f"{path.stat().st_size / MIB:.1f} MiB" for path in (packed, original)]
        print(f"pack wrote {sizes[0]}, and the ZIP that zipfile wrote has {sizes[1]}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
