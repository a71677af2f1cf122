"""One page of a benchmark's board, in a fixed number of queries."""

from dataclasses import dataclass

from django.core.paginator import Page, Paginator
from django.db.models import Count, F, Window
from django.db.models.functions import RowNumber

from leaderboard.models import Cohort, Result
from leaderboard.ranking import Row, rows_for
from leaderboard.selection import APART, Selection

COHORTS_PER_PAGE = 6
ROWS_PER_COHORT = 20
ROWS_PER_PAGE = 50  # of one cohort shown alone


@dataclass
class Section:
    cohort: Cohort | None  # None for the runs shown apart
    rows: list[Row]
    total: int

    @property
    def key(self) -> str:
        return self.cohort.pk if self.cohort else APART


@dataclass
class Board:
    sections: list[Section]
    page: Page
    harnesses: list[str]
    models: list[tuple[str, str]]


def build_board(selection: Selection, page_number: str | None) -> Board:
    results = selection.results()
    counts = dict(results.values_list("cohort").annotate(Count("pk")))
    cohorts = list(selection.cohorts.with_rows())
    ranked = [cohort for cohort in cohorts if cohort.is_ranked and cohort.pk in counts]
    ranked.sort(key=lambda cohort: (cohort.standing, -counts[cohort.pk]))
    apart_total = sum(counts.values()) - sum(counts[cohort.pk] for cohort in ranked)
    page: Page
    if selection.query.cohort:
        page = Paginator(range(sum(counts.values())), ROWS_PER_PAGE).get_page(page_number)
        first, last = max(0, page.start_index() - 1), page.end_index()
    else:
        page = Paginator(ranked, COHORTS_PER_PAGE).get_page(page_number)
        ranked, first, last = list(page), 0, ROWS_PER_COHORT
    position = Window(RowNumber(), partition_by=F("cohort"), order_by=selection.order())
    numbered = results.filter(cohort__in=ranked).annotate(position=position)
    places = dict(
        numbered.filter(position__gt=first, position__lte=last).values_list("pk", "position")
    )
    # By name and never by score: an order across cohorts would read as a ranking.
    apart = results.filter(cohort__in=selection.cohorts.filter(standing=Cohort.Standing.APART))
    apart_ids = list(apart.order_by("memory_key", "pk").values_list("pk", flat=True)[first:last])
    places |= {pk: place for place, pk in enumerate(apart_ids)}
    shown = (
        Result.objects.filter(pk__in=places).select_related("cohort").defer("method", "validations")
    )
    rows = rows_for(selection.benchmark, sorted(shown, key=lambda result: places[result.pk]))
    sections = [
        Section(
            cohort, [row for row in rows if row.result.cohort_id == cohort.pk], counts[cohort.pk]
        )
        for cohort in ranked
    ]
    if apart_total:
        sections.append(
            Section(None, [row for row in rows if not row.result.cohort.is_ranked], apart_total)
        )
    return Board(
        sections,
        page,
        harnesses=sorted({cohort.harness for cohort in cohorts} - {""}, key=str.casefold),
        models=sorted(
            {cohort.model: cohort.model_label for cohort in cohorts if cohort.model}.items()
        ),
    )
