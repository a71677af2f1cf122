"""The page that compares two results."""

from collections.abc import Callable
from dataclasses import replace

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.cohorts.ranking import Row, rows_for
from leaderboard.models import Result
from leaderboard.pages.access import public_result
from leaderboard.pages.caching import cached_by_revision
from leaderboard.pages.search_engines import not_indexed
from leaderboard.private_gold import WHY_HIDDEN
from leaderboard.runs import comparison
from validation.benchmark import Metric
from validation.comparison.page import changes_section, failures_section, groups_section
from validation.comparison.pairing import Pairing

MOST_CHOICES = 200
_CHANGES_PER_PAGE = 50


@cached_by_revision
def compare(request: HttpRequest) -> HttpResponse:
    return comparison_page(request, public_result, comparable_with)


def comparison_page(
    request: HttpRequest,
    find: Callable[[str], Result],
    choices_for: Callable[[Result], list[Row]],
    is_own: Callable[[Result], bool] = lambda result: False,
) -> HttpResponse:
    """Render the comparison. A result's page sends `a` and `b`, and a board sends `r`."""
    asked = [key for name in ("a", "b", "r") for key in request.GET.getlist(name) if key]
    keys = list(dict.fromkeys(asked))
    chosen = [find(key) for key in keys[:2]]
    context: dict[str, object] = {"chosen": chosen, "too_many": len(keys) > 2}
    if chosen:
        synthetic = [result for result in chosen if result.release.is_synthetic]
        context["release"] = (synthetic or chosen)[0].release  # so that the page says so
        context["benchmark"] = chosen[0].release.spec
        context["result"] = chosen[0]
        context["choices"] = choices_for(chosen[0])
        context["compare_url"] = request.path
    if len(chosen) == 2:
        compared = comparison.compare(*chosen)
        context["comparison"] = compared
        context["metrics"] = _metrics_of_either(*chosen)
        if pairing := compared.with_evidence(is_own):
            context |= _sections(compared, pairing, request.GET.get("page"))
    return not_indexed(render(request, "leaderboard/compare.html", context))


def _sections(
    compared: comparison.Comparison, pairing: Pairing, page_number: str | None
) -> dict[str, object]:
    """Return the parts of the page that `memboard compare --html` writes too."""
    names = [row.name for row in compared.rows]
    run = replace(pairing.run, name=names[0])
    pairing = replace(pairing, run=run, baseline=replace(pairing.baseline, name=names[1]))
    sections: dict[str, object] = {"groups": groups_section(pairing)}
    if compared.hides_outcomes:
        return sections | {"why_hidden": WHY_HIDDEN}
    release = compared.first.release

    def address_of(key: str) -> str:
        page = reverse("question", args=[release.benchmark, key])
        return f"{page}?{urlencode({'release': release.name})}"

    changed = Paginator([*pairing.regressed, *pairing.improved], _CHANGES_PER_PAGE)
    page = changed.get_page(page_number)
    return sections | {
        "about_identical": pairing.about_identical,
        "failures": failures_section(pairing),
        "changes": changes_section(pairing, list(page), address_of),
        "page": page,
    }


def comparable_with(result: Result) -> list[Row]:
    """Return the other rows of the result's board, with those of its own cohort first."""
    others = Result.objects.filter(is_listed=True, cohort__release=result.release.board_id)
    others = others.exclude(pk=result.pk).for_display()
    own = others.filter(cohort=result.cohort_id).order_by("-score")
    rest = others.current().exclude(cohort=result.cohort_id)
    rest = rest.order_by("cohort__is_subset", "cohort__kind", "cohort__label", "-score")
    return rows_for(result.release.spec, [*own[:MOST_CHOICES], *rest[:MOST_CHOICES]])


def _metrics_of_either(first: Result, second: Result) -> list[Metric]:
    if first.release.benchmark != second.release.benchmark:
        return []
    measured = first.metrics | second.metrics
    return [metric for metric in first.release.spec.metrics if metric.key in measured]
