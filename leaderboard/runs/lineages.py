"""Runs that replace each other share a lineage, of which a board lists the last public one."""

from collections import defaultdict

from django.db.models import QuerySet

from leaderboard.board_lock import expire_pages, require_board_lock
from leaderboard.models import Result, Run, new_id
from leaderboard.models.run import SHOWN_IN_LINEAGE
from leaderboard.runs.listing import relist_runs


def lineage_of(lineage: str) -> list[Result]:
    """Return the result that stands for each run. Each run replaces those before it."""
    return _one_for_each_run(_all_results(lineage))


def _one_for_each_run(results: list[Result]) -> list[Result]:
    by_run = defaultdict(list)
    for result in results:
        by_run[result.scored_run_id].append(result)
    return [min(own, key=lambda each: each.precedence) for own in by_run.values()]


def _all_results(lineage: str) -> list[Result]:
    results = Result.objects.filter(scored_run__lineage=lineage).for_display()
    return list(results.order_by("scored_run__generation", "created_at"))


def public_before(run: Run) -> Result | None:
    """Return the result of the earlier public run that this run replaces on the board."""
    lineage = lineage_of(run.lineage)
    return _last_public([each for each in lineage if each.scored_run.generation < run.generation])


def public_after(run: Run) -> Result | None:
    """Return the result that has replaced this run on the board of its own release."""
    board_id = run.release.board_id
    rivals = [each for each in _all_results(run.lineage) if each.release.board_id == board_id]
    later = [each for each in rivals if each.scored_run.generation > run.generation]
    return _last_public(_one_for_each_run(later))


def _last_public(results: list[Result]) -> Result | None:
    return next((result for result in reversed(results) if result.scored_run.is_public), None)


def relist(lineage: str) -> None:
    relist_runs(Run.objects.filter(lineage=lineage))


def replace(earlier: Run, later: Run) -> None:
    """Make `later` replace `earlier`, as their author asks, whichever was uploaded first."""
    if earlier.lineage == later.lineage:
        others = [run for run in _runs_of(later.lineage) if run != later]
        _arrange([*others, later])
    else:
        _arrange(_runs_of(earlier.lineage) + _runs_of(later.lineage))
    later.refresh_from_db(fields=("lineage", "generation"))


def link(results: QuerySet[Result]) -> None:
    """Link runs by date, for a maintainer. A published row counts as older than any upload."""
    lineages = list(results.values_list("scored_run__lineage", flat=True))
    members = Result.objects.filter(scored_run__lineage__in=lineages).for_display()
    by_date = [result.scored_run for result in members.order_by("created_at", "pk")]
    runs = sorted(dict.fromkeys(by_date), key=lambda run: run.is_uploaded)
    _arrange(runs)
    Run.objects.filter(lineage=runs[0].lineage).update(linked_by_maintainer=True)


def unlink(run_id: str) -> None:
    """Give the run a lineage of its own again."""
    require_board_lock()
    former = Run.objects.get(pk=run_id).lineage
    if _count_shown(former) > 1:
        expire_pages()
    own = new_id()
    Run.objects.filter(pk=run_id).update(lineage=own, generation=0, linked_by_maintainer=False)
    left = Run.objects.filter(lineage=former)
    if left.count() == 1:
        left.update(linked_by_maintainer=False)
    relist(former)
    relist(own)


def is_linked(run: Run) -> bool:
    return Run.objects.filter(lineage=run.lineage).exclude(pk=run.pk).exists()


def _runs_of(lineage: str) -> list[Run]:
    return list(Run.objects.filter(lineage=lineage).order_by("generation"))


def _arrange(runs: list[Run]) -> None:
    """Make the runs one lineage, in the order given."""
    require_board_lock()
    lineage = runs[0].lineage
    for generation, run in enumerate(runs):
        Run.objects.filter(pk=run.pk).update(lineage=lineage, generation=generation)
    relist(lineage)
    if _count_shown(lineage) > 1:
        expire_pages()


def _count_shown(lineage: str) -> int:
    return Run.objects.filter(SHOWN_IN_LINEAGE, lineage=lineage).count()
