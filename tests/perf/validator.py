"""`memboard check` beside `python -m zipfile -t` and beside inflating alone.

python -m tests.perf.validator RUN_DIR... [--awkward] [--compact]

Each folder holds release/ and submission.zip. The options apply to the first.
"""

import argparse
import json
import random
import sys
import tempfile
import zipfile
from itertools import count
from pathlib import Path

from tests.perf.measure import cost_of, side_by_side
from tests.support.stack import MEMBOARD
from validation.dolphinbench.layout import FILES, RunArchive
from validation.limits import MIB, Limits

rng = random.Random(1)
serial = count()


def shuffled(mapping):
    return dict(rng.sample(list(mapping.items()), len(mapping)))


def reordered(record):
    messages = list(map(shuffled, record["messages"]))
    return json.dumps(shuffled({**record, "messages": messages}), ensure_ascii=False)


def all_different(record):
    messages = [
        {**message, "settings": {"seed": next(serial), **message["settings"]}}
        if "settings" in message
        else message
        for message in record["messages"]
    ]
    return json.dumps({**record, "messages": messages}, ensure_ascii=False)


AWKWARD = {
    "pretty-printed": lambda record: json.dumps(record, indent=2, ensure_ascii=False),
    "keys shuffled in every record": reordered,
    "every settings object different": all_different,
}


def rewrite(source, target, render):
    with (
        source.open("rb") as file,
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed,
    ):
        archive = RunArchive(file, Limits())
        for name in FILES:
            with archive.entries(name) as entries, packed.open(name, "w", force_zip64=True) as out:
                before = "{"
                for key, position, value, _ in entries:
                    if position is not None:
                        separator = ",\n" if position else ""
                        out.write((separator + render(value)).encode())
                    elif value == []:
                        out.write(f'{before}"{key}":['.encode())
                        before = "],"
                    else:
                        out.write(f'{before}"{key}":{json.dumps(value)}'.encode())
                        before = ","
                out.write(f"{before[:-1]}}}".encode())


def report(title, archive, release, rounds):
    check = [*MEMBOARD, "check", archive, "--release", release, "--json"]
    cost_of(*check)  # caches the release's index and the file
    commands = {
        "check": check,
        "zipfile": [sys.executable, "-m", "zipfile", "-t", archive],
        "floor": [sys.executable, Path(__file__).with_name("inflate.py"), archive],
    }
    costs = side_by_side(commands, rounds)
    ours = costs["check"]
    size = sum(entry.file_size for entry in zipfile.ZipFile(archive).infolist()) / MIB
    ratios = "  ".join(
        f"{ours.seconds / costs[n].seconds:.2f}x {n} ({costs[n].seconds:.2f} s)"
        for n in ("zipfile", "floor")
    )
    passes = json.loads(ours.output)["summary"]["passes"]
    print(
        f"{title:32} {size:6,.0f} MiB {ours}  {1024 * ours.seconds / size:.2f} s/GiB  "
        f"{ratios}  {passes} passes",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument(
        "--awkward", action="store_true", help="also where the reader's shortcuts do not apply"
    )
    parser.add_argument("--compact", action="store_true", help="also compact and expand")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print("memboard --help", side_by_side({"help": [*MEMBOARD, "--help"]})["help"])
    for run in args.runs:
        report(run.name, run / "submission.zip", run / "release", args.rounds)
    source = args.runs[0] / "submission.zip"
    release = args.runs[0] / "release"
    with tempfile.TemporaryDirectory() as folder:
        if args.awkward:
            for title, render in AWKWARD.items():
                rewrite(source, Path(folder, "awkward.zip"), render)
                report(title, Path(folder, "awkward.zip"), release, 1)
        if args.compact:
            for command in ("compact", "expand"):
                target = Path(folder, f"{command}.zip")
                cost = cost_of(*MEMBOARD, command, source, target)
                before = source.stat().st_size / MIB
                after = target.stat().st_size / MIB
                print(command, cost, f"{before:.1f} MiB to {after:.1f} MiB")
                report(f"after {command}", target, release, 1)
                source = target


if __name__ == "__main__":
    main()
