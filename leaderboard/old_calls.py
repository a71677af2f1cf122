"""These adapters keep released calls working whose arguments or return values have changed.

Only `memboard_compat.moved` refers to this module.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from leaderboard.board.filters import Filters
from leaderboard.board_lock import board_locked
from leaderboard.cohorts.aliases import Names
from leaderboard.cohorts.ranking import row_for
from leaderboard.imports.applying import CHANGED, NEW, PlannedRow, apply_import, plan_import
from leaderboard.imports.reading import ImportFile, check_rows, read_import
from leaderboard.imports.row_form import PublishedRow
from leaderboard.models import Description, Origin, Release, Result, Run, Term
from leaderboard.pages.citation import cite_in_bibtex, cite_in_words
from leaderboard.runs import lineages, saving, scoring
from validation.benchmark import Benchmark
from validation.report import Report

AMOUNTS = {
    "cost_usd": "cost",
    "median_latency_seconds": "median_latency",
    "p95_latency_seconds": "p95_latency",
}
TEX_WIDTHS = {"Memory system": 0.24, "Standing": 0.14}
Terms = dict[str, list[Term]]
Fields = dict[str, Any]  # a published row, by the old fields of a result


class Query(Filters):
    def __init__(self, *values: str, **named: str) -> None:
        super().__init__(**dict(zip(Filters.model_fields, values, strict=False)), **named)


def read_figures(benchmark: Benchmark, text: str) -> ImportFile:
    return _with_fields(read_import(benchmark, text))


def parse_rows(benchmark: Benchmark, rows: Iterable[tuple[int, Fields]]) -> ImportFile:
    return _with_fields(check_rows(benchmark, rows))


def plan(release: Release, figures: ImportFile) -> list[PlannedRow]:
    return plan_import(release, _with_rows(figures))


def apply(
    release: Release, figures: ImportFile, kinds: tuple[str, ...] = (NEW, CHANGED)
) -> list[PlannedRow]:
    return apply_import(release, _with_rows(figures), kinds)


def _with_fields(file: ImportFile) -> ImportFile:
    rows: Any = [(line, _as_fields(row)) for line, row in file.rows]
    return ImportFile(rows, file.errors, file.ignored)


def _with_rows(figures: Any) -> ImportFile:
    rows = [(line, _as_row(fields)) for line, fields in figures.rows]
    return ImportFile(rows, figures.errors, figures.ignored)


_DESCRIBED = ("memory", "run_name", "link", "method", "declared")
_SCORED = ("source", "trust", "score", "items", "is_ceiling", *AMOUNTS.values())


def _as_fields(row: PublishedRow) -> Fields:
    fields = {name: getattr(row.description, name) for name in _DESCRIBED}
    fields |= {name: getattr(row, name) for name in _SCORED}
    fields["summary"] = {"metrics": row.metrics}
    if row.passes is not None:
        fields["summary"]["passes"] = row.passes
    if row.shown_with:
        fields["placed_harness"] = row.shown_with
    return fields


def _as_row(fields: Fields) -> PublishedRow:
    return PublishedRow(
        description=Description(**{name: fields[name] for name in _DESCRIBED}),
        passes=fields["summary"].get("passes"),
        metrics=fields["summary"]["metrics"],
        shown_with=fields.get("placed_harness", ""),
        **{name: fields[name] for name in _SCORED},
    )


def sentence(result: Result, url: str) -> str:
    return cite_in_words(row_for(result), url)


def bibtex(result: Result, url: str) -> str:
    return cite_in_bibtex(row_for(result), url)


def results_on(board_id: int) -> QuerySet[Result]:
    return Result.objects.on_board(board_id)


def place(result: Result, names: Names | None = None) -> None:
    with board_locked():
        saving.save_run(_run_with(result), names)


def record_validation(result: Result, report: Report, validator: str) -> None:
    _run_with(result)
    with board_locked():
        scoring.record_report(result, report, validator)


def _run_with(result: Result) -> Run:
    """Return the result's run, set up so that saving it saves this instance of the result."""
    run = result.scored_run
    run.release_id = run.release_id or result.release_id
    run.origin = run.origin or (Origin.PUBLISHED if run.import_key else Origin.UPLOADED)
    run.all_results = [other for other in run.all_results if other != result] + [result]
    return run


# A caller of these three did not have to hold the board's lock.
regroup = board_locked()(saving.regroup)
relist = board_locked()(lineages.relist)
link = board_locked()(lineages.link)


@dataclass(frozen=True)
class Table:
    """The exports now read `leaderboard.tables.content.BoardTable`."""

    caption: str
    headings: list[str]
    lines: list[list[str]]
    notes: list[str]

    def is_text(self, column: int) -> bool:
        return column in (1, len(self.headings) - 1)
