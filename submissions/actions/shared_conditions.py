"""Runs that were made together rank together only for as long as their conditions are equal."""

from dataclasses import replace

from leaderboard.board_lock import board_locked
from leaderboard.cohorts.aliases import Names
from leaderboard.cohorts.assigning import cohort_for
from leaderboard.models import Run
from leaderboard.runs.transitions import Change, allows
from submissions.actions.by_submitter import correct
from submissions.details import Details
from submissions.models import Submission


def would_separate(submission: Submission, details: Details) -> bool:
    """Return whether a correction would take the run out of its study, or away from its upload."""
    run = Run.objects.get(pk=submission.submitted_run_id)
    result = run.main_result
    if result is None or not allows(Change.EDIT, run):
        return False
    is_in_study = result.is_listed and result.cohort.is_study
    others = [each.submitted_run for each in _others_in_upload(submission)]
    has_equals = any(other.declared == run.declared for other in others)
    run.describe(details.description)  # This copy of the run is never saved.
    return (is_in_study or has_equals) and cohort_for(result, Names()).pk != result.cohort_id


def correct_whole_upload(submission: Submission, details: Details) -> None:
    """Correct the run, and give the conditions that this changes to the upload's other runs."""
    before = submission.submitted_run.declared
    stated = details.description.declared
    changed = {key: value for key, value in stated.items() if value != before.get(key, "")}
    with board_locked():
        correct(submission, details)
        for other in _others_in_upload(submission):
            own = other.submitted_run.description
            correct(other, Details(replace(own, declared=own.declared | changed), other.contact))


def _others_in_upload(submission: Submission) -> list[Submission]:
    others = submission.of_same_upload().exclude(pk=submission.pk).select_related("submitted_run")
    return [each for each in others if allows(Change.EDIT, each.submitted_run)]
