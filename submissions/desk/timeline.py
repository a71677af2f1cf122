"""A submission's story, and what each re-run changed."""

from datetime import datetime
from typing import Any, NamedTuple

from submissions.models import Attempt, Submission


class Line(NamedTuple):
    at: datetime
    who: str
    what: str
    why: str = ""


def timeline(submission: Submission) -> list[Line]:
    lines = [Line(submission.created_at, "submitter", "Began the upload.")]
    lines += [
        Line(event.at, event.actor or "submitter", event.text, event.reason)
        for event in submission.events.all()
    ]
    if submission.history:
        lines.append(Line(submission.history[0].due_at, "submitter", "Finished the upload."))
    for number, attempt in enumerate(submission.history, 1):
        if attempt.started_at:
            lines.append(Line(attempt.started_at, attempt.worker, f"Began attempt {number}."))
        if attempt.finished_at:
            lines.append(
                Line(
                    attempt.finished_at,
                    attempt.worker,
                    f"Attempt {number}: {attempt.state}.",
                    attempt.cause,
                )
            )
    for mail in submission.mails.all():
        fate = "Sent" if mail.sent_at else f"Not yet sent, after {mail.tries} tries"
        lines.append(Line(mail.sent_at or mail.due_at, "mail", f"{fate}: {mail.subject}"))
    return sorted(lines)


def with_changes(history: list[Attempt]) -> list[tuple[Attempt, str]]:
    """Each attempt, with how its report differs from the one before."""
    pairs, earlier = [], None
    for attempt in history:
        pairs.append(
            (attempt, _difference(earlier, attempt.report) if earlier and attempt.report else "")
        )
        earlier = attempt.report or earlier
    return pairs


def _difference(before: dict[str, Any], after: dict[str, Any]) -> str:
    changes = [f"{before['status']} became {after['status']}"] * (
        before["status"] != after["status"]
    )
    old, new = before["summary"], after["summary"]
    if old and new:
        changes += [f"score {old['score']:.2f} became {new['score']:.2f}"] * (
            old["score"] != new["score"]
        )
        changes += [f"{key} changed" for key in new if key != "score" and old.get(key) != new[key]]
        changes += ["its conditions changed"] * (before["conditions"] != after["conditions"])
    for kind in ("problem", "note"):
        was, now = ({entry["code"] for entry in report[f"{kind}s"]} for report in (before, after))
        changes += [f"new {kind} {code}" for code in sorted(now - was)]
        changes += [f"{kind} {code} is gone" for code in sorted(was - now)]
    return "; ".join(changes) or "nothing changed"
