"""Which cohort a result is in, and whether it is listed and ranked. Call these inside `changing_board()`."""

import hashlib
import json

from django.db.models import QuerySet

from leaderboard.models import Cohort, Release, Result, Term, Trust, Visibility, Vocabulary
from leaderboard.names import Names, spelling_key
from validation.benchmark import CohortField

DERIVED = ("cohort", "memory_key", "is_listed", "is_ranked")


def place(result: Result, names: Names | None = None) -> None:
    """Saves a new or changed result, with all that follows from it."""
    result.cohort = _store(cohort_for(result, names or Names()))
    result.memory_key = spelling_key(result.memory)
    result.save()
    relist(result.lineage)
    result.refresh_from_db(fields=("is_listed", "is_ranked"))


def regroup() -> None:
    """Places every result again, after a change to the known names or to which releases are equivalent."""
    names, cohorts, changed = Names(), dict[str, Cohort](), []
    results = Result.objects.select_related("release__same_as").defer("summary", "notes", "method")
    for result in results.order_by("-is_listed", "created_at").iterator():
        before, cohort = (result.cohort_id, result.is_ranked), cohort_for(result, names)
        if cohort.pk not in cohorts:
            cohorts[cohort.pk] = cohort
            cohort.save()
        result.cohort = cohorts[cohort.pk]
        result.is_ranked = result.is_listed and not why_unranked(result)
        if before != (result.cohort_id, result.is_ranked):
            changed.append(result)
    Result.objects.bulk_update(changed, DERIVED, batch_size=200)
    Cohort.objects.filter(results=None).delete()


def lineage_of(lineage: str) -> list[Result]:
    """Oldest first. A figure without evidence counts as older than any run."""
    runs = Result.objects.filter(lineage=lineage).select_related("cohort").order_by("created_at", "pk")
    return sorted(runs, key=lambda run: bool(run.archive_sha256))


def relist(lineage: str) -> None:
    """Of the runs that replace each other, the newest public one holds the row."""
    runs = lineage_of(lineage)
    holder = next((run for run in reversed(runs) if run.visibility == Visibility.PUBLIC), None)
    for run in runs:
        listed = run is holder
        Result.objects.filter(pk=run.pk).update(is_listed=listed, is_ranked=listed and not why_unranked(run))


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
        return "It was handed the right evidence, so it is a ceiling and not a memory system."
    if result.trust == Trust.REPORTED:
        return "Its author reported it, and no evidence is here."
    return result.cohort.why_apart


def cohort_for(result: Result, names: Names) -> Cohort:
    """Unsaved. The evidence beats the form, and a maintainer's word beats both."""
    release = result.release.same_as or result.release
    spec = release.spec
    terms = {field.key: _terms(result, field, names) for field in spec.cohort_fields}
    keys = {key: sorted(spelling_key(term.name) for term in values) for key, values in terms.items()}
    shown = {key: " and ".join(map(str, values)) for key, values in terms.items()}
    reasons = filter(None, (_why_apart(field, terms[field.key]) for field in spec.cohort_fields))
    why_apart = next(reasons, "")
    standing = Cohort.Standing.APART if why_apart else Cohort.Standing.RANKED
    if spec.reference and not why_apart and all(keys[k] == [spelling_key(v)] for k, v in spec.reference.items()):
        standing = Cohort.Standing.REFERENCE
    return Cohort(
        id=_cohort_id(release, keys),
        release=release,
        conditions=shown,
        label="".join(field.phrase.format(shown[field.key]) for field in spec.cohort_fields if shown[field.key]),
        harness=" and ".join(term.name for term in terms["harness"]),
        model=" and ".join(term.name for term in terms.get("model", ())),
        model_label=shown.get("model", ""),
        standing=standing,
        why_apart=why_apart,
    )


def _terms(result: Result, field: CohortField, names: Names) -> list[Term]:
    values = result.observed.get(field.key) or [result.declared.get(field.key, "")]
    if field.vocabulary == Vocabulary.HARNESS and result.placed_harness:
        values = [result.placed_harness]
    terms = [names.canonical(field.vocabulary, value or field.absent) for value in values if value or field.absent]
    return list({spelling_key(term.name): term for term in terms}.values())


def _why_apart(field: CohortField, terms: list[Term]) -> str:
    if not terms:
        return f"Its {field.label.lower()} is not stated, so it matches no other run."
    if len(terms) > 1:
        return f"It mixes more than one {field.label.lower()}."
    if field.vocabulary == Vocabulary.HARNESS and terms[0].pk is None:
        return "It ran on a harness of its own."
    return ""


def _cohort_id(release: Release, keys: dict[str, list[str]]) -> str:
    return hashlib.sha256(json.dumps([release.pk, keys], sort_keys=True).encode()).hexdigest()[:16]


def _store(cohort: Cohort) -> Cohort:
    """While a cohort has public rows its spelling stands, so that a later submitter cannot reword its label."""
    if stored := Cohort.objects.with_rows().filter(pk=cohort.pk).first():
        return stored
    cohort.save()
    return cohort
