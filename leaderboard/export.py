"""Results as CSV that is safe to open in a spreadsheet."""

import csv
from typing import Any

from django.http import HttpResponse

from leaderboard.ranking import Row
from validation.benchmark import Benchmark

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


def inert(value: Any) -> Any:
    """Spreadsheets run text that starts like a formula; an apostrophe keeps it text."""
    return (
        f"'{value}"
        if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS)
        else value
    )


def as_csv(benchmark: Benchmark, rows: list[Row]) -> HttpResponse:
    disposition = f'attachment; filename="{benchmark.key}-results.csv"'
    response = HttpResponse(
        content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
    )
    conditions = [
        field.key for field in benchmark.cohort_fields if field.key not in ("harness", "model")
    ]
    metrics = [metric.key for metric in benchmark.metrics]
    # Quoting all text keeps a cell whole where a spreadsheet splits on semicolons or tabs.
    writer = csv.writer(response, quoting=csv.QUOTE_NONNUMERIC)
    head = [
        "cohort",
        "harness",
        "model",
        *conditions,
        "rank",
        "id",
        "memory",
        "run_name",
        "score",
        "interval_low",
    ]
    tail = [
        "cost_usd",
        "median_latency_seconds",
        "p95_latency_seconds",
        "trust",
        "harness_confirmed",
        "release",
    ]
    writer.writerow([*head, "interval_high", "items", *metrics, *tail, "synthetic", "source"])
    for row in rows:
        result, cohort = row.result, row.result.cohort
        cells = [
            cohort.label,
            cohort.harness,
            cohort.model,
            *map(cohort.conditions.get, conditions),
            row.rank,
        ]
        cells += [
            result.pk,
            result.memory,
            result.run_name,
            result.score,
            *result.interval,
            result.items,
        ]
        cells += [
            *map(result.metrics.get, metrics),
            result.cost,
            result.median_latency,
            result.p95_latency,
        ]
        cells += [
            result.trust,
            result.harness_confirmed,
            result.release.name,
            result.release.is_synthetic,
        ]
        writer.writerow(map(inert, [*cells, result.source]))
    return response
