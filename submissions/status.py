"""Puts a submission's status into words, for both the receipt and the API."""

import math
from dataclasses import dataclass, replace
from typing import cast

from django.conf import settings
from django.utils import timezone

from leaderboard.cohorts.standing import RETIRED, why_unranked
from leaderboard.models import Result, Visibility
from leaderboard.private_gold import disclosed_notes, disclosed_summary
from leaderboard.runs import lineages
from submissions.judging.status import JudgingStatus, judging_status
from submissions.models import OPEN_STATES, Attempt, State, Submission, Upload
from submissions.models.attempt import StoredReport
from submissions.queue import all_runs, attempts, health
from validation.report import Choice, ProblemJson, Summary

MOST_ATTEMPTS = 25  # This limits a receipt's choices, which cost no quota.
# The holder of a duplicate is told this, by the visibility of the run that came first.
OF_THE_ORIGINAL: dict[str, str] = {
    Visibility.PUBLIC: "It has a row already, so none was added.",
    Visibility.HELD: "That run is waiting for review, so no row was added.",
    Visibility.REMOVED: "A maintainer removed that run, so no row was added.",
    Visibility.WITHDRAWN: (
        "That run has since been withdrawn. Submit the archive again to give it a row."
    ),
}


@dataclass
class Status:
    status: str
    headline: str
    detail: str = ""
    queue_position: int | None = None
    progress: float | None = None
    needs_choice: bool = False  # The file was rejected, but the receipt offers other readings.
    judging: JudgingStatus | None = None

    @property
    def in_words(self) -> str:
        sentences = (f"{self.headline}.", self.detail, self.judging and self.judging.sentence)
        return " ".join(sentence for sentence in sentences if sentence)

    @property
    def is_being_judged(self) -> bool:
        return bool(self.judging and (self.judging.is_moving or self.judging.waits_until))

    @property
    def is_moving(self) -> bool:
        return self.status in (*OPEN_STATES, Upload.UPLOADING)


def latest_report(submission: Submission) -> StoredReport | None:
    """Return the newest report. A later attempt hides a rejection, unless it flagged a row."""
    reported = next((each for each in reversed(submission.history) if each.report), None)
    if reported is None:
        return None
    is_superseded = reported.state == State.REJECTED and reported != submission.history[-1]
    return None if is_superseded and not submission.result else reported.report


def open_choices(report: StoredReport | None) -> list[Choice]:
    return report.get("choices", []) if report else []


def notes_of(submission: Submission) -> list[ProblemJson]:
    """Return the result's notes, which add the form's conflicts, or else the report's."""
    if submission.result and not submission.result.is_flagged:
        return disclosed_notes(submission.result.notes, submission.release)
    report = latest_report(submission)
    return disclosed_notes(report["notes"], submission.release) if report else []


def summary_of(submission: Submission) -> Summary | None:
    """Return the validator's summary or, for a file of answers alone, the site judge's."""
    report = latest_report(submission)
    summary = report["summary"] if report else None
    if report and report["status"] == State.ACCEPTED and not summary:
        result = submission.result or public_result_of(submission)
        summary = result.summary if result else None
    return cast(Summary, disclosed_summary(summary, submission.release)) if summary else None


def public_result_of(submission: Submission) -> Result | None:
    """Return the result of this run, or of the run that it duplicates, if that is public."""
    result = submission.result or submission.original_result
    return result if result and result.scored_run.is_public else None


def status_of(submission: Submission) -> Status:
    status = submission.status
    match status:
        case Upload.UPLOADING:
            detail = (
                "If it was interrupted, choose the same file in the form again, or repeat the "
                "command. Only the missing parts are sent."
            )
            return Status(status, "The upload is not finished", _after_cause(submission, detail))
        case Upload.EXPIRED:
            detail = "It was cancelled or abandoned. Submit the run again."
            return Status(status, "The upload has ended", _after_cause(submission, detail))
        case Visibility.WITHDRAWN:
            detail = "It is not on the board. To bring it back, submit it again."
            return Status(status, "Withdrawn", f"{detail} {_who_is_back(submission)}".strip())
        case Visibility.REMOVED:
            detail = f"The maintainer gave this reason: {submission.submitted_run.removal_reason}"
            detail = f"{_who_is_back(submission)} {detail}".strip()
            return Status(status, "Removed by a maintainer", detail)
        case State.QUEUED:
            return _queued(submission, submission.history[-1])
        case State.VALIDATING:
            return _validating(submission, submission.history[-1])
        case State.FAILED:
            return _failed(submission, submission.history[-1])
        case State.REJECTED:
            return _rejected(submission)
    return replace(_accepted(submission), judging=judging_status(submission))


def status_in_a_word(submission: Submission) -> str:
    """Return the word for a list of runs. For an accepted run, it says what became of it."""
    run = submission.submitted_run
    if submission.status != State.ACCEPTED:
        return submission.status
    if run.copy_of_id:
        return "duplicate"
    if run.is_public and submission.result and not submission.result.is_listed:
        return "replaced"
    return run.visibility


def _who_is_back(submission: Submission) -> str:
    earlier = lineages.public_before(submission.submitted_run)
    if earlier and earlier.is_listed and submission.submitted_run.was_public:
        return f"“{earlier}”, which it had replaced, is back on the board."
    return ""


def _after_cause(submission: Submission, detail: str) -> str:
    """Put the cause before the detail, if an attempt found the parts damaged or lost."""
    return f"{submission.history[-1].cause} {detail}" if submission.history else detail


def _meanwhile(submission: Submission, *sentences: str) -> str:
    if submission.result:
        sentences += ("Its row stays as it is meanwhile.",)
    return " ".join(sentences)


def _queued(submission: Submission, attempt: Attempt) -> Status:
    wait = math.ceil((attempt.due_at - timezone.now()).total_seconds())
    position = attempts.queue_position(attempt) if wait <= 0 else None
    sentences = []
    if attempt.retry:
        retries = max(attempt.retry, settings.RETRIES)
        sentences.append(f"Our side failed: {submission.history[-2].cause}")
        sentences.append(f"Retry {attempt.retry} of {retries} starts {_when(wait)}.")
    if not health.worker_is_alive():
        sentences.append("No worker is running just now.")
        sentences.append("The archive is safe, and is validated as soon as one starts.")
    headline = f"Number {position} in the queue" if position else "Waiting to retry"
    return Status(State.QUEUED, headline, _meanwhile(submission, *sentences), position)


def _when(seconds: int) -> str:
    if seconds <= 0:
        return "next"
    return f"in {seconds} seconds" if seconds < 120 else f"in {seconds // 60} minutes"


def _validating(submission: Submission, attempt: Attempt) -> Status:
    stage = "Reading its records." if attempt.progress else "Fetching the file."
    detail = _meanwhile(submission, stage)
    return Status(State.VALIDATING, "Validating", detail, progress=attempt.progress)


def _failed(submission: Submission, attempt: Attempt) -> Status:
    if submission.has_archive:
        waits = "No retry is planned, so it now waits for a maintainer to look at it."
        detail = _meanwhile(submission, attempt.cause, waits, "You need not upload it again.")
    else:
        detail = f"{attempt.cause} Its archive is no longer kept, so submit the run again."
    return Status(State.FAILED, "We failed to validate it", detail)


def _rejected(submission: Submission) -> Status:
    if submission.result:
        detail = (
            "The run was accepted before, but a new validation found these problems. "
            "Its row is flagged and has no rank, and the maintainers can see that."
        )
    elif len(submission.history) >= MOST_ATTEMPTS:
        detail = (
            f"It has been validated {MOST_ATTEMPTS} times, which is the limit. "
            "To have the file read another way, submit it again."
        )
    elif submission.has_archive and (choices := open_choices(latest_report(submission))):
        detail = "Once you choose on its receipt, the stored file is validated again."
        detail = f"{all_runs.why_too_many(choices)} {detail}".strip()
        return Status(State.REJECTED, "It needs a choice from you", detail, needs_choice=True)
    else:
        detail = (
            "Fix the problems below and submit it again. "
            "The command “memboard check” runs the same checks on your own machine."
        )
    return Status(State.REJECTED, "Rejected", detail)


def _accepted(submission: Submission) -> Status:
    original = submission.submitted_run.copy_of
    if original and not original.is_uploaded:
        detail = "This file is already the evidence for a result that was published elsewhere."
        detail += f" {OF_THE_ORIGINAL[original.visibility]}"
        return Status(State.ACCEPTED, "Accepted before", detail)
    if original:
        is_same_file = original.archive_sha256 == submission.sha256
        what = "This very archive" if is_same_file else "The same run, in another file,"
        detail = f"{what} was submitted earlier. {OF_THE_ORIGINAL[original.visibility]}"
        detail += " Only the first upload's receipt can change or withdraw that run."
        if submission.replaces_id:
            detail += " This upload has no row of its own, so it replaces nothing."
        return Status(State.ACCEPTED, "Accepted before", detail)
    if submission.submitted_run.is_private:
        detail = "Only your team sees it, until you publish it."
        if submission.result is None:
            detail += " It has no verdicts of its own, so it has no score until it is judged here."
            if not settings.JUDGE.get("private_runs"):
                detail += " This site judges a run only once it is public."
        return Status(State.ACCEPTED, "Accepted, and private", detail)
    if submission.submitted_run.visibility == Visibility.HELD:
        detail = "It goes public once a maintainer has seen it."
        return Status(State.ACCEPTED, "Accepted, and held for review", detail)
    result = submission.result
    detail = ""
    if newer := lineages.public_after(submission.submitted_run):
        detail = f"“{newer}” has replaced it on the board. Its own page stays."
    elif result is None and not settings.JUDGE:
        detail = "It has no verdicts of its own, and gets no row while this site has no judge."
    elif result is None:
        detail = "It has no verdicts of its own, so it gets its row once the site judge is done."
    elif result.is_retired:
        detail = f"{RETIRED} Its row is shown only among that judge's results."
    elif result.is_provisional:
        detail = "Its rank is provisional until a maintainer confirms the harness that you named."
    elif why := why_unranked(result):
        detail = f"It is on the board, with no rank. {why}"
    return Status(State.ACCEPTED, "Accepted", detail)
