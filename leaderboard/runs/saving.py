"""Saving a run with all that follows from it: its results' cohorts, and which are listed."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import model_to_dict

from leaderboard.board.lock import board_locked, expire_pages, require_board_lock
from leaderboard.cohorts.assigning import CONFLICT, Conditions
from leaderboard.cohorts.names import Names
from leaderboard.cohorts.ranking import why_unranked
from leaderboard.models import Cohort, Result, Run, Visibility
from leaderboard.runs.lineages import relist


@contextmanager
def editing_run(run_id: str) -> Iterator[Run]:
    """Gives the run as it is now, under the board's lock, and saves it afterwards."""
    with board_locked():
        run = Run.objects.get(pk=run_id)
        yield run
        save_run(run)


def save_run(run: Run, names: Names | None = None) -> None:
    """Saves a new or changed run and its results. Pages expire if the public can see the change."""
    require_board_lock()
    before = _as_the_public_sees(run)
    run.save()
    for result in run.all_results:
        _assign_cohort(result, names or Names())
        result.cohort = _stored(result.cohort)
        result.save()
    relist(run.lineage)
    for result in run.all_results:
        result.refresh_from_db(fields=("is_listed", "is_ranked"))
    if _as_the_public_sees(run) != before:
        expire_pages()


def regroup() -> None:
    """Assigns every cohort again, after a change to the known names or to equivalent releases."""
    require_board_lock()
    names = Names()
    cohorts: dict[str, Cohort] = {}
    changed = []
    results = Result.objects.select_related("scored_run", "release__same_as")
    results = results.defer("summary", "scored_run__method")
    # The oldest listed result spells its cohort's label.
    for result in results.order_by("-is_listed", "created_at").iterator():
        before = (result.cohort_id, result.is_ranked, result.notes)
        _assign_cohort(result, names)
        if result.cohort_id not in cohorts:
            cohorts[result.cohort_id] = result.cohort
            result.cohort.save()
        result.cohort = cohorts[result.cohort_id]
        result.is_ranked = result.is_listed and not why_unranked(result)
        if before != (result.cohort_id, result.is_ranked, result.notes):
            changed.append(result)
    Result.objects.bulk_update(changed, ("cohort", "is_ranked", "notes"), batch_size=200)
    Cohort.objects.filter(results=None).delete()
    expire_pages()


def _assign_cohort(result: Result, names: Names) -> None:
    """The notes on where the form and the file disagree come and go with it."""
    conditions = Conditions(result, names)
    result.cohort = conditions.cohort()
    validators_notes = [note for note in result.notes if note["code"] != CONFLICT]
    result.notes = validators_notes + conditions.conflicts()


def _stored(cohort: Cohort) -> Cohort:
    """While a cohort has rows its spelling stands, so that no later submitter rewords its label."""
    if stored := Cohort.objects.with_rows().filter(pk=cohort.pk).first():
        return stored
    cohort.save()
    return cohort


def _as_the_public_sees(run: Run) -> list[object]:
    """What is stored of the run, as far as any public page may show it."""
    seen: list[object] = []
    for result in Result.objects.filter(scored_run=run.pk).select_related("scored_run"):
        if result.scored_run.is_public:
            seen += [model_to_dict(result), model_to_dict(result.scored_run)]
        elif result.scored_run.visibility == Visibility.WITHDRAWN:
            seen.append(result.pk)  # its lineage counts it
    return seen
