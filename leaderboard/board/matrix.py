"""Tabulate each memory system's result in each cohort. Scores never add up across cohorts."""

from dataclasses import dataclass

from django.core.paginator import Page, Paginator
from django.db.models import Case, Count, F, When, Window
from django.db.models.functions import RowNumber

from leaderboard.board.selection import Selection, in_board_order
from leaderboard.cohorts.ranking import Row, rows_for
from leaderboard.models import Cohort, Provenance, Result, Trust
from leaderboard.models.result import ResultQuerySet

MOST_COHORTS = 10
MEMORIES_PER_PAGE = 40
MEMORY = "scored_run__memory_key"
# Anyone may use a name, so an upload does not take the cell of a run that is better vouched for.
PREFERRED = (
    F("is_ranked").desc(),
    Case(When(trust=Trust.OFFICIAL, then=0), When(trust=Trust.VERIFIED, then=1), default=2).asc(),
    F("scored_run__harness_confirmed").desc(),
    Case(When(scored_run__provenance=Provenance.MAKERS, then=0), default=1).asc(),
    F("score").desc(),
    F("pk").asc(),
)


@dataclass
class Matrix:
    cohorts: list[Cohort]
    cohorts_left_out: int
    lines: list[tuple[Result, list[Row | None]]]  # a result that names the system, and its cells
    page: Page


def one_for_each_cohort(results: ResultQuerySet, memory_keys: list[str]) -> list[Result]:
    """Pick the preferred result of each of these memory systems in each cohort."""
    position = Window(RowNumber(), partition_by=[F("cohort"), F(MEMORY)], order_by=PREFERRED)
    named = results.filter(scored_run__memory_key__in=memory_keys)
    return list(named.annotate(position=position).filter(position=1).for_display())


def build_matrix(selection: Selection, page_number: str | None) -> Matrix:
    results = selection.results()
    counts = dict(results.filter(is_ranked=True).values_list("cohort").annotate(Count("pk")))
    cohorts = list(selection.cohorts.filter(pk__in=counts).select_related("release"))
    cohorts = in_board_order(cohorts, counts)[:MOST_COHORTS]
    results = results.filter(cohort__in=cohorts)

    memories = results.order_by(MEMORY).values_list(MEMORY, flat=True).distinct()
    page = Paginator(memories, MEMORIES_PER_PAGE).get_page(page_number)
    rows = rows_for(selection.benchmark, one_for_each_cohort(results, list(page)))
    by_cell = {(row.run.memory_key, row.result.cohort_id): row for row in rows}

    lines = []
    for memory in page:
        cells = [by_cell.get((memory, cohort.pk)) for cohort in cohorts]
        if first := next(filter(None, cells), None):
            lines.append((first.result, cells))
    return Matrix(cohorts, len(counts) - len(cohorts), lines, page)
