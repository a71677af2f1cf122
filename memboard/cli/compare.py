"""`memboard compare` compares two runs on the user's own machine."""

import json
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memboard.assets import ASSETS
from memboard.cli.benchmarks import benchmark_and_release
from memboard.cli.check import validate_file
from memboard.cli.folders import name_of
from memboard.cli.gate import as_markdown, print_gate
from memboard.cli.output import print_verdict
from memboard.exits import WORSE, CommandError, exit_code
from validation.benchmark import Benchmark
from validation.comparison.answer import as_json
from validation.comparison.conditions import (
    find_differing,
    only_questions_differ,
    stated_conditions,
)
from validation.comparison.page import whole_page
from validation.comparison.pairing import Pairing, Side
from validation.report import Report
from validation.text import printable

_STYLES = ("site.css", "comparison.css")


def compare(args: Namespace) -> int:
    _clear_outputs(args)
    benchmark, release = benchmark_and_release(args.benchmark, args.release)
    reports = {}
    for side, path, key, fields in (
        ("baseline", args.baseline, args.baseline_run, args.baseline_map),
        ("run", args.file, args.run, args.map),
    ):
        report = validate_file(
            benchmark, path, release, key, False, dict(fields), args.partial, args.mirror
        )
        if report.problems:
            _print_rejection(args, benchmark, side, report)
            return exit_code(report.status)
        reports[side] = report
    return _compare_reports(args, benchmark, reports["run"], reports["baseline"])


def _clear_outputs(args: Namespace) -> None:
    """Empty an earlier comparison's files, so that none is taken for this one's if it fails."""
    taken = [Path(path).resolve() for path in (args.baseline, args.file, args.release)]
    outputs = [path for path in (args.html, args.markdown) if path]
    for output in outputs:
        if any(output.resolve().is_relative_to(path) for path in taken):
            raise CommandError(f"{output} is among this command's other files. Name another.")
        taken.append(output.resolve())
    for output in outputs:
        if output.is_file():
            output.write_bytes(b"")


def _print_rejection(args: Namespace, benchmark: Benchmark, side: str, report: Report) -> None:
    if args.json:
        print(json.dumps({**report.verdict(), "side": side}))
        return
    print(f"The {side} was not accepted, so nothing was compared.")
    print_verdict(benchmark, report.verdict(), "--baseline-" if side == "baseline" else "--")


def _compare_reports(args: Namespace, benchmark: Benchmark, run: Report, baseline: Report) -> int:
    fields = benchmark.cohort_fields
    conditions = [stated_conditions(fields, report.conditions) for report in (run, baseline)]
    differing = find_differing(fields, *conditions)
    sides = map(_side, _names(args, run, baseline), (run, baseline))
    pairing = Pairing(benchmark, next(sides), next(sides), only_questions_differ(fields, differing))
    if not pairing.pairs:
        raise CommandError(f"The two runs have no {benchmark.item_noun} in common.")
    if args.fail_if_worse and pairing.why_undecided:
        raise CommandError(pairing.why_undecided)
    answer = {
        "status": "compared",
        "benchmark": benchmark.name,
        "name": pairing.run.name,
        "score": pairing.run.summary["score"],
        "baseline": {"name": pairing.baseline.name, "score": pairing.baseline.summary["score"]},
        **as_json(pairing, differing),
        "notes": [note.as_json() for note in run.notes],
        "baseline_notes": [note.as_json() for note in baseline.notes],
    }
    if args.html:
        styles = [(ASSETS / "static/leaderboard" / name).read_text("utf-8") for name in _STYLES]
        args.html.write_text(whole_page(pairing, differing, "".join(styles)), "utf-8")
    if args.markdown:
        args.markdown.write_text(as_markdown(answer, can_fail=args.fail_if_worse), "utf-8")
    if args.json:
        print(json.dumps(answer))
    else:
        print_gate(answer, can_fail=args.fail_if_worse)
        _print_note_codes(pairing.run.name, run)
        _print_note_codes(pairing.baseline.name, baseline)
    return WORSE if args.fail_if_worse and pairing.is_worse else 0


def _names(args: Namespace, run: Report, baseline: Report) -> list[str]:
    """Name the run and the baseline by their files, and add whatever tells the two apart."""
    names = []
    for path, report, fields in (
        (args.file, run, args.map),
        (args.baseline, baseline, args.baseline_map),
    ):
        chosen = (field for role, field in fields if role in ("verdict", "answer", "retrieved"))
        choice = report.run or next(chosen, "")
        names.append(printable(f"{name_of(path)}, {choice}" if choice else name_of(path), 200))
    if names[0] == names[1]:
        return [f"{names[0]} (run)", f"{names[1]} (baseline)"]
    return names


def _side(name: str, report: Report) -> Side:
    evidence = {outcome.id: outcome.lines for outcome in report.outcomes}
    summary: Mapping[str, Any] = report.summary or {}
    is_suspect = summary.get("screen", {}).get("status") == "suspect"
    metric = ", ".join(report.conditions.get("metric", []))
    return Side(name, summary, report.outcomes, evidence, is_suspect, metric)


def _print_note_codes(name: str, report: Report) -> None:
    if codes := dict.fromkeys(note.code for note in report.notes):
        print(f"\nmemboard check explains these notes on {name}: {', '.join(codes)}.")
