"""Store which results a board lists and ranks, by the rule in `derive_listing`."""

from django.db.models import QuerySet
from django.forms import model_to_dict

from leaderboard.board_lock import expire_pages, require_board_lock
from leaderboard.cohorts.standing import derive_listing
from leaderboard.cohorts.studies import review_studies
from leaderboard.models import Cohort, Result, Run
from leaderboard.runs.other_runs import count_tries_in_studies
from leaderboard.runs.same_answers import SameAnswers, with_same_answers

DERIVED_COLUMNS = ("is_listed", "is_ranked", "repeats")


def relist_runs(runs: QuerySet[Run]) -> None:
    """Derive the columns of these runs' results, and of all that have the same answers."""
    require_board_lock()
    _derive_columns(runs)
    relist_studies(Cohort.objects.filter(results__scored_run__in=with_same_answers(runs)))


def relist_studies(cohorts: QuerySet[Cohort]) -> None:
    """Give or take the ranks in any of these cohorts that has become, or ceased to be, a study."""
    # Most saves touch no cohort that has an author, and the queries below are slow to build.
    with_author = set(cohorts.exclude(author="").values_list("pk", flat=True))
    if not with_author:
        return
    cohorts = Cohort.objects.filter(pk__in=with_author)
    if changed := review_studies(cohorts):
        _derive_columns(Run.objects.filter(results__cohort__in=changed))
    if cohorts.exclude(study_by="").exists():
        count_tries_in_studies(cohorts)


def _derive_columns(runs: QuerySet[Run]) -> None:
    runs = with_same_answers(runs)
    latest = _latest_public_runs(runs)
    same_answers = SameAnswers(runs)
    results = Result.objects.filter(scored_run__in=runs).for_display().order_by("created_at", "pk")
    changed = []
    for result in sorted(results, key=same_answers.since):
        run = result.scored_run
        before = model_to_dict(result, DERIVED_COLUMNS)
        is_replaced = latest.get((run.lineage, result.cohort.release_id)) != run.pk
        result.repeats = same_answers.repeats(result)
        result.is_listed, result.is_ranked, _ = derive_listing(result, is_replaced)
        same_answers.note_rank(result)
        if model_to_dict(result, DERIVED_COLUMNS) != before:
            changed.append(result)
    Result.objects.bulk_update(changed, DERIVED_COLUMNS, batch_size=200)
    if any(result.scored_run.is_public for result in changed):
        expire_pages()


def _latest_public_runs(runs: QuerySet[Run]) -> dict[tuple[str, int], str]:
    """Find each lineage's run on each board. A rescored run is on two boards."""
    public = Result.objects.public().filter(scored_run__lineage__in=runs.values("lineage"))
    in_order = public.order_by("scored_run__generation", "created_at")
    found = in_order.values_list("scored_run__lineage", "cohort__release", "scored_run")
    return {(lineage, board_id): run_id for lineage, board_id, run_id in found}
