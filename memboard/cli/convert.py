"""`memboard compact` and `memboard expand`."""

import os
import shutil
import signal
import sys
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import IO

from memboard.cli.exits import CommandError
from memboard.cli.output import progress_bar
from validation.benchmark import Benchmark
from validation.findings import Fault
from validation.limits import MIB, Limits
from validation.registry import BENCHMARKS, DEFAULT_BENCHMARK
from validation.text import size


def rewrite(benchmark: Benchmark, direction: str, source: IO[bytes], target: IO[bytes]) -> None:
    if benchmark.compact_form is None:
        raise CommandError(f"{benchmark.name} has no compact form. Send the file as it is.")
    with progress_bar(f"{direction.title()}ing") as progress:
        getattr(benchmark.compact_form(), direction)(
            source, target, Limits.from_environment(), progress
        )


def compact(args: Namespace) -> int:
    return _convert("compact", args.source, args.target)


def expand(args: Namespace) -> int:
    return _convert("expand", args.source, args.target)


def _convert(direction: str, source: Path, target: Path) -> int:
    if os.path.lexists(target):
        raise CommandError(
            f"{target} exists already, and is never overwritten. Choose another name."
        )
    if not target.parent.is_dir():
        raise CommandError(f"There is no folder {target.parent} to write into.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The draft has no name, so that even a killed process leaves nothing behind.
    with source.open("rb") as file, tempfile.TemporaryFile(dir=target.parent) as draft:
        try:
            rewrite(BENCHMARKS[DEFAULT_BENCHMARK], direction, file, draft)
        except Fault as fault:
            print(f"memboard: {fault.where or source}: {fault.message}", file=sys.stderr)
            return 1
        _save(draft, target)
    print(f"Wrote {target}: {size(target.stat().st_size)}, from {size(source.stat().st_size)}.")
    return 0


def _save(draft: IO[bytes], target: Path) -> None:
    draft.seek(0)
    out = target.open("xb")
    try:
        with out:
            shutil.copyfileobj(draft, out, 4 * MIB)
    except BaseException:
        target.unlink()
        raise
