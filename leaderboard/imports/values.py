"""Convert between a published row's columns and the fields of its run and result."""

from dataclasses import replace
from typing import Any

from leaderboard.imports.row_form import PublishedRow
from leaderboard.models import Result, Trust


def fill(result: Result, row: PublishedRow) -> None:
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
    result.metrics = row.metrics
    result.summary = {"metrics": row.metrics}
    if row.passes is not None:
        result.summary["passes"] = row.passes


def values_of(result: Result) -> dict[str, Any]:
    """Return every value that an import can change, by the name of its column."""
    run = result.scored_run
    return {
        "memory": run.memory,
        "run_name": run.run_name,
        "source": run.source,
        "link": run.link,
        "note": run.method,
        "shown_with": run.corrected_harness,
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


def with_kept_values(row: PublishedRow, stored: Result) -> PublishedRow:
    """A column that the file leaves out keeps its stored value; an empty cell clears it.

    Trust and passes belong to the score, so a new score does not inherit them.
    """
    kept = {name: value for name, value in values_of(stored).items() if name in row.left_out}
    has_same_score = row.score == stored.score and row.items == stored.items
    description = replace(
        row.description,
        link=kept.get("link", row.description.link),
        method=kept.get("note", row.description.method),
    )
    kept_metrics = {key: value for key, value in stored.metrics.items() if key in kept}
    return replace(
        row,
        description=description,
        trust=kept.get("trust", row.trust) if has_same_score else row.trust,
        passes=kept.get("passes", row.passes) if has_same_score else row.passes,
        metrics=row.metrics | kept_metrics,
        cost=kept.get("cost_usd", row.cost),
        median_latency=kept.get("median_latency_seconds", row.median_latency),
        p95_latency=kept.get("p95_latency_seconds", row.p95_latency),
        is_ceiling=kept.get("ceiling", row.is_ceiling),
    )
