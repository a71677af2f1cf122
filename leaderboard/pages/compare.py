"""The page that compares two results."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.cohorts.ranking import Row, rows_for
from leaderboard.models import Result
from leaderboard.pages.access import public_result
from leaderboard.pages.caching import cached_by_revision
from leaderboard.runs import comparison
from validation.benchmark import Metric

MOST_CHOICES = 200


@cached_by_revision
def compare(request: HttpRequest) -> HttpResponse:
    return comparison_page(request, public_result, comparable_with)


def comparison_page(
    request: HttpRequest, find: Callable[[str], Result], choices_for: Callable[[Result], list[Row]]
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
        context["comparison"] = comparison.compare(*chosen)
        context["metrics"] = _metrics_of_either(*chosen)
    return render(request, "leaderboard/compare.html", context)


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
