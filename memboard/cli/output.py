"""Printing reports for people on standard output."""

import io
import shlex
import shutil
import sys
import textwrap
from collections import defaultdict
from collections.abc import Collection, Sequence

from validation.benchmark import Benchmark
from validation.report import Choice, ItemOutcome, ProblemJson, Summary, Verdict
from validation.statistics import effective_items, wilson
from validation.text import counted, printable

_MOST_GROUPS = 20  # The table shows this many, the largest first.
_SCREENINGS = {
    "passed": "passed: nothing in the answers' text speaks against the verdicts",
    "suspect": "suspect: no rank until a maintainer has read the answers; see the note",
    "skipped": "skipped: no answers to compare, so it ranks once a maintainer confirms it",
}


def print_verdict(
    benchmark: Benchmark,
    verdict: Verdict,
    flag_prefix: str = "--",
    outcomes: Sequence[ItemOutcome] = (),
) -> None:
    """Print a report. The options that it suggests for a choice start with `flag_prefix`.

    If the run's outcomes are given, a table shows the score of each group.
    """
    _allow_any_character()
    problems = verdict.get("problems", [])
    if summary := verdict.get("summary"):
        groups: dict[str, list[float]] = defaultdict(list)
        for outcome in outcomes:
            groups[outcome.group].append(outcome.score)
        _print_summary(benchmark, summary, verdict.get("conditions", {}), groups)
        _print_groups(benchmark, groups)
        _print_usage(summary)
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
    benchmark: Benchmark,
    summary: Summary,
    conditions: dict[str, list[str]],
    groups: Collection[str],
) -> None:
    count = f"{summary['items']:,} {benchmark.item_noun}s"
    if "passes" in summary:
        count = f"{summary['passes']:,} of {count}"
    if summary["items"]:
        interval = _interval(summary["score"], summary.get("effective_items", summary["items"]))
        metric_name = conditions["metric"] if benchmark.uses_questions_of else []
        score = " ".join([f"{summary['score']:.2f}%", *metric_name])
        print(f"Accepted: {score} ({count}), 95% interval {interval}")
    else:
        print(f"Sound so far. It can be submitted once a {benchmark.item_noun} is graded.")
    lines = []
    for metric in benchmark.metrics:
        if metric.key in summary["metrics"] and not _is_detail(metric.key, summary, groups):
            lines.append((metric.label, f"{summary['metrics'][metric.key]:.2f}{metric.unit}"))
    if "median_answer_words" in summary:
        words = counted(round(summary["median_answer_words"]), "word")
        lines.append(("Median answer", words))
    if "screen" in summary:
        lines.append(("Screen", _SCREENINGS[summary["screen"]["status"]]))
    for field in benchmark.cohort_fields:
        if values := conditions.get(field.key):
            lines.append((field.label, ", ".join(value or field.absent for value in values)))
    _print_lines(lines)


def _interval(score: float, items: int) -> str:
    low, high = wilson(score, items)
    return f"{low:.1f} to {high:.1f}"


def _is_detail(key: str, summary: Summary, groups: Collection[str]) -> bool:
    """Tell whether a metric is in the table of groups, or is a breakdown such as `f1_temporal`."""
    if len(groups) > 1 and key in (group.replace("-", "_") for group in groups):
        return True
    whole, _, part = key.partition("_")
    return whole in summary["metrics"] and part in summary["metrics"]


def _print_groups(benchmark: Benchmark, groups: dict[str, list[float]]) -> None:
    if len(groups) < 2:
        return
    counted_as = f"{benchmark.item_noun}s".capitalize()
    table = [[benchmark.group_noun.capitalize(), counted_as, "Score", "95% interval"]]
    for name in sorted(groups, key=lambda name: -len(groups[name]))[:_MOST_GROUPS]:
        count = len(groups[name])
        score = 100 * sum(groups[name]) / count
        effective = effective_items(groups[name]) if benchmark.has_recorded_scores else count
        label = benchmark.label_of_group(name)
        table.append([label, f"{count:,}", f"{score:.2f}%", _interval(score, effective)])
    print()
    print_table(table)
    if len(groups) > _MOST_GROUPS:
        print(f"The table leaves out {len(groups) - _MOST_GROUPS:,} more, which --rows has.")


def _print_usage(summary: Summary) -> None:
    lines = []
    if "median_latency_seconds" in summary:
        median = summary["median_latency_seconds"]
        p95 = summary["p95_latency_seconds"]
        lines.append(("Latency", f"{median:,.2f} s median, {p95:,.2f} s p95"))
    if "median_input_tokens" in summary:
        lines.append(("Input tokens", f"{summary['median_input_tokens']:,.0f} median"))
    if "total_cost_usd" in summary:
        lines.append(("Cost", f"${summary['total_cost_usd']:,.2f} in all"))
    print_section("As recorded by the submitter", lines)


def _print_entry(kind: str, entry: ProblemJson) -> None:
    more = f" and {entry['count'] - 1:,} more" if entry["count"] > 1 else ""
    print(printable(f"\n{kind} {entry['code']}: {entry['where']}{more}", 400))
    _print_indented(entry["message"])
    if others := entry["examples"][1:]:
        _print_indented(f"Also in: {', '.join(others)}")


def _print_indented(paragraph: str) -> None:
    width = min(shutil.get_terminal_size().columns, 110)
    text = printable(paragraph, 4000)
    lines = textwrap.wrap(text, width - 2, break_on_hyphens=False)  # An option must stay whole.
    print("\n".join(f"  {line}" for line in lines))
