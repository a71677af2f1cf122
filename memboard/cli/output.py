"""Progress bars on standard error, and reports for people on standard output."""

import io
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from validation.benchmark import Benchmark
from validation.text import printable


def tell(message: str) -> None:
    print(printable(message, 2000), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(title: str, size: int = 0) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share done. With a `size` in bytes, the bar shows the speed too."""
    if not sys.stderr.isatty():
        yield _quarters(title)
        return
    from rich import progress as rich  # here, since scripts need not wait for it
    from rich.console import Console

    speed = (rich.DownloadColumn(binary_units=True), rich.TransferSpeedColumn()) if size else ()
    with rich.Progress(
        *rich.Progress.get_default_columns(), *speed, console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task(title, total=size or 1)
        yield lambda share: bar.update(task, completed=share * (size or 1))


def _quarters(title: str) -> Callable[[float], None]:
    """Progress for a log file: a line at each quarter."""
    told = 0

    def advance(share: float) -> None:
        nonlocal told
        if int(share * 4) > told:
            told = int(share * 4)
            tell(f"{title}: {told * 25}%")

    return advance


def print_verdict(benchmark: Benchmark, verdict: dict[str, Any]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if summary := verdict.get("summary"):
        _print_summary(benchmark, summary, verdict.get("conditions", {}))
    elif problems := verdict.get("problems"):
        print(f"Rejected: {len(problems)} problem{'s' * (len(problems) != 1)} to mend.")
    for kind in ("problem", "note"):
        for entry in verdict.get(f"{kind}s", []):
            _print_entry(kind, entry)


def _print_summary(
    benchmark: Benchmark, summary: dict[str, Any], conditions: dict[str, list[str]]
) -> None:
    count = f"{summary['passes']:,} of " if "passes" in summary else ""
    print(f"Accepted: {summary['score']:.2f}% ({count}{summary['items']:,} {benchmark.item_noun}s)")
    metrics = [metric for metric in benchmark.metrics if metric.key in summary["metrics"]]
    rows = [
        (metric.label, f"{summary['metrics'][metric.key]:.2f}{metric.unit}") for metric in metrics
    ]
    for field in benchmark.cohort_fields:
        if values := conditions.get(field.key):
            rows.append((field.label, ", ".join(value or field.absent for value in values)))
    if summary.get("total_cost_usd") is not None:
        rows.append(("Cost", f"${summary['total_cost_usd']:,.2f}"))
    if summary.get("median_latency_seconds") is not None:
        median, p95 = summary["median_latency_seconds"], summary["p95_latency_seconds"]
        rows.append(("Latency", f"{median:,.1f} s median, {p95:,.1f} s p95"))
    width = max((len(label) for label, _ in rows), default=0)
    for label, text in rows:
        print(f"  {label:<{width}}  {printable(text)}")


def _print_entry(kind: str, entry: dict[str, Any]) -> None:
    width = min(shutil.get_terminal_size().columns, 110)
    more = f" and {entry['count'] - 1:,} more" if entry["count"] > 1 else ""
    print(printable(f"\n{kind} {entry['code']}: {entry['where']}{more}", 400))
    paragraphs = [entry["message"]] + [f"Also in: {', '.join(entry['examples'][1:])}"] * (
        len(entry["examples"]) > 1
    )
    for paragraph in paragraphs:
        print(
            textwrap.fill(
                printable(paragraph, 4000), width, initial_indent="  ", subsequent_indent="  "
            )
        )
