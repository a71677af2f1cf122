"""Each memory system's best result under each harness and model. It has no totals: its columns are separate races."""

from dataclasses import dataclass

from django.core.paginator import Page, Paginator
from django.db.models import Count, F, Window
from django.db.models.functions import RowNumber

from leaderboard.models import Cohort, Result
from leaderboard.ranking import Row, rows_for
from leaderboard.selection import Selection

MOST_COHORTS = 10
MEMORIES_PER_PAGE = 40


@dataclass
class Matrix:
    cohorts: list[Cohort]
    cohorts_left_out: int
    lines: list[
        tuple[Result, list[Row | None]]
    ]  # a result that names the memory system, and its cells
    page: Page


def build_matrix(selection: Selection, page_number: str | None) -> Matrix:
    ranked = selection.results().filter(is_ranked=True)
    counts = dict(ranked.values_list("cohort").annotate(Count("pk")))
    cohorts = [
        cohort for cohort in selection.cohorts.select_related("release") if cohort.pk in counts
    ]
    cohorts = sorted(cohorts, key=lambda cohort: (cohort.standing, -counts[cohort.pk]))[
        :MOST_COHORTS
    ]
    ranked = ranked.filter(cohort__in=cohorts)
    keys = ranked.order_by("memory_key").values_list("memory_key", flat=True).distinct()
    page = Paginator(keys, MEMORIES_PER_PAGE).get_page(page_number)
    place = Window(
        RowNumber(), partition_by=[F("cohort"), F("memory_key")], order_by=["-score", "pk"]
    )
    best = ranked.filter(memory_key__in=list(page)).annotate(place=place).filter(place=1)
    cells = {
        (row.result.memory_key, row.result.cohort_id): row
        for row in rows_for(selection.benchmark, list(best))
    }
    lines = [[cells.get((key, cohort.pk)) for cohort in cohorts] for key in page]
    named = [(next(filter(None, line)).result, line) for line in lines if any(line)]
    return Matrix(cohorts, len(counts) - len(cohorts), named, page)
