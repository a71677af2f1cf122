"""These routes make up the read API."""

from itertools import groupby

from django.core.paginator import EmptyPage, Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from ninja import Query, Router
from ninja.decorators import decorate_view

from accounts.pages.access import keep_private
from leaderboard.api.export import as_csv
from leaderboard.api.outcomes_export import outcomes_csv
from leaderboard.api.schemas import (
    BenchmarkOut,
    CheckedFilters,
    OutcomeFilters,
    PagedFilters,
    ResultOut,
    ResultsOut,
)
from leaderboard.board.sections import rows_in_batches
from leaderboard.board.selection import Selection
from leaderboard.cohorts.ranking import Row, row_for, rows_for
from leaderboard.models import Cohort, Release
from leaderboard.pages.access import public_result
from leaderboard.pages.caching import cached_by_revision, streamed_by_revision
from leaderboard.private_gold import (
    WHY_HIDDEN,
    disclosed_notes,
    disclosed_spot_check,
    disclosed_summary,
    hides_outcomes_of,
)
from leaderboard.runs.outcomes import items_of
from leaderboard.site import offered_benchmarks
from leaderboard.tables.records import submitted_score

router = Router(tags=["Results"])

Body = dict[str, object]  # Each route's schema checks the body that the route returns.


@router.get("/benchmarks", response=list[BenchmarkOut], summary="The benchmarks and their releases")
@decorate_view(cached_by_revision)
def benchmarks(request: HttpRequest) -> list[Body]:
    releases = list(Release.objects.all())
    return [
        {
            "key": key,
            "name": benchmark.name,
            "declaration": benchmark.declaration,
            "cohort_fields": [field.key for field in benchmark.cohort_fields],
            "releases": [_release(release) for release in releases if release.benchmark == key],
        }
        for key, benchmark in offered_benchmarks().items()
    ]


@router.get(
    "/benchmarks/{benchmark}/results", response=ResultsOut, summary="A board, cohort by cohort"
)
@decorate_view(cached_by_revision)
def results(request: HttpRequest, benchmark: str, filters: Query[PagedFilters]) -> Body:
    selection = Selection(benchmark, filters)
    try:
        page = Paginator(selection.in_cohort_order(), filters.per_page).page(filters.page)
    except EmptyPage:
        raise Http404("That page is past the last one.") from None
    rows = rows_for(selection.benchmark, list(page))
    by_cohort = groupby(rows, lambda row: row.result.cohort)
    return {
        "benchmark": benchmark,
        "release": _release(selection.release) if selection.release else None,
        "count": page.paginator.count,
        "next": _next_address(request, page),
        "cohorts": [_cohort(request, cohort, list(own)) for cohort, own in by_cohort],
        "judges": selection.views,
        "waiting_runs": selection.waiting_runs,
    }


@router.get(
    "/benchmarks/{benchmark}/results.csv",
    summary="The same rows as CSV, unpaged",
    url_name="results_csv",
)
@decorate_view(cached_by_revision)
def results_csv(
    request: HttpRequest, benchmark: str, filters: Query[CheckedFilters]
) -> HttpResponse:
    selection = Selection(benchmark, filters)
    rows = rows_in_batches(selection.benchmark, selection.in_cohort_order())
    return as_csv(selection.benchmark, rows)


@router.get(
    "/benchmarks/{benchmark}/outcomes.csv",
    summary="Each question's score, from 0 to 1, in a column for each result that has outcomes",
    url_name="outcomes_csv",
)
@decorate_view(streamed_by_revision)
def outcomes(
    request: HttpRequest, benchmark: str, filters: Query[OutcomeFilters]
) -> StreamingHttpResponse:
    selection = Selection(benchmark, filters)
    with_names = getattr(filters, "headings", "") == "names"  # A released caller's filters lack it.
    if not selection.hides_outcomes:
        return outcomes_csv(selection, with_names)
    if not request.user.has_perm("leaderboard.view_result"):
        raise Http404(WHY_HIDDEN)
    return keep_private(outcomes_csv(selection, with_names))


@router.get(
    "/results/{id}",
    response=ResultOut,
    summary="One result, with each item's outcome",
    url_name="result",
)
@decorate_view(cached_by_revision)
def result(request: HttpRequest, id: str) -> Body:
    found = public_result(id)
    row = row_for(found)
    check = disclosed_spot_check(found)
    items = [] if hides_outcomes_of(found) else items_of(found)
    return {
        **_row(request, row),
        "benchmark": found.release.benchmark,
        "release": _release(found.release),
        "cohort": found.cohort.label,
        "summary": disclosed_summary(found.summary, found.release),
        "notes": disclosed_notes(found.notes, found.release),
        "spot_check": check and {**check, "is_retired": found.has_retired_spot_check},
        "archive_sha256": row.run.archive_sha256,
        "validations": found.validations,
        "outcomes": {item.id: item.score for item in items},
    }


def _next_address(request: HttpRequest, page: Page) -> str | None:
    if not page.has_next():
        return None
    query = request.GET.copy()
    query["page"] = str(page.next_page_number())
    return request.build_absolute_uri(f"?{query.urlencode()}")


def _release(release: Release) -> Body:
    return {
        "name": release.name,
        "sha256": release.sha256,
        "current": release.is_current,
        "installed": bool(release.installed_at),
        "synthetic": release.is_synthetic,
        "closed_on": release.closed_on,
    }


def _cohort(request: HttpRequest, cohort: Cohort, rows: list[Row]) -> Body:
    return {
        "id": cohort.pk,
        "label": cohort.label,
        "harness": cohort.harness,
        "model": cohort.model,
        "conditions": cohort.conditions,
        "ranked": cohort.is_ranked,
        "study_by": cohort.study_by or None,
        "rows": [_row(request, row) for row in rows],
    }


def _row(request: HttpRequest, row: Row) -> Body:
    result = row.result
    return {
        "id": result.pk,
        "url": request.build_absolute_uri(result.get_absolute_url()),
        "memory": row.run.memory,
        "run_name": row.run.run_name,
        "run": row.run.key_in_archive,
        "score": result.score,
        "submitted_score": submitted_score(row),
        "score_without_known_errors": result.score_without_errors,
        "screen": result.screen or None,
        "items": result.items,
        "interval": result.interval,
        "rank": row.rank,
        "rank_range": row.rank_range,
        "unranked_because": row.standing.why_unranked or None,
        "caveats": row.standing.caveats,
        "lift": row.lift,
        "trust": result.trust,
        "harness_confirmed": row.run.harness_confirmed,
        "harness_version": row.run.shown_harness_version,
        "metrics": result.metrics,
        "cost_usd": result.cost,
        "median_latency_seconds": result.median_latency,
        "p95_latency_seconds": result.p95_latency,
        "median_input_tokens": result.median_input_tokens,
        "median_answer_words": result.median_answer_words,
        "earlier_runs": row.earlier_runs,
        "earlier_tries": row.result.earlier_tries,
        "by": row.run.provenance or None,
        "disputed": row.run.is_disputed,
        "source": row.run.source,
        "evidence_source": row.run.evidence_source,
        "link": row.run.link,
        "created_at": result.created_at,
    }
