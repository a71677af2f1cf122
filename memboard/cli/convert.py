"""`memboard pack`, `memboard compact` and `memboard expand` write a run in another form."""

import os
import shutil
import signal
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import IO

from memboard.cli.folders import runner_form
from memboard.exits import CommandError
from memboard.progress import progress_bar
from validation.benchmark import Benchmark
from validation.findings import Fault
from validation.limits import MIB, Limits
from validation.registry import BENCHMARKS, DEFAULT_BENCHMARK
from validation.text import size


def rewrite(benchmark: Benchmark, direction: str, source: IO[bytes], target: IO[bytes]) -> None:
    if benchmark.compact_form is None:
        raise CommandError(f"{benchmark.name} has no compact form. Send the file as it is.")
    with progress_bar(f"{direction.title()}ing") as progress:
        convert = getattr(benchmark.compact_form(), direction)
        convert(source, target, Limits.from_environment(), progress)


def compact(args: Namespace) -> int:
    return _convert("compact", args.source, args.target)


def expand(args: Namespace) -> int:
    return _convert("expand", args.source, args.target)


def pack(args: Namespace) -> int:
    form = runner_form(BENCHMARKS[DEFAULT_BENCHMARK], args.source)
    if form is None:
        raise CommandError(
            f"{args.source} is not a runner's output folder, which has ingestion/ or tests/ in it."
        )

    def write(draft: IO[bytes]) -> None:
        limits = Limits.from_environment()
        with progress_bar("Packing") as progress:
            form.pack(args.source, draft, limits, progress, args.compact, args.partial)

    return _write_new(write, args.source, args.target)


def _convert(direction: str, source: Path, target: Path) -> int:
    def write(draft: IO[bytes]) -> None:
        with source.open("rb") as file:
            rewrite(BENCHMARKS[DEFAULT_BENCHMARK], direction, file, draft)

    return _write_new(write, source, target)


def _write_new(write: Callable[[IO[bytes]], None], source: Path, target: Path) -> int:
    if os.path.lexists(target):
        raise CommandError(
            f"{target} exists already, and is never overwritten. Choose another name."
        )
    if not target.parent.is_dir():
        raise CommandError(f"There is no folder {target.parent} to write into.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The draft has no name, so that even a killed process leaves nothing behind.
    with tempfile.TemporaryFile(dir=target.parent) as draft:
        try:
            write(draft)
        except Fault as fault:
            print(f"memboard: {fault.where or source}: {fault.message}", file=sys.stderr)
            return 1
        _save(draft, target)
    before = "" if source.is_dir() else f", from {size(source.stat().st_size)}"
    print(f"Wrote {target}: {size(target.stat().st_size)}{before}.")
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
