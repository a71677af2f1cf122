"""What a receipt's holder or a maintainer can do to a submission. Each change leaves a line in its timeline."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone

from leaderboard.models import Result, Term, Trust, Visibility, Vocabulary
from leaderboard.names import Names, split_version
from leaderboard.placement import regroup
from leaderboard.revision import changing_board
from submissions import attempts, publishing, receipts, uploads
from submissions.models import Event, Submission, Upload
from submissions.refusals import Refusal
from validation.text import show


@dataclass(frozen=True)
class Actor:
    name: str = ""  # empty for the submitter
    reason: str = ""

    def did(self, submission: Submission, text: str) -> None:
        Event.objects.create(submission=submission, actor=self.name, text=text, reason=self.reason)


SUBMITTER = Actor()


@contextmanager
def _changing(submission: Submission) -> Iterator[Submission]:
    """Gives the submission as it stands now, since a worker may have finished with it meanwhile."""
    with changing_board():
        fresh = attempts.locked(submission.pk)
        yield fresh
        publishing.save(fresh)


def _require(condition: object, message: str) -> None:
    if not condition:
        raise Refusal(409, "not_possible", message)


def _row(submission: Submission) -> Result:
    if submission.result is None:
        raise Refusal(409, "not_possible", "It has no row of its own.")
    return submission.result


def correct(submission: Submission, values: dict[str, Any]) -> None:
    with _changing(submission) as fresh:
        _require(
            fresh.visibility in (Visibility.PUBLIC, Visibility.HELD), f"It was {fresh.visibility}."
        )
        before = {**vars(fresh), **fresh.declared, "replaces": fresh.replaces}
        after = {**values, **values["declared"]}
        changed = [
            name
            for name in after
            if name != "declared" and (after[name] or None) != (before.get(name) or None)
        ]
        settled = fresh.result and fresh.result.harness_confirmed
        _require(not (settled and "harness" in changed), "A maintainer has settled the harness.")
        for name in changed:
            text = f"Changed {name.replace('_', ' ')} from {show(before.get(name, ''), 300)} to {show(after[name], 300)}."
            SUBMITTER.did(
                fresh, f"Declared that it replaces {after[name]}." if name == "replaces" else text
            )
        for name, value in values.items():
            setattr(fresh, name, value)
        if fresh.result and set(changed) - {"contact"}:
            _undo_review(fresh, fresh.result)


def _undo_review(submission: Submission, result: Result) -> None:
    """A review vouches for the description as it stood."""
    submission.was_reviewed = False
    if result.trust == Trust.VERIFIED:
        result.trust = Trust.VALIDATED
        SUBMITTER.did(submission, "The change ended its verified mark.")
    if publishing.needs_review(submission):
        submission.visibility = Visibility.HELD


def share_evidence(submission: Submission, public: bool) -> None:
    with _changing(submission) as fresh:
        _row(fresh).evidence_public = public
        SUBMITTER.did(fresh, f"Made the evidence {'public' if public else 'private'}.")


def withdraw(submission: Submission) -> None:
    if submission.upload == Upload.UPLOADING and uploads.expire(
        submission, "Cancelled the upload."
    ):
        return
    with _changing(submission) as fresh:
        _require(fresh.visibility != Visibility.REMOVED, "A maintainer has removed it already.")
        if fresh.has_archive and fresh.visibility != Visibility.WITHDRAWN:
            fresh.visibility, fresh.active_at = Visibility.WITHDRAWN, timezone.now()
            SUBMITTER.did(fresh, "Withdrew the run.")


def why_no_rerun(submission: Submission) -> str:
    """Nothing if it can be validated again."""
    if not submission.has_archive:
        return "Its archive is not here."
    if submission.visibility == Visibility.WITHDRAWN:
        return "Its author withdrew it."
    return "" if submission.release.installed_at else "Its release is not installed."


def rerun(submission: Submission, actor: Actor) -> None:
    obstacle = why_no_rerun(submission)
    _require(not obstacle, obstacle)
    with transaction.atomic():
        _require(attempts.queue(submission), "It is queued or being validated already.")
        actor.did(submission, "Asked for a new validation.")


def confirm_harness(
    submission: Submission, actor: Actor, harness: str = "", make_known: bool = False
) -> None:
    """Confirms the harness as it stands, or with `harness` corrects it."""
    with _changing(submission) as fresh:
        result = _row(fresh)
        result.placed_harness, result.harness_confirmed = harness or result.placed_harness, True
        name = result.placed_harness or fresh.harness
        is_new = make_known and not Names().find(Vocabulary.HARNESS, name)
        if is_new:
            Term.objects.create(vocabulary=Vocabulary.HARNESS, name=split_version(name)[0])
            regroup()
        verb = "Corrected the harness to" if harness else "Confirmed the harness as"
        actor.did(fresh, f"{verb} {show(name)}{', now a known harness' * is_new}.")


def verify(submission: Submission, actor: Actor, verified: bool = True) -> None:
    with _changing(submission) as fresh:
        _require(not (verified and _row(fresh).is_flagged), "Its latest validation rejected it.")
        _row(fresh).trust = Trust.VERIFIED if verified else Trust.VALIDATED
        _row(fresh).harness_confirmed |= verified
        actor.did(fresh, "Marked it verified." if verified else "Took back the verified mark.")


def publish(submission: Submission, actor: Actor) -> None:
    with _changing(submission) as fresh:
        _require(fresh.visibility == Visibility.HELD, "It is not held for review.")
        fresh.visibility, fresh.was_reviewed = Visibility.PUBLIC, True
        actor.did(fresh, "Reviewed and published it.")


def remove(submission: Submission, actor: Actor) -> None:
    with _changing(submission) as fresh:
        _require(
            fresh.visibility in (Visibility.PUBLIC, Visibility.HELD),
            f"It was {fresh.visibility} already.",
        )
        fresh.visibility, fresh.removal_reason = Visibility.REMOVED, actor.reason
        actor.did(fresh, "Removed it.")


def restore(submission: Submission, actor: Actor) -> None:
    with _changing(submission) as fresh:
        _require(fresh.visibility == Visibility.REMOVED, "It was not removed.")
        fresh.visibility = (
            Visibility.HELD
            if fresh.result and publishing.needs_review(fresh)
            else Visibility.PUBLIC
        )
        fresh.removal_reason = ""
        actor.did(fresh, "Restored it.")


def replace_receipt(submission: Submission, actor: Actor) -> str:
    """Gives the new receipt's path. The old link stops working."""
    with _changing(submission) as fresh:
        token = receipts.issue_token(fresh)
        actor.did(fresh, "Replaced the receipt's link.")
    return receipts.receipt_path(fresh, token)


def lend_archive(submission: Submission, actor: Actor) -> str:
    url = uploads.download_url(submission)
    actor.did(submission, "Took a download link.")
    return url
