"""These routes of the read API give a board's snapshots."""

from datetime import date

from django.http import HttpRequest, HttpResponse
from ninja import Field, Router, Schema
from ninja.decorators import decorate_view

from leaderboard.api.export import csv_download
from leaderboard.board.selection import benchmark_or_404
from leaderboard.models import Snapshot
from leaderboard.pages.caching import cached_by_revision
from leaderboard.tables.content import BoardTable, Record, TableRow
from leaderboard.tables.reading import snapshot_or_404, tables_of
from leaderboard.tables.records import csv_text

router = Router(tags=["Results"])
_SNAPSHOTS = "/benchmarks/{slug:benchmark}/snapshots"
_SNAPSHOT = _SNAPSHOTS + "/{slug:slug}"


class _NoteOut(Schema):
    label: str
    meaning: str = Field(validation_alias="text")


class _FrozenRowOut(Schema):
    """A removed run has only its id and `since`. Its other values are null or empty."""

    id: str
    memory: str | None
    run_name: str | None
    cohort: str | None = Field(description="Its cohort's label.")
    score: float | None = Field(description="Percent, unrounded.")
    submitted_score: float | None
    score_without_known_errors: float | None
    items: int | None
    interval: tuple[float, float] | None
    rank: int | None
    unranked_because: str | None
    trust: str | None
    caveats: list[_NoteOut]
    harness_confirmed: bool | None
    metrics: dict[str, float]
    cost_usd: float | None
    median_latency_seconds: float | None
    p95_latency_seconds: float | None
    median_input_tokens: float | None
    median_answer_words: float | None
    source: str | None
    since: list[_NoteOut] = Field(description="What has happened to the run since the snapshot.")


class _FrozenCohortOut(Schema):
    id: str
    label: str = Field(description="Empty for the runs shown apart, which are listed together.")
    site_judge: str | None = Field(description="Null where the runs' own verdicts count.")
    rows: list[_FrozenRowOut]


class _SnapshotListedOut(Schema):
    name: str
    slug: str = Field(description="Its name as its addresses have it.")
    url: str = Field(description="Its permanent page.")
    taken_on: date
    release: str


class _SnapshotOut(_SnapshotListedOut):
    benchmark: str
    release_sha256: str
    synthetic: bool
    cohorts: list[_FrozenCohortOut]


@router.get(
    _SNAPSHOTS,
    response=list[_SnapshotListedOut],
    summary="A benchmark's snapshots, newest first",
    url_name="snapshots",
)
@decorate_view(cached_by_revision)
def list_snapshots(request: HttpRequest, benchmark: str) -> list[dict[str, object]]:
    found = Snapshot.objects.filter(benchmark=benchmark_or_404(benchmark).key)
    return [_listed(request, each) for each in found.select_related("release").defer("tables")]


@router.get(
    _SNAPSHOT,
    response=_SnapshotOut,
    summary="A snapshot's tables, or with `cohort` one of them",
    url_name="snapshot",
)
@decorate_view(cached_by_revision)
def read_snapshot(
    request: HttpRequest, benchmark: str, slug: str, cohort: str = ""
) -> dict[str, object]:
    snapshot = snapshot_or_404(benchmark, slug)
    tables = tables_of(snapshot, cohort)
    edition = tables[0].edition
    return {
        **_listed(request, snapshot),
        "benchmark": benchmark,
        "release_sha256": edition.release_sha256,
        "synthetic": edition.is_synthetic,
        "cohorts": [_cohort(table) for table in tables],
    }


@router.get(
    _SNAPSHOT + "/results.csv",
    summary="The same rows as CSV, with the live board's columns",
    url_name="snapshot_csv",
)
@decorate_view(cached_by_revision)
def snapshot_csv(request: HttpRequest, benchmark: str, slug: str, cohort: str = "") -> HttpResponse:
    snapshot = snapshot_or_404(benchmark, slug)
    records = [_record(row) for table in tables_of(snapshot, cohort) for row in table.rows]
    return csv_download(csv_text(records[0], records), f"{benchmark}-{snapshot.slug}-results")


def _record(row: TableRow) -> Record:
    return {**row.record, "since": "; ".join(mark.label for mark in row.since)}


def _listed(request: HttpRequest, snapshot: Snapshot) -> dict[str, object]:
    return {
        "name": snapshot.name,
        "slug": snapshot.slug,
        "url": request.build_absolute_uri(snapshot.get_absolute_url()),
        "taken_on": snapshot.taken_at.date(),
        "release": snapshot.release.name,
    }


def _cohort(table: BoardTable) -> dict[str, object]:
    return {
        "id": table.key,
        "label": table.label,
        "site_judge": table.site_judge or None,
        "rows": [_row(row) for row in table.rows],
    }


def _row(row: TableRow) -> dict[str, object]:
    interval = (row.record["interval_low"], row.record["interval_high"])
    return {
        **row.record,
        "interval": None if None in interval else interval,
        "unranked_because": row.why_unranked or None,
        "caveats": row.marks[1:],
        "metrics": row.metrics,
        "since": row.since,
    }
