"""Prepare a result's scores and items, which its public page and its receipt both show."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.cohorts.ranking import Row, row_for
from leaderboard.cohorts.standing import why_it_cannot_rank
from leaderboard.models import Item, Result, Trust
from leaderboard.pages.search_engines import not_indexed
from leaderboard.private_gold import WHY_HIDDEN, hides_outcomes_of
from leaderboard.runs.comparison import Split, compare
from leaderboard.runs.outcomes import evidence_for, items_of
from validation.benchmark import Metric


class _TwoScores(NamedTuple):
    submitted: Result
    rejudged: Result


def scores_context(result: Result) -> dict[str, object]:
    """Return the context that the templates headline.html and grid.html need."""
    row = row_for(result)
    two_scores = _two_scores(row)
    split = _disagreements(*two_scores) if two_scores else None
    return {
        "result": result,
        "run": result.scored_run,
        "benchmark": result.release.spec,
        "release": result.release,
        "row": row,
        "why_it_cannot_rank": why_it_cannot_rank(result),
        "two_scores": two_scores,
        "disagreements": split,
        "disagreement_lists": split
        and [
            ("Only the submitter’s judge credits", split.only_first),
            ("Only the site judge credits", split.only_second),
        ],
        "metrics": _metrics_by_basis(result),
        "defined_metrics": _one_for_each_meaning(result),
        **grid_context(result),
    }


def _two_scores(row: Row) -> _TwoScores | None:
    if row.counterpart is None:
        return None
    pair = [row.result, Result.objects.for_display().get(pk=row.counterpart.id)]
    return _TwoScores(*sorted(pair, key=lambda result: bool(result.judge)))


def _disagreements(submitted: Result, rejudged: Result) -> Split:
    """Return the items on which the submitter's judge (first) and the site judge disagree."""
    splits = compare(submitted, rejudged).splits.values()
    return Split(
        [item for split in splits for item in split.only_first],
        [item for split in splits for item in split.only_second],
        sum(split.alike for split in splits),
    )


def _metrics_by_basis(result: Result) -> dict[str, list[tuple[Metric, float]]]:
    metrics = defaultdict(list)
    for metric in result.release.spec.metrics:
        if metric.key in result.metrics:
            # Nothing is recomputed for a published figure.
            basis = "" if result.trust in (Trust.OFFICIAL, Trust.REPORTED) else metric.basis
            metrics[basis].append((metric, result.metrics[metric.key]))
    return dict(metrics)


def _one_for_each_meaning(result: Result) -> list[Metric]:
    """Return the metrics to explain, without repeating one that is also given for each group."""
    defined: dict[str, Metric] = {}
    for metric in result.release.spec.metrics:
        if metric.meaning and metric.key in result.metrics:
            defined.setdefault(metric.meaning, metric)
    return list(defined.values())


def grid_context(result: Result) -> dict[str, object]:
    """Return the items by group, and the failed items by kind of failure, commonest first."""
    items = items_of(result)
    has_partial = any(item.outcome == "partial" for item in items)
    groups = grouped(items, lambda item: item.group)
    if hides_outcomes_of(result):
        tallies = [(group, _tally(members, has_partial)) for group, members in groups.items()]
        return {"group_scores": tallies, "why_outcomes_are_hidden": WHY_HIDDEN}
    failures = grouped((item for item in items if item.failure), lambda item: item.failure)
    return {
        "grid": [
            (group, members, _tally(members, has_partial)) for group, members in groups.items()
        ],
        "has_partial": has_partial,
        "remarks": sorted({item.failure for item in items if item.has_remark}),
        "failures": sorted(failures.items(), key=lambda failure: -len(failure[1])),
    }


def _tally(items: list[Item], has_partial: bool) -> str:
    total = sum(item.score for item in items)
    if has_partial:
        return f"{100 * total / len(items):.1f}% over {len(items)}"
    return f"{total:.0f} of {len(items)}"


def grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def evidence_context(result: Result, item_id: str) -> dict[str, object]:
    if hides_outcomes_of(result):
        raise Http404(WHY_HIDDEN)
    evidence = evidence_for(result, item_id)
    if evidence is None:
        raise Http404("This result has no such item.")
    lines = [vars(line) for line in evidence.lines]
    return {"item": evidence.item, "lines": lines, "following": evidence.following}


def item_page(request: HttpRequest, result: Result, item_id: str, parent_url: str) -> HttpResponse:
    """Render an item's evidence. The caller must have checked that this visitor may see it."""
    context = {
        "result": result,
        "benchmark": result.release.spec,
        "release": result.release,
        "parent": parent_url,
        **evidence_context(result, item_id),
    }
    return not_indexed(render(request, "leaderboard/item.html", context))
