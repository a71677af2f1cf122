"""Putting a result in its cohort, and whether it is listed and ranked. Call these inside `changing_board()`."""

from typing import Any

from django.db.models import QuerySet

from leaderboard.conditions import CEILING, CONFLICT, cohort_for, conflicts
from leaderboard.models import Cohort, Result, Trust, Visibility
from leaderboard.names import Names, spelling_key


def place(result: Result, names: Names | None = None) -> None:
    """Saves a new or changed result, with all that follows from it."""
    names = names or Names()
    result.cohort = _store(cohort_for(result, names))
    result.notes = _notes(result, names)
    result.memory_key = spelling_key(result.memory)
    result.save()
    relist(result.lineage)
    result.refresh_from_db(fields=("is_listed", "is_ranked"))


def regroup() -> None:
    """Places every result again, after a change to the known names or to which releases are equivalent."""
    names, cohorts, changed = Names(), dict[str, Cohort](), []
    results = Result.objects.select_related("release__same_as").defer("summary", "method")
    for result in results.order_by("-is_listed", "created_at").iterator():
        before, cohort = (
            (result.cohort_id, result.is_ranked, result.notes),
            cohort_for(result, names),
        )
        if cohort.pk not in cohorts:
            cohorts[cohort.pk] = cohort
            cohort.save()
        result.cohort = cohorts[cohort.pk]
        result.is_ranked = result.is_listed and not why_unranked(result)
        result.notes = _notes(result, names)
        if before != (result.cohort_id, result.is_ranked, result.notes):
            changed.append(result)
    Result.objects.bulk_update(changed, ("cohort", "is_ranked", "notes"), batch_size=200)
    Cohort.objects.filter(results=None).delete()


def lineage_of(lineage: str) -> list[Result]:
    """Oldest first. A figure without evidence counts as older than any run."""
    runs = (
        Result.objects.filter(lineage=lineage).select_related("cohort").order_by("created_at", "pk")
    )
    return sorted(runs, key=lambda run: bool(run.archive_sha256))


def relist(lineage: str) -> None:
    """Of the runs that replace each other, the newest public one holds the row."""
    runs = lineage_of(lineage)
    holder = next((run for run in reversed(runs) if run.visibility == Visibility.PUBLIC), None)
    for run in runs:
        listed = run is holder
        Result.objects.filter(pk=run.pk).update(
            is_listed=listed, is_ranked=listed and not why_unranked(run)
        )


def link(results: QuerySet[Result]) -> None:
    """Makes these runs, and those that they already replace, one lineage."""
    first, *others = results.values_list("lineage", flat=True)
    Result.objects.filter(lineage__in=others).update(lineage=first)
    relist(first)


def why_unranked(result: Result) -> str:
    """Why a listed result has no rank; nothing if it has one."""
    if result.is_flagged:
        return "A later validation rejected its archive."
    if result.is_ceiling:
        return CEILING
    if result.trust == Trust.REPORTED:
        return "Its author reported it, and no evidence is here."
    return result.cohort.why_apart


def _notes(result: Result, names: Names) -> list[dict[str, Any]]:
    return [note for note in result.notes if note["code"] != CONFLICT] + conflicts(result, names)


def _store(cohort: Cohort) -> Cohort:
    """While a cohort has public rows its spelling stands, so that a later submitter cannot reword its label."""
    if stored := Cohort.objects.with_rows().filter(pk=cohort.pk).first():
        return stored
    cohort.save()
    return cohort
