"""A study is one author's cohort, on their own harness, in which two or more systems can rank."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet

from accounts.models import Team
from leaderboard.board_lock import board_locked, expire_pages
from leaderboard.cohorts.standing import why_it_ranks_nowhere
from leaderboard.models import Cohort, Provenance, Result, Run
from validation.text import printable


def review_studies(cohorts: QuerySet[Cohort]) -> list[str]:
    """Store which of these cohorts are studies, and whose. Return the ids of those that changed.

    Only listed results count, so a private run changes nothing that the public sees.
    """
    cohorts = Cohort.objects.filter(pk__in=cohorts).exclude(author="")
    listed = Result.objects.filter(cohort__in=cohorts, is_listed=True).for_display()
    by_cohort = defaultdict(list)
    for result in listed.select_related("scored_run__team"):
        by_cohort[result.cohort_id].append(result)
    changed = []
    for cohort in cohorts:
        runs = runs_of_study(by_cohort[cohort.pk])
        study_by = _author_in_words(runs) if runs else ""
        if study_by != cohort.study_by:
            cohort.set_study(study_by)
            cohort.save()
            changed.append(cohort.pk)
    if changed:
        expire_pages()
    return changed


def runs_of_study(results: Iterable[Result]) -> list[Run]:
    """Return the runs that can rank among a cohort's results, or none if they form no study."""
    runs = [result.scored_run for result in results if not why_it_ranks_nowhere(result)]
    systems = {run.memory_key for run in runs}
    return runs if len(systems) > 1 else []


def _author_in_words(runs: list[Run]) -> str:
    """Anybody may copy a team's name, so the name is quoted and follows the team's number."""
    run = runs[0]
    if run.team is None:
        is_upload = run.author.startswith("upload")
        return f"the sender of {run.author}" if is_upload else f"{run.author}, which has ended"
    name = printable(run.team.name).replace("”", "'")
    team = f"{run.author}, “{name}”"
    made = sorted({each.memory for each in runs if each.provenance == Provenance.MAKERS})
    return f"the makers of {' and '.join(made[:3])} ({team})" if made else team


def follow_renamed_team(team: Team) -> None:
    """Put the team's present name in the headings of its studies."""
    with board_locked():
        review_studies(Cohort.objects.filter(author=Run(team=team).author))
