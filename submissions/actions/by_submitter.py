"""What a receipt's holder can do."""

from dataclasses import asdict

from django.utils import timezone

from leaderboard.models import Description, Visibility
from leaderboard.refusals import not_possible
from leaderboard.runs.transitions import Change, is_verified, make_change
from submissions.actions.editing import SUBMITTER, editing
from submissions.form.fields import Details
from submissions.models import Submission, Upload
from submissions.uploads import protocol
from validation.text import show


def correct(submission: Submission, details: Details) -> None:
    with editing(submission) as fresh:
        run = fresh.submitted_run
        make_change(Change.EDIT, run)
        before = _by_field(run.description, fresh.contact)
        after = _by_field(details.description, details.contact)
        changed = [name for name in after if after[name] != before.get(name, "")]
        if "harness" in changed and run.harness_confirmed:
            raise not_possible("A maintainer has settled the harness.")
        for name in changed:
            old = show(before.get(name, ""), 300)
            new = show(after[name], 300)
            SUBMITTER.did(fresh, f"Changed {name.replace('_', ' ')} from {old} to {new}.")
        run.describe(details.description)
        fresh.contact = details.contact
        if details.replaces and details.replaces != fresh.replaces:
            fresh.replaces = details.replaces
            changed.append("replaces")
            SUBMITTER.did(fresh, f"Declared that it replaces {details.replaces}.")
        if set(changed) - {"contact"}:
            if is_verified(run):
                SUBMITTER.did(fresh, "The change ended its verified mark.")
            make_change(Change.REDESCRIBE, run)


def _by_field(description: Description, contact: str) -> dict[str, str]:
    values = asdict(description)
    declared = values.pop("declared")
    return {**values, "contact": contact, **declared}


def share_evidence(submission: Submission, public: bool) -> None:
    with editing(submission) as fresh:
        make_change(Change.SHARE if public else Change.UNSHARE, fresh.submitted_run)
        SUBMITTER.did(fresh, f"Made the evidence {'public' if public else 'private'}.")


def cancel_upload(submission: Submission) -> bool:
    """Gives whether there was an unfinished upload to cancel."""
    return protocol.expire(submission, "Cancelled the upload.", by=SUBMITTER)


def withdraw(submission: Submission) -> None:
    """It may be repeated."""
    if submission.upload == Upload.UPLOADING and cancel_upload(submission):
        return
    with editing(submission) as fresh:
        if fresh.submitted_run.visibility == Visibility.WITHDRAWN or not fresh.has_archive:
            return
        make_change(Change.WITHDRAW, fresh.submitted_run)
        fresh.active_at = timezone.now()
        SUBMITTER.did(fresh, "Withdrew the run.")
