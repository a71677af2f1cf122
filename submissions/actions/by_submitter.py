from dataclasses import asdict
from datetime import timedelta

from django.utils import timezone

from leaderboard.board_lock import board_locked
from leaderboard.claims import disputes
from leaderboard.models import Description, Visibility
from leaderboard.refusals import Refusal, not_possible
from leaderboard.runs import lineages
from leaderboard.runs.transitions import Change, allows, is_verified, make_change
from submissions.details import Details
from submissions.editing import SUBMITTER, announcing, editing
from submissions.models import Submission, Upload
from submissions.uploads import protocol
from validation.text import show

MOST_CHANGES_A_DAY = 100  # Each adds a line to the timeline, and perhaps to the public page.


def correct(submission: Submission, details: Details) -> None:
    with editing(submission) as fresh:
        run = fresh.submitted_run
        make_change(Change.EDIT, run)
        before = _by_field(run.description, fresh.contact)
        after = _by_field(details.description, details.contact)
        changed = [name for name in after if after[name] != before.get(name, "")]
        if changed or details.replaces:
            require_room_for_a_change(fresh)
        if "harness" in changed and run.harness_confirmed:
            raise not_possible("A maintainer has settled the harness.")
        for name in changed:
            old = show(before.get(name, ""), 300)
            new = show(after[name], 300)
            SUBMITTER.did(fresh, f"Changed {name.replace('_', ' ')} from {old} to {new}.")
        run.describe(details.description)
        fresh.contact = details.contact
        if details.replaces and not _replaces_already(fresh, details.replaces):
            fresh.replaces = details.replaces
            changed.append("replaces")
            SUBMITTER.did(fresh, f"Declared that it replaces {details.replaces}.")
        if set(changed) - {"contact"}:
            if is_verified(run):
                SUBMITTER.did(fresh, "The change ended its verified mark.")
            make_change(Change.REDESCRIBE, run)


def require_room_for_a_change(submission: Submission) -> None:
    today = submission.events.filter(actor="", at__gt=timezone.now() - timedelta(days=1))
    if today.count() >= MOST_CHANGES_A_DAY:
        message = f"A receipt takes {MOST_CHANGES_A_DAY} changes a day. Try again tomorrow."
        raise Refusal(429, "too_many_changes", message)


def _replaces_already(submission: Submission, other: Submission) -> bool:
    run = submission.submitted_run
    earlier = other.submitted_run
    is_linked = run.lineage == earlier.lineage and run.generation > earlier.generation
    return is_linked or submission.replaces == other


def _by_field(description: Description, contact: str) -> dict[str, str]:
    values = asdict(description)
    declared = values.pop("declared")
    return {**values, "contact": contact, **declared}


def share_evidence(submission: Submission, public: bool) -> None:
    with editing(submission) as fresh:
        was_public = fresh.submitted_run.evidence_public
        make_change(Change.SHARE if public else Change.UNSHARE, fresh.submitted_run)
        if public == was_public:
            return
        if public:
            require_room_for_a_change(fresh)
        SUBMITTER.did(fresh, f"Made the evidence {'public' if public else 'private'}.")


def unlink(submission: Submission) -> None:
    """Undo the link by which this run replaces another, or is replaced by another."""
    with editing(submission) as fresh:
        run = fresh.submitted_run
        if fresh.replaces:
            fresh.replaces = None
        else:
            make_change(Change.UNLINK, run)
            with announcing(fresh):
                lineages.unlink(run.pk)
            run.refresh_from_db(fields=("lineage", "generation"))
        SUBMITTER.did(fresh, "Unlinked it from other runs.")


def answer_report(submission: Submission, dispute_id: str, words: str) -> None:
    with editing(submission) as fresh:
        require_room_for_a_change(fresh)
        disputes.answer(fresh.submitted_run, dispute_id, words)
        SUBMITTER.did(fresh, "Answered a report.")


def cancel_upload(submission: Submission) -> bool:
    """Cancel an unfinished upload, and return whether there was one."""
    return protocol.expire(submission, "Cancelled the upload.", by=SUBMITTER)


def withdraw_all(submission: Submission) -> None:
    """Withdraw each run of the upload that can be withdrawn, all at the same moment."""
    with board_locked():
        for each in submission.of_same_upload():
            if allows(Change.WITHDRAW, each.submitted_run):
                withdraw(each)


def withdraw(submission: Submission) -> None:
    """Withdraw the run, or cancel its unfinished upload. Doing so twice is harmless."""
    if submission.upload == Upload.UPLOADING and cancel_upload(submission):
        return
    with editing(submission) as fresh:
        if fresh.submitted_run.visibility == Visibility.WITHDRAWN or fresh.upload != Upload.STORED:
            return
        make_change(Change.WITHDRAW, fresh.submitted_run)
        fresh.active_at = timezone.now()
        SUBMITTER.did(fresh, "Withdrew the run.")
