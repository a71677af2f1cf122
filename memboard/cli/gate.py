"""What `memboard submit --no-worse-than` prints, and writes for a pull request."""

from typing import Any

from memboard.cli.output import print_section
from validation.markdown import code, escaped, table_row
from validation.text import printable

Gate = dict[str, Any]  # the API's comparison
_HIDDEN = "The questions that changed are not listed, since this release's gold is private."
MOST_LISTED = 100  # of the questions that flipped either way


def print_gate(gate: Gate) -> None:
    print(printable(f"\n{_headline(gate)} {gate['sentence']}", 2000))
    if not gate["baseline"]:
        return
    baseline = gate["baseline"]
    lines = [
        ("This run", f"{gate['score']:.2f}%"),
        ("Compared with", f"{baseline['score']:.2f}%, {baseline['name']} ({baseline['id']})"),
        ("Difference", _difference(gate)),
        *(("Differs in", condition) for condition in gate["differing"]),
    ]
    print_section("Comparison", lines)
    if gate.get("outcomes_hidden"):
        print(f"\n{_HIDDEN}")
    for title, ids in _flipped(gate):
        print(printable(f"\n{title}: {_listed(ids)}", 20_000))


def as_markdown(gate: Gate) -> str:
    parts = [
        f"### {escaped(gate['benchmark'])}: {_headline(gate)}",
        "",
        escaped(gate["sentence"]),
        "",
    ]
    scores = [["Run", "Score"], ["---", "--:"], [code(gate["name"]), f"{gate['score']:.2f}%"]]
    if baseline := gate["baseline"]:
        name = f"{code(baseline['name'])} ({baseline['id']})"
        scores.append([name, f"{baseline['score']:.2f}%"])
    parts += [*map(table_row, scores), ""]
    if baseline:
        parts += [f"Difference: {escaped(_difference(gate))}.", ""]
    for condition in gate["differing"]:
        parts += [f"Differs in {code(condition)}.", ""]
    if gate.get("outcomes_hidden"):
        parts += [_HIDDEN, ""]
    for title, ids in _flipped(gate):
        parts += [
            f"<details><summary>{title}</summary>",
            "",
            _listed([code(each) for each in ids]),
            "",
            "</details>",
            "",
        ]
    return "\n".join(parts) + "\n"


def _headline(gate: Gate) -> str:
    return "Worse." if gate["worse"] else "Passed."


def _difference(gate: Gate) -> str:
    low, high = gate["interval"]
    return (
        f"{gate['difference']:+.2f} points, 95% interval {low:+.2f} to {high:+.2f}, "
        f"p = {gate['p_value']:.3g}"
    )


def _flipped(gate: Gate) -> list[tuple[str, list[str]]]:
    both_ways = (("Now worse", gate["regressed"]), ("Now better", gate["improved"]))
    return [(f"{title} ({len(ids):,})", ids) for title, ids in both_ways if ids]


def _listed(ids: list[str]) -> str:
    more = f", and {len(ids) - MOST_LISTED:,} more" if len(ids) > MOST_LISTED else ""
    return ", ".join(ids[:MOST_LISTED]) + more
