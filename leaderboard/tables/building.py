"""Turn a section of a board into a `BoardTable`, with the columns that its page shows."""

from collections.abc import Callable, Iterator
from functools import partial

from django.utils import timezone

from leaderboard.board import number_formats as formats
from leaderboard.board.sections import Section
from leaderboard.board.selection import SORT_FIELDS, Selection
from leaderboard.cohorts.ranking import Row
from leaderboard.models import Release, Run
from leaderboard.site import current_site
from leaderboard.tables.content import (
    LIFT,
    METRIC,
    BoardTable,
    Column,
    Edition,
    Note,
    Record,
    TableRow,
)
from leaderboard.tables.records import csv_columns, record_of
from validation.benchmark import Metric
from validation.text import counted

_Writer = Callable[[Row], str | None]  # It writes a row's figure, or gives None if it is unknown.

_QUOTING_CAVEATS = ("noted", "renamed")
_FILTERS = ("harness", "model", "memory", "trust", "confirmed", "by", "q")
_SORTED_BY = {
    **{key: key.replace("_", " ") for key in SORT_FIELDS},
    "memory": "name",
    "latency": "median latency",
    "p95": "p95 latency",
}


def edition_of(release: Release, snapshot: str = "") -> Edition:
    return Edition(
        site=current_site().name,
        benchmark=release.spec.name,
        score_label=release.spec.score_label,
        coverage=release.spec.coverage,
        release=release.name,
        release_sha256=release.sha256,
        is_synthetic=release.is_synthetic,
        taken_on=timezone.localdate(),
        snapshot=snapshot,
    )


def build_table(selection: Selection, section: Section, edition: Edition) -> BoardTable:
    writers = dict(_columns(selection, section))
    in_csv = csv_columns(selection.benchmark, edition.taken_on)
    judges = {view.judge: view.name for view in selection.views if view.judge}
    return BoardTable(
        edition=edition,
        key=section.key,
        label=section.cohort.label if section.cohort else "",
        is_ranked=any(row.rank for row in section.rows),
        site_judge=judges.get(selection.judge_id, ""),
        columns=list(writers),
        rows=[_row(row, section, writers, record_of(row, in_csv)) for row in section.rows],
        notes=list(_notes(selection, section, edition)),
        score_label=section.cohort.recall_label if section.cohort else "",
    )


def _row(row: Row, section: Section, writers: dict[Column, _Writer], record: Record) -> TableRow:
    result = row.result
    figures = {column.key: write(row) for column, write in writers.items()}
    caveats = [
        Note(caveat.label, caveat.meaning, is_quoted=caveat.key in _QUOTING_CAVEATS)
        for caveat in row.standing.caveats
    ]
    return TableRow(
        id=result.pk,
        run_id=row.run.pk,
        name=row.name,
        rank=row.rank,
        figures={key: text for key, text in figures.items() if text},
        marks=[Note(str(result.trust), result.trust_meaning), *caveats],
        why_unranked=row.standing.why_unranked,
        source=_source(row.run),
        conditions="" if section.cohort else result.cohort.label,
        is_baseline=row.is_baseline,
        is_disputed=row.run.is_disputed,
        metrics=result.metrics,
        record=record,
    )


def _source(run: Run) -> str:
    if run.source and run.link not in run.source:
        return f"{run.source}, {run.link}"
    return run.source


def _columns(selection: Selection, section: Section) -> Iterator[tuple[Column, _Writer]]:
    noun = selection.benchmark.item_noun
    metric = section.cohort.conditions.get("metric") if section.cohort else ""
    yield Column("score", metric or "Score"), _stored("score", formats.tenths)
    yield Column("interval", "95% interval"), _interval
    if any(row.baseline for row in section.rows):
        yield Column(LIFT, "Lift", "Lift is the points gained over the cohort's baseline."), _lift
    if section.has_counterparts:
        yield _counterpart_column(selection), _counterpart
    if section.has_known_errors:
        meaning = f"“Without errors” leaves out the {noun}s whose gold is known to be wrong."
        column = Column("without_errors", "Without errors", meaning)
        yield column, _stored("score_without_errors", formats.tenths)
    for each in section.metrics:
        meaning = each.meaning and f"{each.label}: {each.meaning}"
        yield Column(METRIC + each.key, each.label, meaning), partial(_metric, each)
    if section.has_cost:
        meaning = "Cost is for the whole run, as its author recorded it."
        yield Column("cost", "Cost", meaning), _stored("cost", formats.dollars)
    if section.has_latency:
        meaning = f"Seconds are for one {noun}, and harnesses measure them differently."
        yield (
            Column("latency", "Median seconds", meaning),
            _stored("median_latency", formats.latency),
        )
        yield Column("p95", "p95 seconds"), _stored("p95_latency", formats.latency)
    if section.has_input_tokens:
        meaning = f"Input tokens are the median for one {noun}, as the run recorded them."
        column = Column("input_tokens", "Input tokens", meaning)
        yield column, _stored("median_input_tokens", formats.whole)
    if section.has_answer_words:
        meaning = "Answer words is the median length of a run's answers."
        column = Column("answer_words", "Answer words", meaning)
        yield column, _stored("median_answer_words", formats.whole)


def _counterpart_column(selection: Selection) -> Column:
    if selection.by_site_judge:
        meaning = "The score as submitted is by the verdicts of the run's own judge."
        return Column("counterpart", "As submitted", meaning)
    meaning = "The site judge's score is for the same answers, marked by one judge for all runs."
    return Column("counterpart", "Site judge", meaning)


def _stored(name: str, write: Callable[[float], str]) -> _Writer:
    """Make the writer of a figure that is a field of the result."""

    def writer(row: Row) -> str | None:
        value = getattr(row.result, name)
        return None if value is None else write(value)

    return writer


def _interval(row: Row) -> str:
    return "–".join(map(formats.tenths, row.result.interval))


def _lift(row: Row) -> str | None:
    if row.is_baseline:
        return "baseline"
    return None if row.lift is None else formats.signed(row.lift)


def _counterpart(row: Row) -> str | None:
    return formats.tenths(row.counterpart.score) if row.counterpart else None


def _metric(metric: Metric, row: Row) -> str | None:
    value = row.result.metrics.get(metric.key)
    return None if value is None else formats.metric_figure(value, metric.unit)


def _notes(selection: Selection, section: Section, edition: Edition) -> Iterator[Note]:
    query = selection.query
    if query.is_filtered:
        chosen = [f"{name}={getattr(query, name)}" for name in _FILTERS if getattr(query, name)]
        yield Note("only the rows that match this filter", ", ".join(chosen), is_quoted=True)
    if section.cohort and (order := _order_in_words(selection)):
        yield Note("", order)
    if section.total > len(section.rows):
        yield Note("", f"These are the first {len(section.rows):,} of {section.total:,} rows.")
    if selection.by_site_judge and not selection.by_retired_judge and selection.waiting_runs:
        waiting = counted(selection.waiting_runs, "run")
        yield Note("", f"The site judge had yet to score {waiting} of this board.")
    releases = {row.result.release.name for row in section.rows}
    for other in sorted(releases - {edition.release}):
        yield Note("", f"This table has scores on the equivalent release “{other}”.")


def _order_in_words(selection: Selection) -> str:
    sort = selection.query.sort
    metrics = {metric.key: metric.label for metric in selection.benchmark.metrics}
    name = (metrics | _SORTED_BY).get(sort.removeprefix("-"))
    direction = "descending" if sort.startswith("-") else "ascending"
    return f"The rows are in {direction} order of {name}." if name else ""
