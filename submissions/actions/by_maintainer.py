from django.db import transaction

from leaderboard.cohorts.aliases import Names
from leaderboard.cohorts.assigning import harness_of
from leaderboard.models import Release, Term, Visibility, Vocabulary
from leaderboard.refusals import not_possible
from leaderboard.runs.saving import regroup
from leaderboard.runs.transitions import Change, make_change
from leaderboard.spelling import split_version
from submissions import receipt_links
from submissions.editing import Actor, editing, require_as_seen
from submissions.models import Submission, hash_token
from submissions.queue import attempts
from submissions.queue.verdicts import why_no_rescoring
from submissions.uploads import protocol
from validation.text import show


def why_no_rerun(submission: Submission) -> str:
    """Return why the submission cannot be validated again, or an empty string if it can."""
    if not submission.has_archive:
        return "Its archive is not here."
    if submission.submitted_run.visibility == Visibility.WITHDRAWN:
        return "Its author withdrew it."
    if not submission.release.installed_at:
        return "Its release is not installed."
    return ""


def rerun(submission: Submission, actor: Actor) -> None:
    if obstacle := why_no_rerun(submission):
        raise not_possible(obstacle)
    with transaction.atomic():
        if not attempts.queue(submission):
            raise not_possible("It is queued or being validated already.")
        actor.did(submission, "Asked for a new validation.")


def rescore(submission: Submission, actor: Actor, release: Release) -> None:
    """Queue the stored file to be scored on a corrected release."""
    if obstacle := why_no_rescoring(submission, release):
        raise not_possible(obstacle)
    with transaction.atomic():
        if not attempts.queue(submission, release):
            raise not_possible("It is queued or being validated already.")
        actor.did(submission, f"Asked for it to be scored on {release}.")


def clear(submission: Submission, actor: Actor) -> None:
    with editing(submission) as fresh:
        require_as_seen(fresh, actor)
        make_change(Change.CLEAR, fresh.submitted_run)
        actor.did(fresh, "Accepted its verdicts.")


def confirm_harness(
    submission: Submission, actor: Actor, harness: str = "", make_known: bool = False
) -> None:
    """Confirm the run's harness, correcting it first if `harness` is given."""
    with editing(submission) as fresh:
        require_as_seen(fresh, actor)
        run = fresh.submitted_run
        make_change(Change.CONFIRM_HARNESS, run)
        run.corrected_harness = harness or run.corrected_harness
        name = harness_of(run.main_result or run.all_results[0])
        verb = "Corrected the harness to" if harness else "Confirmed the harness as"
        is_new = make_known and not Names().find(Vocabulary.HARNESS, name)
        if is_new:
            Term.objects.create(vocabulary=Vocabulary.HARNESS, name=split_version(name)[0])
            regroup()
        actor.did(fresh, f"{verb} {show(name)}{', now a known harness' if is_new else ''}.")


def verify(submission: Submission, actor: Actor, verified: bool = True) -> None:
    with editing(submission) as fresh:
        if verified:
            require_as_seen(fresh, actor)
        make_change(Change.VERIFY if verified else Change.UNVERIFY, fresh.submitted_run)
        actor.did(fresh, "Marked it verified." if verified else "Took back the verified mark.")


def publish(submission: Submission, actor: Actor) -> None:
    with editing(submission) as fresh:
        require_as_seen(fresh, actor)
        make_change(Change.PUBLISH, fresh.submitted_run)
        actor.did(fresh, "Reviewed and published it.")


def remove(submission: Submission, actor: Actor) -> None:
    with editing(submission) as fresh:
        make_change(Change.REMOVE, fresh.submitted_run)
        fresh.submitted_run.removal_reason = actor.reason
        actor.did(fresh, "Removed it.")


def restore(submission: Submission, actor: Actor) -> None:
    with editing(submission) as fresh:
        make_change(Change.RESTORE, fresh.submitted_run)
        actor.did(fresh, "Restored it.")


def replace_receipt(submission: Submission, actor: Actor, occasion: str = "") -> str:
    """End the receipt's link, and return the path of a new one.

    A repeat with the same secret `occasion`, as when a page is reloaded, returns the same path.
    """
    token = receipt_links.token_for(submission, occasion)
    with editing(submission) as fresh:
        if fresh.submitted_run.team_id:
            raise not_possible("It belongs to a team, whose members need no receipt.")
        if fresh.token_hash != hash_token(token):
            require_as_seen(fresh, actor)
            fresh.token_hash = hash_token(token)
            fresh.of_same_upload().filter(submitted_run__team=None).update(
                token_hash=fresh.token_hash
            )
            actor.did(fresh, "Replaced the receipt's link.")
    return receipt_links.receipt_path(fresh, token)


def get_download_link(submission: Submission, actor: Actor) -> str:
    url = protocol.download_url(submission)
    actor.did(submission, "Took a download link.")
    return url
