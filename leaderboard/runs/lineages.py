"""Runs that replace each other share a lineage, of which the board lists one."""

from django.db.models import QuerySet

from leaderboard.board.lock import expire_pages, require_board_lock
from leaderboard.cohorts.ranking import SHOWN_IN_LINEAGE, why_unranked
from leaderboard.models import Result, Run, new_id


def lineage_of(lineage: str) -> list[Result]:
    """Oldest first. A published figure counts as older than any upload."""
    results = Result.objects.filter(scored_run__lineage=lineage)
    results = results.select_related("scored_run", "cohort").order_by("created_at", "pk")
    return sorted(results, key=lambda result: result.scored_run.is_uploaded)


def relist(lineage: str) -> None:
    """The newest public run is the one that is listed."""
    require_board_lock()
    results = lineage_of(lineage)
    # By each run's first result, since scoring an old run again does not make it new.
    public = dict.fromkeys(result.scored_run for result in results if result.scored_run.is_public)
    newest = next(reversed(public), None)
    for result in results:
        is_listed = result.scored_run == newest
        is_ranked = is_listed and not why_unranked(result)
        Result.objects.filter(pk=result.pk).update(is_listed=is_listed, is_ranked=is_ranked)


def link(results: QuerySet[Result]) -> None:
    """Makes one lineage of these results' runs, and of those that they replace already."""
    require_board_lock()
    first, *others = results.values_list("scored_run__lineage", flat=True)
    shown = Run.objects.filter(lineage__in=[first, *others], visibility__in=SHOWN_IN_LINEAGE)
    if shown.values("lineage").distinct().count() > 1:
        expire_pages()
    Run.objects.filter(lineage__in=others).update(lineage=first)
    relist(first)


def unlink(run_id: str) -> None:
    """Gives the run a lineage of its own again."""
    require_board_lock()
    run = Run.objects.get(pk=run_id)
    former = run.lineage
    run.lineage = new_id()
    run.save()
    relist(former)
    relist(run.lineage)
    expire_pages()
