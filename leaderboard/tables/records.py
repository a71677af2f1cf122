"""Write results as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any

from leaderboard.cohorts.assigning import SITE_JUDGE
from leaderboard.cohorts.ranking import Row
from leaderboard.tables.content import Record
from validation.benchmark import Benchmark
from validation.spreadsheets import inert

Column = Callable[[Row], Any]


def csv_text(columns: Iterable[str], records: Iterable[Record]) -> str:
    text = io.StringIO()
    # Quoting all text keeps a cell whole where a spreadsheet splits on semicolons or tabs.
    writer = csv.DictWriter(text, list(columns), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for record in records:
        writer.writerow({name: inert(value) for name, value in record.items()})
    return text.getvalue()


def record_of(row: Row, columns: dict[str, Column]) -> Record:
    return {name: value_of(row) for name, value_of in columns.items()}


def csv_columns(benchmark: Benchmark, taken_on: date) -> dict[str, Column]:
    conditions = [field.key for field in benchmark.cohort_fields if not field.added_later]
    added_later = [field.key for field in benchmark.cohort_fields if field.added_later]
    return {
        "cohort": lambda row: row.result.cohort.label,
        "harness": lambda row: row.result.cohort.harness,
        "model": lambda row: row.result.cohort.model,
        **{key: _condition(key) for key in conditions if key not in ("harness", "model")},
        "rank": lambda row: row.rank,
        "id": lambda row: row.result.pk,
        "memory": lambda row: row.run.memory,
        "run_name": lambda row: row.run.run_name,
        "score": lambda row: row.result.score,
        "interval_low": lambda row: row.result.interval[0],
        "interval_high": lambda row: row.result.interval[1],
        "items": lambda row: row.result.items,
        **{metric.key: _metric(metric.key) for metric in benchmark.metrics},
        "cost_usd": lambda row: row.result.cost,
        "median_latency_seconds": lambda row: row.result.median_latency,
        "p95_latency_seconds": lambda row: row.result.p95_latency,
        "trust": lambda row: row.result.trust,
        "harness_confirmed": lambda row: row.run.harness_confirmed,
        "release": lambda row: row.result.release.name,
        "synthetic": lambda row: row.result.release.is_synthetic,
        "source": lambda row: row.run.source,
        "run": lambda row: row.run.key_in_archive,
        "caveats": lambda row: "; ".join(caveat.label for caveat in row.standing.caveats),
        "unranked_because": lambda row: row.standing.why_unranked,
        **{key: _condition(key) for key in added_later},
        "site_judge": _condition(SITE_JUDGE),
        "submitted_score": submitted_score,
        "score_without_known_errors": lambda row: row.result.score_without_errors,
        "median_input_tokens": lambda row: row.result.median_input_tokens,
        "median_answer_words": lambda row: row.result.median_answer_words,
        "taken_on": lambda row: taken_on.isoformat(),
    }


def submitted_score(row: Row) -> float | None:
    """Return the score by the run's own verdicts, or None if its file had none."""
    if not row.result.judge:
        return row.result.score
    return row.counterpart.score if row.counterpart else None


def _condition(key: str) -> Column:
    return lambda row: row.result.cohort.conditions.get(key)


def _metric(key: str) -> Column:
    return lambda row: row.result.metrics.get(key)
