from datetime import datetime
from typing import NamedTuple

from submissions.models import Attempt, Submission
from submissions.queue.differences import difference


class Line(NamedTuple):
    at: datetime
    who: str
    what: str
    why: str = ""


def timeline(submission: Submission) -> list[Line]:
    lines = [Line(submission.created_at, "submitter", "Began the upload.")]
    for event in submission.events.all():
        lines.append(Line(event.at, event.actor or "submitter", event.text, event.reason))
    if submission.history:
        lines.append(Line(submission.history[0].due_at, "submitter", "Finished the upload."))
    for number, attempt in enumerate(submission.history, 1):
        if attempt.started_at:
            lines.append(Line(attempt.started_at, attempt.worker, f"Began attempt {number}."))
        if attempt.finished_at:
            what = f"Attempt {number}: {attempt.state}."
            lines.append(Line(attempt.finished_at, attempt.worker, what, attempt.cause))
    for mail in submission.mails.all():
        state = "Sent" if mail.sent_at else f"Not yet sent, after {mail.tries} tries"
        lines.append(Line(mail.sent_at or mail.due_at, "mail", f"{state}: {mail.subject}"))
    return sorted(lines)


def with_changes(history: list[Attempt]) -> list[tuple[Attempt, str]]:
    """Pair each attempt with how its report differs from the one before."""
    pairs = []
    earlier = None
    for attempt in history:
        change = ""
        if earlier and attempt.report:
            change = difference(earlier, attempt.report) or "nothing changed"
        pairs.append((attempt, change))
        earlier = attempt.report or earlier
    return pairs
