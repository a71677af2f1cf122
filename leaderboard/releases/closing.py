"""Close a release to new runs, or reopen it. A closed release keeps its board."""

from datetime import date

from leaderboard.board_lock import changing_board
from leaderboard.models import Release
from leaderboard.site import offered_benchmarks
from validation.benchmark import ReleaseError


def close(release: Release, on: date, note: str, successor: Release | None = None) -> None:
    """Close the release from the given day. Uploads that have begun by then may still finish."""
    if successor and (successor == release or successor.benchmark != release.benchmark):
        raise ReleaseError(f"The successor of {release} must be another of its releases.")
    if successor and successor.is_synthetic and not release.is_synthetic:
        raise ReleaseError("A synthetic release cannot succeed a real one.")
    _set(release, closed_on=on, closing_note=note, successor=successor)


def reopen(release: Release) -> None:
    if release.closed_on is None:
        raise ReleaseError(f"{release} is not closed.")
    _set(release, closed_on=None, closing_note="", successor=None)


def _set(release: Release, **fields: object) -> None:
    with changing_board():
        Release.objects.filter(pk=release.pk).update(**fields)


def open_releases() -> list[Release]:
    """Return the releases that take uploads, for all the benchmarks that the site offers."""
    offered = Release.objects.filter(benchmark__in=offered_benchmarks())
    return [release for release in offered if release.installed_at and not release.is_closed]
