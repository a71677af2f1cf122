"""Build one page of a benchmark's board, in a fixed number of queries."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.core.paginator import Page, Paginator
from django.db.models import Count, F, QuerySet, Window
from django.db.models.functions import RowNumber

from leaderboard.board.chart_labels import text_width
from leaderboard.board.filters import APART
from leaderboard.board.selection import Selection, in_board_order, place_of_apart
from leaderboard.cohorts.ranking import Row, rows_for
from leaderboard.models import Cohort, Result, Trust
from validation.benchmark import Benchmark, Metric

COHORTS_PER_PAGE = 6
ROWS_PER_COHORT = 20
ROWS_PER_PAGE = 50  # This applies when one cohort is shown alone.
ROWS_AT_ONCE = 5000
# These are in pixels, on a page that is 1280 px wide.
_ROOM_FOR_COLUMNS = 640  # beside a row's name and score
_ROOM_IN_FURTHER_TABLE = 940
_USUAL_COLUMN = 75
_NARROWEST_COLUMN = 62
_COLUMN_PADDING = 20


class _Lead(NamedTuple):
    """This says who leads a cohort, and how sure that is."""

    row: Row
    tied: int  # the other results that have the same score
    overlapping: int  # the other results whose intervals overlap with the leader's
    rival: Row | None  # the best of the other ranked rows on this page


@dataclass
class Section:
    cohort: Cohort | None  # None for the runs shown apart
    rows: list[Row]
    total: int

    @property
    def key(self) -> str:
        return self.cohort.pk if self.cohort else APART

    @property
    def is_subset(self) -> bool:
        return self.cohort is not None and self.cohort.is_subset

    @property
    def has_reported(self) -> bool:
        return any(row.result.trust == Trust.REPORTED for row in self.rows)

    @cached_property
    def lead(self) -> _Lead | None:
        """Return the cohort's leader, unless a filter or the order leaves it off this page."""
        ranked = sorted((row for row in self.rows if row.rank), key=lambda row: -row.result.score)
        if not ranked or ranked[0].rank != 1:
            return None
        leader, *others = ranked
        _, worst_rank = leader.ranking.rank_range(leader.result)
        tied = leader.ranking.count_tied(leader.result)
        return _Lead(leader, tied, worst_rank - 1, others[0] if others else None)

    @cached_property
    def sources(self) -> list[list[Row]]:
        """Group the rows that were published elsewhere by their source."""
        groups = defaultdict(list)
        for row in self.rows:
            if row.run.source:
                groups[source_name(row.run.source), row.run.link].append(row)
        return list(groups.values())

    @cached_property
    def metric_tables(self) -> list[list[Metric]]:
        """Return the metrics for further tables, or nothing if they all fit in the main one."""
        others = (
            self.has_baseline,
            self.has_counterparts,
            self.has_known_errors,
            self.has_cost,
            self.has_latency,  # for the median
            self.has_latency,  # for the 95th percentile
            self.has_input_tokens,
            self.has_answer_words,
        )
        widths = [_column_width(metric.label) for metric in self.metrics]
        if sum(others) * _USUAL_COLUMN + sum(widths) <= _ROOM_FOR_COLUMNS:
            return []
        size = max(1, int(_ROOM_IN_FURTHER_TABLE / max(widths)))
        return [self.metrics[start : start + size] for start in range(0, len(widths), size)]

    @cached_property
    def metrics(self) -> list[Metric]:
        """Return the metrics that get a column, because at least one row has a value."""
        if not self.rows:
            return []
        measured = {key for row in self.rows for key in row.result.metrics}
        if self.cohort:  # A retrieval board's score is one of its metrics, and stands only once.
            measured.discard(self.cohort.conditions.get("metric", ""))
        metrics = self.rows[0].result.release.spec.metrics
        return [metric for metric in metrics if metric.column and metric.key in measured]

    @cached_property
    def has_baseline(self) -> bool:
        return any(row.baseline or row.result.release.spec.baseline for row in self.rows)

    @cached_property
    def has_counterparts(self) -> bool:
        return any(row.counterpart for row in self.rows)

    @cached_property
    def has_known_errors(self) -> bool:
        return any(row.result.score_without_errors is not None for row in self.rows)

    @cached_property
    def has_cost(self) -> bool:
        return any(row.result.cost is not None for row in self.rows)

    @cached_property
    def has_latency(self) -> bool:
        return any(row.result.median_latency is not None for row in self.rows)

    @cached_property
    def has_input_tokens(self) -> bool:
        return any(row.result.median_input_tokens is not None for row in self.rows)

    @cached_property
    def has_answer_words(self) -> bool:
        return any(row.result.median_answer_words is not None for row in self.rows)


@dataclass
class Board:
    sections: list[Section]
    page: Page
    harnesses: list[str]
    models: list[tuple[str, str]]  # name and label

    @property
    def has_baseline(self) -> bool:
        return any(section.has_baseline for section in self.sections)

    @property
    def has_known_errors(self) -> bool:
        return any(section.has_known_errors for section in self.sections)

    @property
    def has_usage(self) -> bool:
        return any(one.has_cost or one.has_latency or one.has_input_tokens for one in self.sections)

    @property
    def has_answer_words(self) -> bool:
        return any(section.has_answer_words for section in self.sections)


def _column_width(heading: str) -> float:
    """Estimate a column's width from the longest word of its heading, which cannot wrap."""
    longest = max(text_width(word) for word in re.split("[ -]", heading))
    return max(_NARROWEST_COLUMN, longest + _COLUMN_PADDING)


def source_name(source: str) -> str:
    """Shorten a source to the repository that it starts with, if it starts with one."""
    first, *_ = source.split() or [""]
    return first if "/" in first else source


def build_board(selection: Selection, page_number: str | None) -> Board:
    results = selection.results()
    counts = dict(results.values_list("cohort").annotate(Count("pk")))
    all_cohorts = list(selection.cohorts.with_rows())
    matching = [cohort for cohort in all_cohorts if cohort.pk in counts]
    ranked = in_board_order([cohort for cohort in matching if cohort.is_ranked], counts)
    apart_total = sum(counts[cohort.pk] for cohort in matching if not cohort.is_ranked)

    page: Page
    if selection.query.cohort:  # one section, paged by rows
        page = Paginator(range(sum(counts.values())), ROWS_PER_PAGE).get_page(page_number)
        wanted = slice(max(0, page.start_index() - 1), page.end_index())
    else:  # the top of each section, paged by cohorts
        page = Paginator(ranked, COHORTS_PER_PAGE).get_page(page_number)
        ranked = list(page)
        wanted = slice(0, ROWS_PER_COHORT)
        if page.has_previous():
            apart_total = 0  # The first page has shown them.

    ids = _ranked_ids(results.filter(cohort__in=ranked), selection, wanted)
    if apart_total:
        ids += _apart_ids(results, selection, wanted)
    rows = _rows(selection, ids)
    sections = []
    for cohort in ranked:
        own_rows = [row for row in rows if row.result.cohort_id == cohort.pk]
        sections.append(Section(cohort, own_rows, counts[cohort.pk]))
    if apart_total:
        apart_rows = [row for row in rows if not row.result.cohort.is_ranked]
        sections.insert(place_of_apart(ranked), Section(None, apart_rows, apart_total))
    return Board(sections, page, harnesses_of(all_cohorts), models_of(all_cohorts))


def whole_sections(selection: Selection, most_rows: int | None = None) -> list[Section]:
    """Return the sections of all the board's pages, each with up to `most_rows` of its rows."""
    results = selection.results().for_display()
    counts = dict(selection.results().values_list("cohort").annotate(Count("pk")))
    matching = [cohort for cohort in selection.cohorts if cohort.pk in counts]
    # The page of one cohort lists an unranked cohort's runs apart, but its export names the cohort.
    own = [each for each in matching if each.is_ranked or each.pk == selection.query.cohort]
    apart_total = sum(counts.values()) - sum(counts[cohort.pk] for cohort in own)

    def section(cohort: Cohort | None, ordered: QuerySet[Result], total: int) -> Section:
        return Section(cohort, rows_in_batches(selection.benchmark, ordered[:most_rows]), total)

    own = in_board_order(own, counts)
    in_order = results.order_by(*selection.order())
    sections = [section(each, in_order.filter(cohort=each), counts[each.pk]) for each in own]
    if apart_total:
        apart = results.filter(cohort__kind=Cohort.Kind.APART).order_by(*selection.order_apart())
        sections.insert(place_of_apart(own), section(None, apart, apart_total))
    return sections


def rows_in_batches(benchmark: Benchmark, results: QuerySet[Result]) -> list[Row]:
    """Turn any number of results into rows. A query may have only so many parameters."""
    found = list(results)
    rows = []
    for start in range(0, len(found), ROWS_AT_ONCE):
        rows += rows_for(benchmark, found[start : start + ROWS_AT_ONCE])
    return rows


def _ranked_ids(results: QuerySet[Result], selection: Selection, wanted: slice) -> list[str]:
    """Return the ids in the wanted slice of each cohort's rows."""
    position = Window(RowNumber(), partition_by=F("cohort"), order_by=selection.order())
    numbered = results.annotate(position=position)
    shown = numbered.filter(position__gt=wanted.start, position__lte=wanted.stop)
    return [key for _, key in sorted(shown.values_list("position", "pk"))]


def _apart_ids(results: QuerySet[Result], selection: Selection, wanted: slice) -> list[str]:
    apart = results.filter(cohort__in=selection.cohorts.filter(kind=Cohort.Kind.APART))
    return list(apart.order_by(*selection.order_apart()).values_list("pk", flat=True)[wanted])


def _rows(selection: Selection, ids: list[str]) -> list[Row]:
    found = {result.pk: result for result in Result.objects.filter(pk__in=ids).for_display()}
    return rows_for(selection.benchmark, [found[key] for key in ids])


def harnesses_of(cohorts: list[Cohort]) -> list[str]:
    return sorted({cohort.harness for cohort in cohorts if cohort.harness}, key=str.casefold)


def models_of(cohorts: list[Cohort]) -> list[tuple[str, str]]:
    return sorted({cohort.model: cohort.model_label for cohort in cohorts if cohort.model}.items())
