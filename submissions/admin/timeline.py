"""A submission's timeline, and what each re-run changed."""

from datetime import datetime
from typing import NamedTuple

from submissions.models import Attempt, Submission
from submissions.models.attempt import StoredReport
from validation.report import ProblemJson, Summary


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
    """Each attempt, with how its report differs from the one before."""
    pairs = []
    earlier = None
    for attempt in history:
        difference = _difference(earlier, attempt.report) if earlier and attempt.report else ""
        pairs.append((attempt, difference))
        earlier = attempt.report or earlier
    return pairs


def _difference(before: StoredReport, after: StoredReport) -> str:
    changes = []
    if before["status"] != after["status"]:
        changes.append(f"{before['status']} became {after['status']}")
    if before["summary"] and after["summary"]:
        changes += _summary_changes(before["summary"], after["summary"])
        if before["conditions"] != after["conditions"]:
            changes.append("its conditions changed")
    changes += _code_changes("problem", before["problems"], after["problems"])
    changes += _code_changes("note", before["notes"], after["notes"])
    return "; ".join(changes) or "nothing changed"


def _summary_changes(old: Summary, new: Summary) -> list[str]:
    changes = []
    if old["score"] != new["score"]:
        changes.append(f"score {old['score']:.2f} became {new['score']:.2f}")
    for key, value in new.items():
        if key != "score" and old.get(key) != value:
            changes.append(f"{key} changed")
    return changes


def _code_changes(kind: str, before: list[ProblemJson], after: list[ProblemJson]) -> list[str]:
    old = {entry["code"] for entry in before}
    new = {entry["code"] for entry in after}
    added = [f"new {kind} {code}" for code in sorted(new - old)]
    return added + [f"{kind} {code} is gone" for code in sorted(old - new)]
