"""A submission and its run change together, and each change adds a line to the timeline."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from leaderboard.board_lock import board_locked
from leaderboard.claims import carrying
from leaderboard.models import Result
from leaderboard.refusals import not_possible
from leaderboard.runs import lineages
from leaderboard.runs.saving import save_run
from submissions.models import Event, Submission


@dataclass(frozen=True)
class Actor:
    name: str = ""  # It is empty for the submitter.
    reason: str = ""
    saw: str = ""  # This was the submission's `fingerprint` when they looked at it.

    def did(self, submission: Submission, text: str) -> None:
        Event.objects.create(submission=submission, actor=self.name, text=text, reason=self.reason)


SUBMITTER = Actor()
SYSTEM = Actor(Event.SYSTEM)
REPLACED = "Another run replaced it on the board."
BACK_ON_THE_BOARD = "It is back on the board, since no public run replaces it any more."


def locked(key: str) -> Submission:
    return Submission.objects.select_for_update().get(pk=key)


@contextmanager
def editing(submission: Submission) -> Iterator[Submission]:
    """Lock the submission, yield a fresh copy of it, and then save that copy with its run."""
    with board_locked():
        fresh = locked(submission.pk)
        yield fresh
        save_with_run(fresh)


def save_with_run(submission: Submission) -> None:
    run = submission.submitted_run
    with announcing(submission):
        save_run(run)
        earlier = submission.replaces
        if run.is_accepted and not run.kept_private and earlier and earlier.result:
            lineages.replace(earlier.submitted_run, run)
            carrying.carry_through_lineage(run)
            submission.replaces = None  # The link is made only once, so that unlinking lasts.
        if run.is_accepted and not run.kept_private:
            carrying.carry_from_withdrawn(run)
    submission.save()


@contextmanager
def announcing(submission: Submission) -> Iterator[None]:
    """Add a line to the timeline of each other run whose row this block lists or unlists."""
    linked = filter(None, [submission, submission.replaces])
    others = Result.objects.filter(
        scored_run__lineage__in=[each.submitted_run.lineage for each in linked]
    ).exclude(scored_run=submission.submitted_run)
    before = dict(others.values_list("scored_run", "is_listed"))
    yield
    for other in Submission.objects.filter(submitted_run__in=before):
        if other.result and other.result.is_listed != before[other.submitted_run_id]:
            SYSTEM.did(other, BACK_ON_THE_BOARD if other.result.is_listed else REPLACED)


def fingerprint(submission: Submission) -> str:
    """Return a hash of everything that a maintainer's decision rests on."""
    run = submission.submitted_run
    result = submission.result
    seen = [
        run.description,
        run.corrected_harness,
        run.lineage,
        run.generation,
        submission.replaces_id,
        submission.token_hash,
        result and (result.score, result.items, result.observed, result.screen),
        sorted(each.score for each in run.all_results if each.is_rescored and not each.judge),
    ]
    return hashlib.sha256(repr(seen).encode()).hexdigest()[:16]


def require_as_seen(submission: Submission, actor: Actor) -> None:
    if actor.saw and actor.saw != fingerprint(submission):
        raise not_possible("It has changed since you opened it. Look at it again.")
