"""Keeping a submission's row on the board in step with it. Call these inside `changing_board()`, with it locked."""

from django.conf import settings

from leaderboard import placement
from leaderboard.models import Result, Trust, Visibility
from leaderboard.names import split_version
from leaderboard.results import live_result, record_validation
from submissions.models import Submission
from validation.report import Report
from validation.version import validator_version


def needs_review(submission: Submission) -> bool:
    return settings.HOLD_FOR_REVIEW and not submission.was_reviewed


def apply_report(submission: Submission, report: Report) -> None:
    """A first acceptance makes the row, unless the archive has one already. Later verdicts change that row."""
    result = submission.result
    # A duplicate stays one: otherwise a re-run would bring back a row that its author withdrew.
    if report.summary and not (
        result or submission.duplicate_of or submission.visibility == Visibility.WITHDRAWN
    ):
        submission.duplicate_of = live_result(submission.release, submission.sha256, report.run)
        if submission.duplicate_of is None:
            result = Result(
                release=submission.release,
                trust=Trust.VALIDATED,
                archive_sha256=submission.sha256,
                run=report.run,
            )
            if submission.visibility == Visibility.PUBLIC and needs_review(submission):
                submission.visibility = Visibility.HELD
    if result:
        _describe(result, submission)
        record_validation(result, report, validator_version())
        submission.result = result
        _link(submission)
    submission.save()


def save(submission: Submission) -> None:
    """Saves a changed submission, and its row with it."""
    if submission.result:
        _describe(submission.result, submission)
        placement.place(submission.result)
        _link(submission)
    submission.save()


def _describe(result: Result, submission: Submission) -> None:
    for name in ("memory", "run_name", "method", "link", "declared", "visibility"):
        setattr(result, name, getattr(submission, name))
    result.harness_version = submission.harness_version or split_version(submission.harness)[1][:60]


def _link(submission: Submission) -> None:
    if submission.replaces and submission.replaces.result_id:
        placement.link(
            Result.objects.filter(pk__in=(submission.result_id, submission.replaces.result_id))
        )
        submission.replaces = None  # carried out once, so that a maintainer's unlinking lasts
