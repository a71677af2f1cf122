"""Storing which results a board lists and ranks, as `derive_listing` has it."""

from django.db.models import QuerySet

from leaderboard.board.lock import require_board_lock
from leaderboard.cohorts.standing import derive_listing
from leaderboard.models import Result, Run


def relist_runs(runs: QuerySet[Run]) -> None:
    require_board_lock()
    latest = _latest_public_runs(runs)
    changed = []
    for result in Result.objects.filter(scored_run__in=runs).for_display():
        run = result.scored_run
        before = (result.is_listed, result.is_ranked)
        is_replaced = latest.get((run.lineage, result.cohort.release_id)) != run.pk
        result.is_listed, result.is_ranked, _ = derive_listing(result, is_replaced)
        if (result.is_listed, result.is_ranked) != before:
            changed.append(result)
    Result.objects.bulk_update(changed, ("is_listed", "is_ranked"), batch_size=200)


def _latest_public_runs(runs: QuerySet[Run]) -> dict[tuple[str, int], str]:
    """Find each lineage's run on each board. A rescored run is on two boards."""
    public = Result.objects.public().filter(scored_run__lineage__in=runs.values("lineage"))
    in_order = public.order_by("scored_run__generation", "created_at")
    found = in_order.values_list("scored_run__lineage", "cohort__release", "scored_run")
    return {(lineage, board_id): run_id for lineage, board_id, run_id in found}
