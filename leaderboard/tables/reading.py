"""Open a snapshot's tables, with what has happened to their runs since it was taken.

The stored tables never change. Marks and removals are applied at each reading, so that a run
which is restored gets its row back.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from django.http import Http404

from leaderboard.board_lock import changing_board
from leaderboard.models import Run, Snapshot, Visibility
from leaderboard.refusals import not_possible
from leaderboard.tables.content import LIFT, BoardTable, Note, TableRow
from leaderboard.tables.freezing import STORED_TABLES

_REMOVED_NAME = "Removed run"
_REMOVED_LABEL = "Removed conditions"
_REMOVED = Note("removed", "A maintainer has removed this run, so its name and figures are gone.")
_WITHDRAWN = Note("since withdrawn", "Its author withdrew it after this snapshot was taken.")
_DISPUTED = Note(
    "since disputed", "A maintainer upheld a report on it after this snapshot was taken."
)
_CLEARED = Note(
    "no longer disputed", "A maintainer dismissed the report on it after this snapshot was taken."
)
# A study's label may name the systems that its authors make. See `cohorts.studies`.
_MAKERS = re.compile(
    r"(?<=, in a study by )the makers of (?P<systems>.*) \((?P<team>team \d+.*)\)$"
)


class _RunNow(NamedTuple):
    visibility: str
    is_disputed: bool


def snapshot_or_404(benchmark: str, slug: str) -> Snapshot:
    snapshot = Snapshot.objects.filter(benchmark=benchmark, slug=slug.lower()).first()
    if snapshot is None:
        raise Http404("This benchmark has no snapshot of that name. Its board lists them all.")
    return snapshot


def tables_of(snapshot: Snapshot, key: str = "") -> list[BoardTable]:
    """Return all the snapshot's tables, or the one with this key."""
    stored = STORED_TABLES.validate_json(snapshot.tables)
    chosen = [table for table in stored if key in ("", table.key)]
    if not chosen:
        raise Http404("This snapshot has no such table.")
    runs = Run.objects.filter(release__benchmark=snapshot.benchmark)
    states = runs.values_list("pk", "visibility", "is_disputed")
    now = {run_id: _RunNow(visibility, is_disputed) for run_id, visibility, is_disputed in states}
    now |= dict.fromkeys(snapshot.removed_runs, _RunNow(Visibility.REMOVED, False))
    return [_as_of_now(table, now) for table in chosen]


def set_removed(snapshot: Snapshot, result_id: str, is_removed: bool) -> None:
    """Remove or restore a withdrawn run's rows. The board itself cannot remove such a run."""
    stored = STORED_TABLES.validate_json(snapshot.tables)
    run_ids = {row.run_id for table in stored for row in table.rows if row.id == result_id}
    if not run_ids:
        raise not_possible(f"The snapshot “{snapshot}” has no result with that id.")
    if Run.objects.filter(pk__in=run_ids).exclude(visibility=Visibility.WITHDRAWN).exists():
        raise not_possible("That run is not withdrawn. Remove or restore it on the board instead.")
    with changing_board():
        snapshot.refresh_from_db(fields=["removed_runs"])
        others = set(snapshot.removed_runs) - run_ids
        snapshot.removed_runs = sorted(others | run_ids if is_removed else others)
        snapshot.save(update_fields=["removed_runs"])


def _as_of_now(table: BoardTable, now: dict[str, _RunNow]) -> BoardTable:
    rows = [_row_as_of_now(row, now.get(row.run_id)) for row in table.rows]
    removed = [old for old, new in zip(table.rows, rows, strict=True) if _REMOVED in new.since]
    if any(row.is_baseline for row in removed):  # Any other row's lift would give its score away.
        table = replace(table, columns=[each for each in table.columns if each.key != LIFT])
    label = _label_without(table, removed)
    if label != table.label:
        rows = [replace(row, record=row.record | {"cohort": label}) for row in rows]
    return replace(table, label=label, rows=rows)


def _label_without(table: BoardTable, removed: list[TableRow]) -> str:
    """Return the cohort's label without the words that only the removed runs had given it."""
    if table.label and len(removed) == len(table.rows):
        return _REMOVED_LABEL
    makers = _MAKERS.search(table.label)
    if makers and any(str(row.record["memory"]) in makers["systems"] for row in removed):
        return table.label[: makers.start()] + makers["team"]
    return table.label


def _row_as_of_now(row: TableRow, run: _RunNow | None) -> TableRow:
    if run is None:
        return row
    if run.visibility == Visibility.REMOVED:
        record = {**dict.fromkeys(row.record), "id": row.id, "taken_on": row.record["taken_on"]}
        if not row.conditions:
            record["cohort"] = row.record["cohort"]
        return TableRow(row.id, row.run_id, _REMOVED_NAME, record=record, since=[_REMOVED])
    since = [_WITHDRAWN] if run.visibility == Visibility.WITHDRAWN else []
    if run.is_disputed != row.is_disputed:
        since.append(_DISPUTED if run.is_disputed else _CLEARED)
    return replace(row, since=since)
