"""Counting a team's tries, since the best of many runs flatters a system."""

from datetime import datetime

from django.db.models import F

from leaderboard.models import Result, Run


def other_full_runs(run: Run, before: datetime | None = None) -> int:
    """That its team has scored on its release: private, public or withdrawn, and each once."""
    full = Result.objects.on_board(run.release.board_id).filter(
        scored_run__team=run.team_id, items__gte=F("questions")
    )
    if before:
        full = full.filter(created_at__lt=before)
    others = full.exclude(scored_run=run.pk).values_list("scored_run__content_sha256", "scored_run")
    return len({content or key for content, key in others} - {run.content_sha256})
