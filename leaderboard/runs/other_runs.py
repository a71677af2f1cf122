"""Count a team's other runs, since the best of many runs flatters a system."""

from datetime import datetime

from django.db.models import F

from leaderboard.models import Result, Run


def other_full_runs(run: Run, before: datetime | None = None) -> int:
    """Count the team's other distinct full runs on this board, even private or withdrawn ones."""
    full = Result.objects.on_board(run.release.board_id).filter(
        scored_run__team=run.team_id, items__gte=F("questions")
    )
    if before:
        full = full.filter(created_at__lt=before)
    others = full.exclude(scored_run=run.pk).values_list("scored_run__content_sha256", "scored_run")
    return len({content or key for content, key in others} - {run.content_sha256})
