"""Count a team's other runs, since the best of many runs flatters a system."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from django.db.models import F, Min, QuerySet

from leaderboard.board_lock import expire_pages
from leaderboard.cohorts.studies import runs_of_study
from leaderboard.models import Cohort, Result, Run


def other_full_runs(run: Run, before: datetime | None = None, rivals: Collection[str] = ()) -> int:
    """Count the team's other distinct full runs on this board, even private or withdrawn ones.

    `rivals` holds the keys of memory systems whose runs are left out.
    """
    full = Result.objects.on_board(run.release.board_id).filter(
        scored_run__team=run.team_id, items__gte=F("questions")
    )
    full = full.exclude(scored_run__memory_key__in=rivals)
    if before:
        full = full.filter(created_at__lt=before)
    others = full.exclude(scored_run=run.pk).values_list("scored_run__content_sha256", "scored_run")
    return len({content or key for content, key in others} - {run.content_sha256})


def tries_once_public(result: Result) -> int:
    """Count the tries that a private result's page would give, if it were published now."""
    run = result.scored_run
    listed = Result.objects.filter(cohort=result.cohort_id, is_listed=True).for_display()
    rows = [result, *listed.exclude(cohort__author="")]
    rivals = {row.scored_run.memory_key for row in rows} - {run.memory_key}
    return other_full_runs(run, rivals=rivals if runs_of_study(rows) else ())


def count_tries_in_studies(cohorts: QuerySet[Cohort]) -> None:
    """Store each study row's count of tries, which leaves out the study's other systems.

    A system that has no row in the study still counts, so a new name does not hide a try.
    """
    studies = Cohort.objects.filter(pk__in=cohorts).exclude(study_by="")
    rows = Result.objects.filter(cohort__in=studies, is_listed=True)
    systems = defaultdict(set)
    for cohort_id, memory_key in rows.values_list("cohort", "scored_run__memory_key"):
        systems[cohort_id].add(memory_key)
    with_tries = rows.filter(scored_run__earlier_tries__gt=0).exclude(scored_run__team=None)
    with_tries = with_tries.for_display().select_related("scored_run__release")
    for result in with_tries.annotate(published_at=Min("scored_run__results__created_at")):
        run = result.scored_run
        rivals = systems[result.cohort_id] - {run.memory_key}
        published_at = vars(result)["published_at"]
        tries = min(other_full_runs(run, published_at, rivals), run.earlier_tries or 0)
        if tries != result.tries_in_study:
            Result.objects.filter(pk=result.pk).update(tries_in_study=tries)
            expire_pages()
