"""A result's page, and the page of each of its items."""

import shlex

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.models import Result, Visibility
from leaderboard.pages.access import public_result, result_with_public_evidence
from leaderboard.pages.caching import cached_by_revision
from leaderboard.pages.citation import bibtex, sentence
from leaderboard.pages.compare import comparable_with
from leaderboard.pages.scores import item_page, scores_context
from leaderboard.runs.lineages import lineage_of


@cached_by_revision
def result(request: HttpRequest, key: str) -> HttpResponse:
    found = public_result(key)
    benchmark = found.release.spec
    url = request.build_absolute_uri(found.get_absolute_url())
    lineage = lineage_of(found.scored_run.lineage)
    visibilities = [other.scored_run.visibility for other in lineage]
    conditions = found.cohort.conditions
    context = {
        **scores_context(found),
        "conditions": [(field, conditions.get(field.key)) for field in benchmark.cohort_fields],
        "phases": [(key, found.summary[key]) for key in benchmark.phases if key in found.summary],
        "command": _check_command(found),
        "lineage": [other for other in reversed(lineage) if other.scored_run.is_public],
        "withdrawn_runs": visibilities.count(Visibility.WITHDRAWN),
        "choices": comparable_with(found),
        "url": url,
        "citation": sentence(found, url),
        "bibtex": bibtex(found, url),
    }
    return render(request, "leaderboard/result.html", context)


def _check_command(result: Result) -> str:
    benchmark = result.release.benchmark
    words = ["memboard", "check", "FILE", "--benchmark", benchmark, "--release", "PATH"]
    if key := result.scored_run.key_in_archive:
        words.append(f"--run={key}")
    return shlex.join(words)


@cached_by_revision
def item(request: HttpRequest, key: str, item_id: str) -> HttpResponse:
    found = result_with_public_evidence(key)
    return item_page(request, found, item_id, found.get_absolute_url())
