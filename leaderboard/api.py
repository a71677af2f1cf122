"""The read API."""

from datetime import datetime
from itertools import groupby
from typing import Any

from django.core.paginator import EmptyPage, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from ninja import Field, Router, Schema
from ninja import Query as FromQuery
from ninja.decorators import decorate_view
from pydantic import ValidationInfo, field_validator
from pydantic_core import PydanticCustomError

from leaderboard.caching import cached_by_revision
from leaderboard.export import as_csv
from leaderboard.items import items_of
from leaderboard.models import Release, Trust
from leaderboard.placement import why_unranked
from leaderboard.ranking import Row, rows_for
from leaderboard.selection import NO, YES, Query, Selection
from leaderboard.views.result import public_result
from validation.registry import BENCHMARKS

router = Router(tags=["Results"])
CSV_BATCH = 5000


class Filters(Schema):
    release: str = Field(
        "", description="A release's name, or the start of its hash. Default: the current one."
    )
    harness: str = Field("", description="A harness, under any of its aliases.")
    model: str = Field("", description="An agent or reader model, under any of its aliases.")
    memory: str = Field(
        "", description="A memory system's name. Case and punctuation do not matter."
    )
    trust: str = Field("", description=f"One of {', '.join(Trust.values)}.")
    confirmed: str = Field("", description="yes or no: whether the harness is confirmed.")
    q: str = Field(
        "", description="Words to find in the memory system, the run's name or the cohort."
    )
    cohort: str = Field(
        "", description="One cohort's id, or apart for the runs that have no cohort to rank in."
    )

    @field_validator("trust", "confirmed")
    @classmethod
    def _known(cls, value: str, info: ValidationInfo) -> str:
        """A mistyped value would otherwise look like an empty board, or an unfiltered one."""
        choices = Trust.values if info.field_name == "trust" else YES + NO
        if value.strip().lower() not in ("", *choices):
            raise PydanticCustomError("unknown_choice", f"Expected one of {', '.join(choices)}")
        return value


class PagedFilters(Filters):
    page: int = Field(
        1, ge=1, description="Rows are paged; a cohort may go on from one page to the next."
    )
    per_page: int = Field(500, ge=1, le=1000, description="Rows on a page, up to 1,000.")


class RowOut(Schema):
    id: str
    url: str
    memory: str
    run_name: str
    score: float = Field(description="Percent, unrounded.")
    items: int
    interval: tuple[float, float] = Field(description="The 95% Wilson interval.")
    rank: int | None = Field(
        description="Within the cohort, whatever the filters. Null for a row that has none."
    )
    rank_range: tuple[int, int] | None = Field(
        description="The ranks that the intervals cannot tell apart."
    )
    unranked_because: str | None
    lift: float | None = Field(description="Points over the cohort's baseline memory.")
    trust: Trust
    harness_confirmed: bool
    harness_version: str
    metrics: dict[str, float]
    cost_usd: float | None
    median_latency_seconds: float | None
    p95_latency_seconds: float | None
    earlier_runs: int = Field(description="How many other runs its author has linked to it.")
    source: str = Field(description="Where a published figure comes from.")
    created_at: datetime


class CohortOut(Schema):
    id: str
    label: str
    harness: str
    model: str
    conditions: dict[str, str]
    ranked: bool
    rows: list[RowOut] = Field(description="Best first.")


class ReleaseOut(Schema):
    name: str
    sha256: str
    current: bool
    installed: bool = Field(description="Whether it takes uploads.")
    synthetic: bool


class ResultsOut(Schema):
    benchmark: str
    release: ReleaseOut | None
    count: int = Field(description="Rows on all pages.")
    next: str | None = Field(description="The next page's address.")
    cohorts: list[CohortOut]


class BenchmarkOut(Schema):
    key: str
    name: str
    cohort_fields: list[str]
    releases: list[ReleaseOut]


class ResultOut(RowOut):
    benchmark: str
    release: ReleaseOut
    cohort: str
    summary: dict[str, Any]
    notes: list[dict[str, Any]]
    archive_sha256: str
    validations: list[dict[str, Any]]
    outcomes: dict[str, float] = Field(
        description="Each item's score, from 0 to 1. Empty for a published figure."
    )


@router.get("/benchmarks", response=list[BenchmarkOut], summary="The benchmarks and their releases")
@decorate_view(cached_by_revision)
def benchmarks(request: HttpRequest) -> list[dict[str, Any]]:
    releases = list(Release.objects.all())
    return [
        {
            "key": key,
            "name": benchmark.name,
            "cohort_fields": [field.key for field in benchmark.cohort_fields],
            "releases": [_release(release) for release in releases if release.benchmark == key],
        }
        for key, benchmark in BENCHMARKS.items()
    ]


@router.get(
    "/benchmarks/{benchmark}/results", response=ResultsOut, summary="A board, cohort by cohort"
)
@decorate_view(cached_by_revision)
def results(
    request: HttpRequest, benchmark: str, filters: FromQuery[PagedFilters]
) -> dict[str, Any]:
    selection = Selection(benchmark, Query.parse(request.GET))
    try:
        page = Paginator(selection.in_cohort_order(), filters.per_page).page(filters.page)
    except EmptyPage:
        raise Http404("That page is past the last one.") from None
    following = request.GET.copy()
    following["page"] = str(page.number + 1)
    cohorts = groupby(rows_for(selection.benchmark, list(page)), lambda row: row.result.cohort)
    return {
        "benchmark": benchmark,
        "release": selection.release and _release(selection.release),
        "count": page.paginator.count,
        "next": request.build_absolute_uri(f"?{following.urlencode()}")
        if page.has_next()
        else None,
        "cohorts": [
            {
                **{
                    name: getattr(cohort, name)
                    for name in ("id", "label", "harness", "model", "conditions")
                },
                "ranked": cohort.is_ranked,
                "rows": [_row(request, row) for row in rows],
            }
            for cohort, rows in cohorts
        ],
    }


@router.get(
    "/benchmarks/{benchmark}/results.csv",
    summary="The same rows as CSV, unpaged",
    url_name="results_csv",
)
@decorate_view(cached_by_revision)
def results_csv(request: HttpRequest, benchmark: str, filters: FromQuery[Filters]) -> HttpResponse:
    selection = Selection(benchmark, Query.parse(request.GET))
    found = list(selection.in_cohort_order())
    batches = (found[start : start + CSV_BATCH] for start in range(0, len(found), CSV_BATCH))
    return as_csv(
        selection.benchmark,
        [row for batch in batches for row in rows_for(selection.benchmark, batch)],
    )


@router.get(
    "/results/{id}",
    response=ResultOut,
    summary="One result, with each item's outcome",
    url_name="result",
)
@decorate_view(cached_by_revision)
def result(request: HttpRequest, id: str) -> dict[str, Any]:
    found = public_result(id)
    return {
        **_row(request, rows_for(found.release.spec, [found])[0]),
        **{
            name: getattr(found, name)
            for name in ("summary", "notes", "archive_sha256", "validations")
        },
        "benchmark": found.release.benchmark,
        "release": _release(found.release),
        "cohort": found.cohort.label,
        "outcomes": {item.id: item.score for item in items_of(found)},
    }


def _release(release: Release) -> dict[str, Any]:
    return {
        "name": release.name,
        "sha256": release.sha256,
        "current": release.is_current,
        "installed": bool(release.installed_at),
        "synthetic": release.is_synthetic,
    }


def _row(request: HttpRequest, row: Row) -> dict[str, Any]:
    result = row.result
    plain = (
        "id",
        "memory",
        "run_name",
        "score",
        "items",
        "interval",
        "trust",
        "metrics",
        "source",
        "created_at",
    )
    return {
        **{
            name: getattr(result, name) for name in (*plain, "harness_confirmed", "harness_version")
        },
        **{name: getattr(row, name) for name in ("rank", "rank_range", "lift", "earlier_runs")},
        "url": request.build_absolute_uri(result.get_absolute_url()),
        "unranked_because": why_unranked(result) or None,
        "cost_usd": result.cost,
        "median_latency_seconds": result.median_latency,
        "p95_latency_seconds": result.p95_latency,
    }
