"""Serve a result's page, and the page of each of its items."""

import shlex
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.cohorts.assigning import cohort_fields_of
from leaderboard.cohorts.ranking import row_for, rows_for
from leaderboard.models import Dispute, Result, Visibility
from leaderboard.pages.access import NoLongerPublic, public_result, result_with_public_evidence
from leaderboard.pages.caching import cached_by_revision
from leaderboard.pages.citation import cite_in_bibtex, cite_in_words
from leaderboard.pages.compare import comparable_with
from leaderboard.pages.scores import item_page, scores_context
from leaderboard.private_gold import disclosed_notes
from leaderboard.runs.lineages import lineage_of
from leaderboard.site import current_site


@cached_by_revision
def result(
    request: HttpRequest, key: str, why_judging_failed: Callable[[Result], str] | None = None
) -> HttpResponse:
    """The route is in `submissions.urls`, since only that app knows why a judging failed."""
    try:
        found = public_result(key)
    except NoLongerPublic as gone:
        notice = {"title": "No longer on the board", "message": str(gone)}
        return render(request, "error.html", notice, status=410)
    found.notes = disclosed_notes(found.notes, found.release)
    run = found.scored_run
    row = row_for(found)
    benchmark = found.release.spec
    url = request.build_absolute_uri(found.get_absolute_url())
    lineage = [other for other in lineage_of(run.lineage) if other.scored_run.was_public]
    visibilities = [other.scored_run.visibility for other in lineage]
    public = [other for other in reversed(lineage) if other.scored_run.is_public]
    conditions = found.cohort.conditions
    site = current_site()
    upheld = run.disputes.filter(state=Dispute.State.UPHELD)
    siblings = run.results.exclude(pk=found.pk).select_related("release", "cohort")
    context = {
        **scores_context(found),
        "score_meaning": benchmark.explain_score(_whose_judge(found)),
        "conditions": [(field, conditions.get(field.key)) for field in cohort_fields_of(found)],
        "phases": [(key, found.summary[key]) for key in benchmark.phases if key in found.summary],
        "judging_failure": why_judging_failed(found) if why_judging_failed else "",
        "command": _check_command(found),
        "lineage": rows_for(benchmark, public),
        "withdrawn_runs": visibilities.count(Visibility.WITHDRAWN),
        "public_names": list(run.public_names.reverse()),
        "choices": comparable_with(found),
        "url": url,
        "disputes": list(upheld) if run.is_disputed else [],
        "same_answers_as": run.same_answers_as and run.same_answers_as.main_result,
        "siblings": list(siblings.defer("summary").order_by("created_at")),
        "citation": cite_in_words(row, url, site.name),
        "bibtex": cite_in_bibtex(row, url, site.name),
    }
    return render(request, "leaderboard/result.html", context)


def _whose_judge(result: Result) -> str:
    if result.is_retired:
        return "a retired site judge"
    return "the site judge" if result.judge else "the submitter’s judge"


def _check_command(result: Result) -> str:
    benchmark = result.release.benchmark
    words = ["memboard", "check", "FILE", "--benchmark", benchmark, "--release", "PATH"]
    run = result.scored_run
    if run.key_in_archive:
        words.append(f"--run={run.key_in_archive}")
    words += [f"--map={role}={name}" for role, name in run.field_map.items()]
    if run.is_unfinished:
        words.append("--partial")
    return shlex.join(words)


@cached_by_revision
def item(request: HttpRequest, key: str, item_id: str) -> HttpResponse:
    found = result_with_public_evidence(key)
    return item_page(request, found, item_id, found.get_absolute_url())
