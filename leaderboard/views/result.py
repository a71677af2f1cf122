"""A result's pages, its badge, and two results compared."""

import shlex
from collections import defaultdict
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard import items
from leaderboard.caching import cached_by_revision
from leaderboard.charts import text_width
from leaderboard.citation import bibtex, sentence
from leaderboard.comparison import compare as compare_results
from leaderboard.models import Result, Visibility
from leaderboard.placement import lineage_of, why_unranked
from leaderboard.ranking import rows_for

MOST_CHOICES = 200


def public_result(key: str) -> Result:
    results = Result.objects.filter(visibility=Visibility.PUBLIC).select_related(
        "release", "cohort__release"
    )
    if not key.isalnum() or not (found := results.filter(pk=key).first()):
        raise Http404(
            "There is no public result at this address. Its author may have withdrawn it."
        )
    return found


def figures(result: Result) -> dict[str, Any]:
    """What the shared templates need to show a result's score and items."""
    spec, metrics = result.release.spec, defaultdict(list)
    for metric in (metric for metric in spec.metrics if metric.key in result.metrics):
        basis = (
            metric.basis if result.archive_sha256 else ""
        )  # nothing is recomputed for a published figure
        metrics[basis].append((metric, result.metrics[metric.key]))
    return {
        "result": result,
        "benchmark": spec,
        "release": result.release,
        "row": rows_for(spec, [result])[0],
        "why_unranked": why_unranked(result),
        "metrics": dict(metrics),
        **items.overview(result),
    }


def _choices(result: Result) -> list[Result]:
    """Results to compare with: those of its own cohort first."""
    others = Result.objects.filter(is_listed=True, cohort__release=result.release.board_id).exclude(
        pk=result.pk
    )
    others = others.select_related("cohort").only(
        "memory", "run_name", "score", "trust", "cohort__label"
    )
    own = others.filter(cohort=result.cohort_id).order_by("-score")[:MOST_CHOICES]
    rest = others.exclude(cohort=result.cohort_id).order_by(
        "cohort__standing", "cohort__label", "-score"
    )
    return [*own, *rest[:MOST_CHOICES]]


def _check_command(result: Result) -> str:
    words = [
        "memboard",
        "check",
        "FILE",
        "--benchmark",
        result.release.benchmark,
        "--release",
        "PATH",
    ]
    return shlex.join(words + [f"--run={result.run}"] * bool(result.run))


@cached_by_revision
def result(request: HttpRequest, key: str) -> HttpResponse:
    found = public_result(key)
    runs, url = lineage_of(found.lineage), request.build_absolute_uri(found.get_absolute_url())
    context = {
        "conditions": [
            (field, found.cohort.conditions.get(field.key))
            for field in found.release.spec.cohort_fields
        ],
        "phases": [
            (name, found.summary[name])
            for name in found.release.spec.phases
            if name in found.summary
        ],
        "command": _check_command(found),
        "runs": [run for run in reversed(runs) if run.visibility == Visibility.PUBLIC],
        "withdrawn_runs": sum(run.visibility == Visibility.WITHDRAWN for run in runs),
        "choices": _choices(found),
        "url": url,
        "citation": sentence(found, url),
        "bibtex": bibtex(found, url),
    }
    return render(request, "leaderboard/result.html", figures(found) | context)


@cached_by_revision
def item(request: HttpRequest, key: str, item_id: str) -> HttpResponse:
    found = public_result(key)
    if not found.evidence_public:
        raise Http404("This result's author has not made its evidence public.")
    return item_page(request, found, item_id, found.get_absolute_url())


def item_page(request: HttpRequest, result: Result, item_id: str, parent_url: str) -> HttpResponse:
    context = {
        "result": result,
        "benchmark": result.release.spec,
        "release": result.release,
        "parent": parent_url,
    }
    return render(request, "leaderboard/item.html", context | items.evidence_of(result, item_id))


@cached_by_revision
def badge(request: HttpRequest, key: str) -> HttpResponse:
    found = public_result(key)
    row = rows_for(found.release.spec, [found])[0]
    left = f"{found.release.spec.name}{' (synthetic)' * found.release.is_synthetic} · {found.cohort.label}"
    standing = f"#{row.rank} of {row.standings.size}" if row.rank else f"{found.trust}, unranked"
    right = (
        f"{found.memory} {found.score:.1f}% · {standing}{', provisional' * found.is_provisional}"
    )
    left_width, right_width = (round(text_width(text) * 0.9) for text in (left, right))
    context = {"left": left, "right": right, "right_width": right_width, "ranked": bool(row.rank)}
    context |= {"split": left_width + 14, "width": left_width + right_width + 28}
    return render(request, "leaderboard/badge.svg", context, "image/svg+xml; charset=utf-8")


@cached_by_revision
def compare(request: HttpRequest) -> HttpResponse:
    keys = [key for name in ("a", "b", "r") for key in request.GET.getlist(name) if key]
    chosen = [public_result(key) for key in list(dict.fromkeys(keys))[:2]]
    context: dict[str, Any] = {"chosen": chosen, "too_many": len(set(keys)) > 2}
    if chosen:
        context |= {
            "benchmark": chosen[0].release.spec,
            "choices": _choices(chosen[0]),
            "result": chosen[0],
        }
        context["release"] = max(
            (result.release for result in chosen), key=lambda release: release.is_synthetic
        )
    if len(chosen) == 2:
        first, second = chosen
        context["comparison"] = compare_results(first, second)
        shared = [
            metric
            for metric in first.release.spec.metrics
            if first.release.spec is second.release.spec
        ]
        context["metrics"] = [
            metric for metric in shared if metric.key in first.metrics | second.metrics
        ]
    return render(request, "leaderboard/compare.html", context)
