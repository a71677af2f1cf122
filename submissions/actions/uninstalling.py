"""A release is uninstalled only while no submission depends on it."""

from django.db.models import Q

from leaderboard.board_lock import board_locked
from leaderboard.models import Origin, Release
from leaderboard.releases.installing import uninstall
from leaderboard.releases.retrieval import with_same_questions
from submissions.models import OPEN_STATES, Upload
from validation.benchmark import ReleaseError


def uninstall_release(release: Release) -> None:
    under_way = Q(upload=Upload.UPLOADING) | Q(attempts__state__in=OPEN_STATES)
    with board_locked():
        for each in with_same_questions(release):
            is_rescoring = each.rescorings.filter(state__in=OPEN_STATES).exists()
            awaits_judge = each.runs.exclude(archive_sha256="").filter(
                origin=Origin.UPLOADED, results=None
            )
            if each.submissions.filter(under_way).exists() or is_rescoring or awaits_judge.exists():
                raise ReleaseError(
                    f"A run is being uploaded or validated on {each}. Try again once it has ended."
                )
        uninstall(release)
