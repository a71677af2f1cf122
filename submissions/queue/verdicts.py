"""What a validator's report does to a submission's run."""

import re
from dataclasses import replace

from leaderboard.board.lock import require_board_lock
from leaderboard.models import Result, Trust
from leaderboard.releases.samples import is_sample
from leaderboard.runs.scoring import add_result, live_result, record_report
from leaderboard.runs.transitions import Change, allows, is_verified, make_change
from submissions.actions.editing import SYSTEM, save_with_run
from submissions.models import Event, Submission
from submissions.queue.differences import difference
from validation.report import Problem, Report
from validation.version import validator_version


def apply_report(submission: Submission, report: Report) -> None:
    """A first acceptance makes the result, unless the archive has one. Later verdicts change it."""
    require_board_lock()
    _record_difference(submission)
    if report.summary and _awaits_result(submission):
        _accept(submission, report)
    if submission.result:
        _score(submission, submission.result, report)
    save_with_run(submission)


def _record_difference(submission: Submission) -> None:
    """Unless it follows from a choice on the receipt, and not from a maintainer's re-run."""
    reported = [(each.report, each.due_at) for each in submission.attempts.all() if each.report]
    if len(reported) < 2:
        return
    (before, queued_before), (after, _) = reported[-2:]
    since = submission.events.filter(at__gt=queued_before)
    is_rerun = submission.result or since.exclude(actor__in=("", Event.SYSTEM)).exists()
    if is_rerun and (change := difference(before, after)):
        text = f"A new validation differs: {change}."
        submission.events.create(actor=Event.SYSTEM, text=text, tells_of_change=True)


def _awaits_result(submission: Submission) -> bool:
    """A duplicate stays one: otherwise a re-run would bring back a row that its author withdrew."""
    if submission.result or submission.duplicate_of:
        return False
    return allows(Change.ACCEPT, submission.submitted_run)


def _accept(submission: Submission, report: Report) -> None:
    run = submission.submitted_run
    run.is_sample = is_sample(submission.release, submission.sha256)
    if not run.is_sample:
        run.duplicate_of = live_result(submission.release, submission.sha256, report.run)
    if run.duplicate_of:
        return
    run.archive_sha256 = submission.sha256
    run.key_in_archive = report.run
    add_result(run, submission.release, Trust.VALIDATED)
    make_change(Change.ACCEPT, run)


def _score(submission: Submission, result: Result, report: Report) -> None:
    run = submission.submitted_run
    if is_verified(run) and not _confirms(report, result):
        make_change(Change.UNVERIFY, run)
        SYSTEM.did(submission, "The new validation's outcome ended its verified mark.")
    notes = [_without_name(note, submission.file_name) for note in report.notes]
    record_report(result, replace(report, notes=notes), validator_version(submission.release.spec))


def _confirms(report: Report, result: Result) -> bool:
    """Whether it says what the maintainer who verified the result saw."""
    if not report.summary:
        return False
    same_score = round(report.summary["score"], 6) == round(result.score, 6)
    same_items = report.summary["items"] == result.items
    return same_score and same_items and report.conditions == result.observed


def _without_name(note: Problem, file_name: str) -> Problem:
    """A result's notes are public, and the name of the uploaded file is not."""
    unpacked = re.escape(file_name.removesuffix(".gz"))
    name = re.compile(rf"(?<![\w.-]){unpacked}(\.gz)?(?![\w-])")
    # A name with no dot may be an ordinary word of the message.
    message = name.sub("the file", note.message) if "." in file_name else note.message
    examples = [name.sub("the file", where) for where in note.examples]
    return replace(note, where=name.sub("the file", note.where), message=message, examples=examples)
