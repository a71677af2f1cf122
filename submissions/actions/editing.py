"""Changing a submission and its run together, with a line in its timeline for each change."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from leaderboard.board.lock import board_locked
from leaderboard.models import Result
from leaderboard.runs import lineages
from leaderboard.runs.saving import save_run
from submissions.models import Event, Submission


@dataclass(frozen=True)
class Actor:
    name: str = ""  # empty for the submitter
    reason: str = ""

    def did(self, submission: Submission, text: str) -> None:
        Event.objects.create(submission=submission, actor=self.name, text=text, reason=self.reason)


SUBMITTER = Actor()
SYSTEM = Actor(Event.SYSTEM)


def locked(key: str) -> Submission:
    return Submission.objects.select_for_update().get(pk=key)


@contextmanager
def editing(submission: Submission) -> Iterator[Submission]:
    """Gives the submission as it is now, since a worker may have finished with it meanwhile."""
    with board_locked():
        fresh = locked(submission.pk)
        yield fresh
        save_with_run(fresh)


def save_with_run(submission: Submission) -> None:
    save_run(submission.submitted_run)
    earlier = submission.replaces
    if submission.result and earlier and earlier.result:
        lineages.link(Result.objects.filter(pk__in=(submission.result.pk, earlier.result.pk)))
        submission.replaces = None  # carried out once, so that a maintainer's unlinking lasts
    submission.save()
