"""Checking and packing a run as the official runner's folder, beside checking its ZIP.

python -m tests.perf.folder RUN_DIR

RUN_DIR holds release/ and submission.zip, as `tests.perf.make_run` writes them.
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.perf.measure import cost_of
from tests.support.runs import save, write_record
from tests.support.stack import MEMBOARD
from validation.dolphinbench.folder import PHASES
from validation.dolphinbench.layout import RunArchive
from validation.limits import Limits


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


def main(run):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "output")
        unpack(run / "submission.zip", folder)
        check = ("--release", run / "release", "--strict", "--json")
        commands = {
            "check the ZIP": ("check", run / "submission.zip", *check),
            "check the folder": ("check", folder, *check),
            "pack": ("pack", folder, Path(name, "packed.zip")),
            "pack --compact": ("pack", folder, Path(name, "compact.zip"), "--compact"),
            "check what was packed": ("check", Path(name, "packed.zip"), *check),
        }
        summaries = []
        for title, arguments in commands.items():
            cost = cost_of(*MEMBOARD, *arguments)
            print(f"{title:24} {cost}", flush=True)
            assert cost.code == 0, cost.output[:500]
            if arguments[0] == "check":
                summaries.append(json.loads(cost.output)["summary"])
        assert summaries[0] == summaries[1] == summaries[2]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
