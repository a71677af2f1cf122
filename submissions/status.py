"""Where a submission stands, in words. The receipt and the API both say what this says."""

import math
from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone

from leaderboard.models import Result, Visibility
from leaderboard.placement import why_unranked
from submissions import attempts, health
from submissions.models import OPEN_STATES, Attempt, State, Submission, Upload


@dataclass
class Standing:
    status: str
    headline: str
    detail: str = ""
    queue_position: int | None = None
    progress: float | None = None

    @property
    def is_moving(self) -> bool:
        return self.status in (*OPEN_STATES, Upload.UPLOADING)


def latest_report(submission: Submission) -> dict | None:
    return next(
        (attempt.report for attempt in reversed(submission.history) if attempt.report), None
    )


def notes_of(submission: Submission) -> list[dict]:
    """A row's notes are the validator's, and those on where the form and the file disagree."""
    if submission.result and not submission.result.is_flagged:
        return submission.result.notes
    return (latest_report(submission) or {}).get("notes", [])


def public_row(submission: Submission) -> Result | None:
    """Its own row, or that of the same archive uploaded before, if the public can see it."""
    result = submission.result or submission.duplicate_of
    return result if result and result.visibility == Visibility.PUBLIC else None


def standing_of(submission: Submission) -> Standing:
    status = submission.status
    match status:
        case Upload.UPLOADING:
            detail = "If it was interrupted, choose the same file again, or repeat the command: only the rest is sent."
            return Standing(status, "The upload is not finished", detail)
        case Upload.EXPIRED:
            return Standing(
                status,
                "The upload has ended",
                "It was cancelled or abandoned. Submit the run again.",
            )
        case Visibility.WITHDRAWN:
            return Standing(
                status, "Withdrawn", "It is not on the board. To bring it back, submit it again."
            )
        case Visibility.REMOVED:
            return Standing(
                status, "Removed by a maintainer", f"The reason given: {submission.removal_reason}"
            )
        case State.QUEUED:
            return _queued(submission, submission.history[-1])
        case State.VALIDATING:
            progress = submission.history[-1].progress
            detail = f"{'Reading its records.' if progress else 'Fetching the file.'} {_row_stays(submission)}"
            return Standing(status, "Validating", detail.strip(), progress=progress)
        case State.FAILED:
            waits = "No retry is planned: it waits for a maintainer, whose desk shows it. You need not upload it again."
            detail = f"{submission.history[-1].cause} {waits} {_row_stays(submission)}"
            return Standing(status, "We failed to validate it", detail.strip())
        case State.REJECTED:
            return _rejected(submission)
    return _accepted(submission)


def _row_stays(submission: Submission) -> str:
    return "Its row stays as it is meanwhile." if submission.result else ""


def _queued(submission: Submission, attempt: Attempt) -> Standing:
    wait = math.ceil((attempt.due_at - timezone.now()).total_seconds())
    position = attempts.place_in_queue(attempt) if wait <= 0 else None
    sentences = []
    if attempt.retry:
        when = (
            f"in {wait} seconds"
            if 0 < wait < 120
            else f"in {wait // 60} minutes"
            if wait > 0
            else "next"
        )
        sentences += [f"Our side failed: {submission.history[-2].cause}"]
        sentences += [
            f"Retry {attempt.retry} of {max(attempt.retry, settings.RETRIES)} starts {when}."
        ]
    if not health.worker_is_alive():
        sentences += [
            "No worker is running just now. The archive is safe, and is validated as soon as one starts."
        ]
    headline = f"Number {position} in the queue" if position else "Waiting to retry"
    return Standing(
        State.QUEUED, headline, " ".join([*sentences, _row_stays(submission)]).strip(), position
    )


def _rejected(submission: Submission) -> Standing:
    if submission.result:
        detail = "A new validation found these problems. Its row is flagged and has no rank, and the maintainers see it."
    else:
        detail = "Mend the problems below and submit it again. memboard check gives the same verdict on your machine."
    return Standing(State.REJECTED, "Rejected", detail)


def _accepted(submission: Submission) -> Standing:
    if original := submission.duplicate_of:
        fate = {
            Visibility.PUBLIC: "It has a row already, so none was added.",
            Visibility.HELD: "That run is waiting for review, so no row was added.",
            Visibility.REMOVED: "A maintainer removed that run, so no row was added.",
            Visibility.WITHDRAWN: "That run has since been withdrawn. Submit the archive again to give it a row.",
        }[Visibility(original.visibility)]
        return Standing(
            State.ACCEPTED, "Accepted before", f"This very archive was submitted earlier. {fate}"
        )
    if submission.visibility == Visibility.HELD:
        return Standing(
            State.ACCEPTED,
            "Accepted, and held for review",
            "It goes public once a maintainer has seen it.",
        )
    if submission.result and submission.result.is_provisional:
        return Standing(
            State.ACCEPTED,
            "Accepted",
            "Its rank is provisional until a maintainer confirms the harness.",
        )
    why = submission.result and why_unranked(submission.result)
    return Standing(
        State.ACCEPTED, "Accepted", f"It is on the board, with no rank. {why}" if why else ""
    )
