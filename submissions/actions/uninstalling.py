"""Uninstalling a release without pulling it from under a submission."""

from django.db.models import Q

from leaderboard.board.lock import board_locked
from leaderboard.models import Release
from leaderboard.releases.installing import uninstall
from submissions.models import OPEN_STATES, Upload
from validation.benchmark import ReleaseError


def uninstall_release(release: Release) -> None:
    under_way = Q(upload=Upload.UPLOADING) | Q(attempts__state__in=OPEN_STATES)
    with board_locked():
        if release.submissions.filter(under_way).exists():
            raise ReleaseError(
                f"A run is being uploaded or validated on {release}. Try again once it has ended."
            )
        uninstall(release)
