"""Save a run and all that follows from it: its results' cohorts, and which of them are listed."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Case, Min, When
from django.forms import model_to_dict

from leaderboard.board_lock import board_locked, expire_pages, require_board_lock
from leaderboard.cohorts.aliases import Names
from leaderboard.cohorts.assigning import CONFLICT, Conditions
from leaderboard.cohorts.standing import SAME_ANSWERS, derive_listing
from leaderboard.models import Cohort, Dispute, Result, Run, Screening, Visibility
from leaderboard.runs.lineages import relist
from leaderboard.runs.listing import DERIVED_COLUMNS, relist_runs, relist_studies
from leaderboard.runs.provenance import provenance_of
from leaderboard.spelling import spelling_key
from validation.report import Problem

SAME_ANSWERS_NOTE = "same_answers"
OUR_NOTES = (CONFLICT, SAME_ANSWERS_NOTE)


@contextmanager
def editing_run(run_id: str) -> Iterator[Run]:
    """Yield the run as it is stored now, under the board's lock, and save it afterwards."""
    with board_locked():
        run = Run.objects.get(pk=run_id)
        yield run
        save_run(run)


def save_run(run: Run, names: Names | None = None) -> None:
    """Save a run and its results, and expire the cached pages if the public sees the change."""
    require_board_lock()
    before = _as_the_public_sees(run)
    stored_answers = Run.objects.filter(pk=run.pk).values_list("answers_sha256", flat=True).first()
    run.provenance = provenance_of(run)
    run.save()
    if run.is_public and run.all_results:
        if not run.was_public:
            _take_over_reports(run)
        _record_public_name(run)
        _link_same_answers(run)
    former_cohorts = list(run.results.values_list("cohort", flat=True))
    for result in run.all_results:
        _follow_own_screen(result)
        _assign_cohort(result, names or Names())
        result.cohort = _stored(result.cohort, run)
        result.save()
    Cohort.objects.filter(pk__in=former_cohorts, results=None).delete()
    relist(run.lineage)
    relist_studies(Cohort.objects.filter(pk__in=former_cohorts))
    if stored_answers and stored_answers != run.answers_sha256:
        relist_runs(Run.objects.filter(answers_sha256=stored_answers))
    for result in run.all_results:
        result.refresh_from_db(fields=(*DERIVED_COLUMNS, "cohort"))
    if _as_the_public_sees(run) != before:
        expire_pages()


def add_public_run(run: Run, names: Names) -> None:
    """Save a new run that replaces none, as `save_run` would, in a quarter of the queries."""
    require_board_lock()
    run.was_public = True
    run.save(force_insert=True)
    run.public_names.create(**_public_name(run))
    for result in run.all_results:
        _assign_cohort(result, names)
        result.cohort = _stored(result.cohort, run)
        result.is_listed, result.is_ranked, _ = derive_listing(result, is_replaced=False)
        result.save(force_insert=True)
    expire_pages()


def regroup() -> None:
    """Assign every cohort again, after a change of names, judges or equivalent releases."""
    require_board_lock()
    names = Names()
    cohorts: dict[str, Cohort] = {}
    studies = dict(Cohort.objects.exclude(study_by="").values_list("pk", "study_by"))
    changed = []
    results = Result.objects.select_related("scored_run", "release__same_as")
    results = results.defer("summary", "scored_run__method")
    # The oldest public result spells its cohort's label.
    public_first = Case(When(scored_run__visibility=Visibility.PUBLIC, then=0), default=1)
    for result in results.order_by(public_first, "created_at").iterator():
        before = (result.cohort_id, result.notes)
        _assign_cohort(result, names)
        if result.cohort_id not in cohorts:
            cohorts[result.cohort_id] = result.cohort
            if result.cohort_id in studies:  # This spares its rows losing and regaining ranks.
                result.cohort.set_study(studies[result.cohort_id])
            result.cohort.save()
        result.cohort = cohorts[result.cohort_id]
        if before != (result.cohort_id, result.notes):
            result.note_count = len(result.notes)
            changed.append(result)
    Result.objects.bulk_update(changed, ("cohort", "notes", "note_count"), batch_size=200)
    Cohort.objects.filter(results=None).delete()
    relist_runs(Run.objects.all())
    expire_pages()


def _follow_own_screen(result: Result) -> None:
    """Mark a site judge's result if the run's own verdicts are suspect. It ranks even so."""
    if result.judge and result.screen != Screening.SUSPECT:
        own = result.scored_run.result_on(result.release)
        result.screen = Screening.SET_ASIDE if own and own.is_suspect else Screening.PASSED


def _assign_cohort(result: Result, names: Names) -> None:
    """Set the result's cohort, and renew the notes that the site adds to the validator's."""
    conditions = Conditions(result, names)
    result.cohort = conditions.cohort()
    validators_notes = [note for note in result.notes if note["code"] not in OUR_NOTES]
    result.notes = validators_notes + conditions.conflicts()
    if result.scored_run.same_answers_as_id:
        result.notes.append(Problem(SAME_ANSWERS_NOTE, "The answers", SAME_ANSWERS).as_json())


def _stored(cohort: Cohort, run: Run) -> Cohort:
    """Save the cohort, unless other runs are public in it: no upload may reword its label."""
    public = Result.objects.public().filter(cohort=cohort.pk)
    if run.is_public:
        public = public.exclude(scored_run=run)
    if public.exists():
        return Cohort.objects.get(pk=cohort.pk)
    cohort.save()
    return cohort


def _take_over_reports(run: Run) -> None:
    """Move the reports on a withdrawn run to this new upload of the same content.

    Under another name the run may be somebody else's, so a maintainer decides again.
    """
    if not run.content_sha256 or run.is_sample:
        return
    reports = Dispute.objects.filter(
        run__content_sha256=run.content_sha256,
        run__release__benchmark=run.release.benchmark,
        run__visibility=Visibility.WITHDRAWN,
    ).exclude(state=Dispute.State.DISMISSED)
    reports.exclude(run__memory_key=run.memory_key).update(state=Dispute.State.OPEN, answer="")
    reports.update(run=run)
    run.is_disputed = run.disputes.filter(state=Dispute.State.UPHELD).exists()


def _record_public_name(run: Run) -> None:
    """Record the run's public name and conditions, so that its page can list each change."""
    shown = _public_name(run)
    last = run.public_names.values(*shown).last()
    if last == shown:
        return
    if last and spelling_key(last["memory"]) != run.memory_key:
        run.former_name = last["memory"]
    run.was_public = True
    run.save()
    run.public_names.create(**shown)


def _link_same_answers(run: Run) -> None:
    """Link the run to the first one shown with its answers, unless the content is the same."""
    if not run.answers_sha256 or run.is_sample:
        return
    alike = Run.objects.filter(release__in=run.release.with_equivalents(), was_public=True)
    alike = alike.filter(answers_sha256=run.answers_sha256, is_sample=False)
    first = alike.annotate(shown=Min("public_names__since")).earliest("shown")
    run.same_answers_as = first if first.content_sha256 != run.content_sha256 else None
    run.save()


def _public_name(run: Run) -> dict[str, object]:
    return {"memory": run.memory, "run_name": run.run_name, "declared": run.declared}


def _as_the_public_sees(run: Run) -> list[object]:
    """Return a snapshot of all that a public page may show of the stored run."""
    # A board counts the accepted runs that wait for the site judge, even those with no result.
    accepted = Run.objects.filter(pk=run.pk).exclude(archive_sha256="")
    seen: list[object] = [accepted.filter(visibility=Visibility.PUBLIC).exists()]
    for result in Result.objects.filter(scored_run=run.pk).select_related("scored_run"):
        stored = result.scored_run
        if stored.is_public:
            seen += [model_to_dict(result), model_to_dict(stored)]
        elif stored.was_public:
            seen.append(stored.visibility)  # its page says so
    return seen
