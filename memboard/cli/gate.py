"""Print a comparison, or write it as Markdown, for `memboard compare` and for the site's gate."""

from typing import Any

from memboard.cli.output import print_section, print_table, print_text
from validation.comparison.answer import GROUPS_CAUTION, usage_lines
from validation.markdown import code, escaped, table_line, table_row
from validation.text import printable

Gate = dict[str, Any]  # This is a comparison as JSON. An older site sends fewer keys.
MOST_LISTED = 100  # At most this many questions are listed as worse, and as many as better.
_HIDDEN = "The questions that changed are not listed, since this release's gold is private."
_GROUP_HEADINGS = ["Group", "Questions", "Run", "Baseline", "Difference", "Interval", "Finding"]


def print_gate(gate: Gate, can_fail: bool = True) -> None:
    """Print the comparison. It opens with "Passed." or "Worse." only if it can fail the command."""
    opening = f"{_headline(gate)} {gate['sentence']}" if can_fail else gate["sentence"]
    print_text(printable(f"\n{opening}", 2000))
    if not gate["baseline"]:
        return
    baseline = gate["baseline"]
    lines = [
        ("Run", f"{gate['score']:.2f}%, {gate['name']}"),
        ("Baseline", f"{baseline['score']:.2f}%, {baseline['name']}{_id_of(baseline)}"),
        ("Difference", _difference(gate)),
        *(("Differs in", condition) for condition in gate["differing"]),
    ]
    print_section("Comparison", lines)
    if gate.get("about_identical"):
        print_text(printable(f"\n{gate['about_identical']}", 2000))
    if groups := _group_lines(gate):
        print()
        print_table([_GROUP_HEADINGS, *groups])
        print(GROUPS_CAUTION)
    if figures := _figure_lines(gate):
        print()
        print_table([["", "Run", "Baseline"], *figures])
    if gate.get("outcomes_hidden"):
        print(f"\n{_HIDDEN}")
    for title, ids in _flipped(gate):
        print_text(printable(f"\n{title}: {_listed(ids, MOST_LISTED)}", 20_000))


def as_markdown(gate: Gate, can_fail: bool = True) -> str:
    heading = escaped(gate["benchmark"])
    if can_fail:
        heading += f": {_headline(gate)}"
    blocks = [f"### {heading}", escaped(gate["sentence"])]
    scores = [[code(gate["name"]), f"{gate['score']:.2f}%"]]
    if baseline := gate["baseline"]:
        scores.append([code(baseline["name"]) + _id_of(baseline), f"{baseline['score']:.2f}%"])
    blocks.append(_table(["Run", "Score"], scores))
    if baseline:
        blocks.append(f"Difference: {escaped(_difference(gate))}.")
    blocks += [f"Differs in {code(condition)}." for condition in gate["differing"]]
    blocks.append(escaped(gate.get("about_identical", "")))
    if groups := _group_lines(gate):
        named = [[code(name), *figures] for name, *figures in groups]
        blocks += [_table(_GROUP_HEADINGS, named), GROUPS_CAUTION]
    if figures := _figure_lines(gate):
        plain = [[escaped(cell) for cell in line] for line in figures]
        blocks.append(_table(["", "Run", "Baseline"], plain))
    if gate.get("outcomes_hidden"):
        blocks.append(_HIDDEN)
    for title, ids in _flipped(gate):
        listed = _listed([code(each) for each in ids], MOST_LISTED)
        blocks.append(f"<details><summary>{title}</summary>\n\n{listed}\n\n</details>")
    return "\n\n".join(filter(None, blocks)) + "\n\n"


def _table(headings: list[str], lines: list[list[str]]) -> str:
    alignments = ["---", *["--:"] * (len(headings) - 1)]
    return "\n".join([table_line(headings), *map(table_row, [alignments, *lines])])


def _headline(gate: Gate) -> str:
    return "Worse." if gate["worse"] else "Passed."


def _id_of(baseline: Gate) -> str:
    return f" ({baseline['id']})" if "id" in baseline else ""


def _difference(gate: Gate) -> str:
    low, high = gate["interval"]
    shared = f", on {gate['questions']:,} shared questions" if gate.get("questions") else ""
    return (
        f"{gate['difference']:+.2f} points, 95% interval {low:+.2f} to {high:+.2f}, "
        f"p = {gate['p_value']:.3g}{shared}"
    )


def _group_lines(gate: Gate) -> list[list[str]]:
    """Return a table's line for each group, or no lines if all questions are in one group."""
    lines = []
    for group in gate.get("groups", []):
        low, high = group["interval"]
        scores = [f"{group['score']:.1f}", f"{group['baseline_score']:.1f}"]
        gap = [f"{group['difference']:+.1f}", f"{low:+.1f} to {high:+.1f}", group["finding"]]
        label = group.get("label", group["name"])  # An older server sends no label.
        lines.append([label, f"{group['questions']:,}", *scores, *gap])
    return lines if len(lines) > 1 else []


def _figure_lines(gate: Gate) -> list[list[str]]:
    """Return a table's lines for usage and kinds of failure, each with the run first."""
    lines = usage_lines(gate.get("usage", {}))
    for kind, counts in gate.get("failures", {}).items():
        lines.append([kind, *(f"{count:,}" for count in counts)])
    return lines


def _flipped(gate: Gate) -> list[tuple[str, list[str]]]:
    both_ways = (("Now worse", gate["regressed"]), ("Now better", gate["improved"]))
    return [(f"{title} ({len(ids):,})", ids) for title, ids in both_ways if ids]


def _listed(ids: list[str], most: int) -> str:
    more = f", and {len(ids) - most:,} more" if len(ids) > most else ""
    return ", ".join(ids[:most]) + more
