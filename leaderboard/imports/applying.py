"""Putting published rows on the board, once each."""

import hashlib
import json
from dataclasses import dataclass

from leaderboard.board.lock import board_locked
from leaderboard.cohorts.assigning import cohort_for
from leaderboard.cohorts.names import Names
from leaderboard.cohorts.spelling import spelling_key
from leaderboard.imports.reading import ImportFile
from leaderboard.imports.row_form import PublishedRow
from leaderboard.models import Description, Origin, Release, Result, Run, Trust
from leaderboard.runs.saving import save_run
from leaderboard.runs.scoring import add_result
from validation.text import show

NEW = "new"
CHANGED = "changed"
UNCHANGED = "already here"


@dataclass
class PlannedRow:
    line: int
    result: Result  # as it would be
    kind: str
    overwritten: list[str]  # what a changed row loses


def plan_import(release: Release, file: ImportFile) -> list[PlannedRow]:
    """What importing would do. Two lines for the same result are added to the file's errors."""
    names = Names()
    published = release.runs.filter(origin=Origin.PUBLISHED).prefetch_related("results__release")
    stored = {run.import_key: run.own_result for run in published}
    first_lines: dict[str, int] = {}
    planned = []
    for line, row in file.rows:
        key = _import_key(release, row.description)
        if key in first_lines:
            file.errors.append(
                f"Line {line}: it names the same result as line {first_lines[key]}. "
                "Give each a run_name."
            )
        first_lines.setdefault(key, line)
        if result := stored.get(key):
            planned.append(_plan_change(line, row, result))
        else:
            run = Run(release=release, origin=Origin.PUBLISHED, import_key=key)
            result = add_result(run, release, Trust(row.trust))
            _fill(result, row)
            planned.append(PlannedRow(line, result, NEW, []))
        result.cohort = cohort_for(result, names)
    return planned


def apply_import(
    release: Release, file: ImportFile, kinds: tuple[str, ...] = (NEW, CHANGED)
) -> list[PlannedRow]:
    """Imports every line or, if the file has errors, none."""
    with board_locked():
        planned = plan_import(release, file)
        if file.errors:
            return planned
        names = Names()
        for row in planned:
            if row.kind in kinds:
                save_run(row.result.scored_run, names)
    return planned


def _plan_change(line: int, row: PublishedRow, result: Result) -> PlannedRow:
    before = _imported_values(result)
    _fill(result, row)
    after = _imported_values(result)
    overwritten = [
        f"{name} {show(old)} becomes {show(after[name])}"
        for name, old in before.items()
        if old != after[name]
    ]
    return PlannedRow(line, result, CHANGED if overwritten else UNCHANGED, overwritten)


def _fill(result: Result, row: PublishedRow) -> None:
    run = result.scored_run
    run.describe(row.description)
    run.source = row.source
    run.corrected_harness = row.shown_with or run.corrected_harness
    if row.trust == Trust.OFFICIAL:
        run.harness_confirmed = True
    result.trust = row.trust
    result.score = row.score
    result.items = row.items
    result.cost = row.cost
    result.median_latency = row.median_latency
    result.p95_latency = row.p95_latency
    result.is_ceiling = row.is_ceiling
    result.summary = {"metrics": row.metrics}
    if row.passes is not None:
        result.summary["passes"] = row.passes


def _imported_values(result: Result) -> dict[str, object]:
    """All that an import sets, by the name of its column."""
    run = result.scored_run
    return {
        "memory": run.memory,
        "run_name": run.run_name,
        "source": run.source,
        "link": run.link,
        "note": run.method,
        "shown_with": run.corrected_harness,
        **{field.key: run.declared.get(field.key, "") for field in run.release.spec.cohort_fields},
        "trust": result.trust,
        "score": result.score,
        "passes": result.summary.get("passes"),
        "items": result.items,
        "ceiling": result.is_ceiling,
        "cost_usd": result.cost,
        "median_latency_seconds": result.median_latency,
        "p95_latency_seconds": result.p95_latency,
        **{metric.key: result.metrics.get(metric.key) for metric in run.release.spec.metrics},
    }


def _import_key(release: Release, description: Description) -> str:
    """It is stored, so a change here needs a migration: otherwise every row is imported again."""
    parts = {"memory": description.memory, "run_name": description.run_name}
    parts |= description.declared
    stated = {name: spelling_key(value) for name, value in parts.items() if value}
    return hashlib.sha256(json.dumps([release.pk, stated], sort_keys=True).encode()).hexdigest()
