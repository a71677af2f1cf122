"""What a validator's report does to a submission's run."""

from leaderboard.board.lock import require_board_lock
from leaderboard.models import Trust
from leaderboard.runs.scoring import add_result, live_result, record_report
from leaderboard.runs.transitions import Change, allows, make_change
from submissions.actions.editing import save_with_run
from submissions.models import Submission
from validation.report import Report
from validation.version import validator_version


def apply_report(submission: Submission, report: Report) -> None:
    """A first acceptance makes the result, unless the archive has one. Later verdicts change it."""
    require_board_lock()
    if report.summary and _awaits_result(submission):
        original = live_result(submission.release, submission.sha256, report.run)
        submission.submitted_run.duplicate_of = original
        if original is None:
            _accept(submission, report)
    if submission.result:
        record_report(submission.result, report, validator_version(submission.release.spec))
    save_with_run(submission)


def _awaits_result(submission: Submission) -> bool:
    """A duplicate stays one: otherwise a re-run would bring back a row that its author withdrew."""
    if submission.result or submission.duplicate_of:
        return False
    return allows(Change.ACCEPT, submission.submitted_run)


def _accept(submission: Submission, report: Report) -> None:
    run = submission.submitted_run
    run.archive_sha256 = submission.sha256
    run.key_in_archive = report.run
    add_result(run, submission.release, Trust.VALIDATED)
    make_change(Change.ACCEPT, run)
