"""Printing reports for people on standard output."""

import io
import shlex
import shutil
import sys
import textwrap

from validation.benchmark import Benchmark
from validation.report import Choice, ProblemJson, Summary, Verdict
from validation.text import counted, printable

_SCREENINGS = {
    "passed": "passed: nothing in the answers' text speaks against the verdicts",
    "suspect": "suspect: no rank until a maintainer has read the answers; see the note",
    "skipped": "skipped: no answers to compare, so it ranks once a maintainer confirms it",
}


def print_verdict(benchmark: Benchmark, verdict: Verdict, flag_prefix: str = "--") -> None:
    """Print a report. The options that it suggests for a choice start with `flag_prefix`."""
    _allow_any_character()
    problems = verdict.get("problems", [])
    if summary := verdict.get("summary"):
        _print_summary(benchmark, summary, verdict.get("conditions", {}))
    elif problems:
        print(f"Rejected: {counted(len(problems), 'problem')} to fix.")
    elif verdict.get("status") == "accepted":
        print("Accepted, with no score until the site's judge has read the answers.")
    for problem in problems:
        _print_entry("problem", problem)
    for note in verdict.get("notes", []):
        _print_entry("note", note)
    _print_choices(verdict.get("choices", []), flag_prefix)


def print_section(title: str, lines: list[tuple[str, str]]) -> None:
    """Print the lines that have text under a title, or nothing if none has."""
    if lines := [(label, text) for label, text in lines if text]:
        print(f"\n{title}:")
        _print_lines(lines)


def print_table(lines: list[list[str]]) -> None:
    _allow_any_character()
    lines = [[printable(" ".join(cell.split()), 60) for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def print_text(text: str) -> None:
    """Print lines that are safe for a terminal already, whatever its encoding."""
    _allow_any_character()
    print(text)


def _allow_any_character() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _print_choices(choices: list[Choice], flag_prefix: str) -> None:
    lines = [
        (_flag(choice["ask"], option["value"], flag_prefix), ", ".join(option["samples"]))
        for choice in choices
        for option in choice["options"]
    ]
    title = "To go on, add one of these:" if len(lines) > 1 else "To go on, add:"
    if lines:
        print(f"\n{title}")
        _print_lines(lines)


def _flag(ask: str, value: str, prefix: str) -> str:
    if ask == "partial":
        return "--partial"
    if ask == "run":
        return f"{prefix}run {shlex.quote(value)}"
    return f"{prefix}map " + shlex.quote(f"{ask}={value}")


def _print_lines(lines: list[tuple[str, str]]) -> None:
    width = max((len(label) for label, _ in lines), default=0)
    for label, text in lines:
        one_line = " ".join(text.split())
        print(printable(f"  {label:<{width}}  {one_line}".rstrip(), 600))


def _print_summary(
    benchmark: Benchmark, summary: Summary, conditions: dict[str, list[str]]
) -> None:
    count = f"{summary['items']:,} {benchmark.item_noun}s"
    if "passes" in summary:
        count = f"{summary['passes']:,} of {count}"
    if summary["items"]:
        print(f"Accepted: {summary['score']:.2f}% ({count})")
    else:
        print(f"Sound so far. It can be submitted once a {benchmark.item_noun} is graded.")
    lines = []
    for metric in benchmark.metrics:
        if metric.key in summary["metrics"]:
            lines.append((metric.label, f"{summary['metrics'][metric.key]:.2f}{metric.unit}"))
    if "screen" in summary:
        lines.append(("Screen", _SCREENINGS[summary["screen"]["status"]]))
    for field in benchmark.cohort_fields:
        if values := conditions.get(field.key):
            lines.append((field.label, ", ".join(value or field.absent for value in values)))
    if "total_cost_usd" in summary:
        lines.append(("Cost", f"${summary['total_cost_usd']:,.2f}"))
    if "median_latency_seconds" in summary:
        median = summary["median_latency_seconds"]
        p95 = summary["p95_latency_seconds"]
        lines.append(("Latency", f"{median:,.1f} s median, {p95:,.1f} s p95"))
    _print_lines(lines)


def _print_entry(kind: str, entry: ProblemJson) -> None:
    more = f" and {entry['count'] - 1:,} more" if entry["count"] > 1 else ""
    print(printable(f"\n{kind} {entry['code']}: {entry['where']}{more}", 400))
    _print_indented(entry["message"])
    if others := entry["examples"][1:]:
        _print_indented(f"Also in: {', '.join(others)}")


def _print_indented(paragraph: str) -> None:
    width = min(shutil.get_terminal_size().columns, 110)
    text = printable(paragraph, 4000)
    print(textwrap.fill(text, width, initial_indent="  ", subsequent_indent="  "))
