"""Uninstalling a release without pulling it from under a submission."""

from django.db.models import Q

from leaderboard.models import Release
from leaderboard.releases import uninstall
from leaderboard.revision import changing_board
from submissions.models import OPEN_STATES, Upload
from validation.benchmark import ReleaseError


def uninstall_release(release: Release) -> None:
    with changing_board():
        if release.submissions.filter(
            Q(upload=Upload.UPLOADING) | Q(attempts__state__in=OPEN_STATES)
        ).exists():
            raise ReleaseError(
                f"A run is being uploaded or validated on {release}. Try again once it has ended."
            )
        uninstall(release)
