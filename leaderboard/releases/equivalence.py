"""Releases whose results rank together, as when upstream changes only its code."""

from django.db.models import Count, Q

from leaderboard.board.lock import changing_board
from leaderboard.models import Origin, Release, Result
from leaderboard.runs.lineages import link
from leaderboard.runs.saving import regroup
from validation.benchmark import ReleaseError


def declare_equivalent(releases: list[Release]) -> None:
    """Their results rank together from now on. One release alone stands by itself again."""
    if len({release.benchmark for release in releases}) > 1:
        raise ReleaseError("Releases of different benchmarks cannot be equivalent.")
    if len({release.is_synthetic for release in releases}) > 1:
        raise ReleaseError("Synthetic results never rank with real ones.")
    first, *others = sorted(releases, key=lambda release: (not release.is_current, release.pk))
    with changing_board():
        if others:
            _join(others, first.board_id)
        else:
            _set_apart(first)
        regroup()


def _join(releases: list[Release], board_id: int) -> None:
    boards = [release.board_id for release in releases]
    joining = Release.objects.filter(Q(pk__in=boards) | Q(same_as__in=boards))
    joining.exclude(pk=board_id).update(same_as=board_id)
    _link_twins(board_id)


def _set_apart(release: Release) -> None:
    """If others had joined its board, the oldest of them takes its place."""
    heir = release.equivalents.order_by("pk").first()
    if heir:
        release.equivalents.update(same_as=heir)
    Release.objects.filter(pk=(heir or release).pk).update(same_as=None)


def _link_twins(board_id: int) -> None:
    """An archive that was accepted on two of the releases keeps one row."""
    uploads = Result.objects.on_board(board_id).filter(scored_run__origin=Origin.UPLOADED)
    archives = uploads.values_list("scored_run__archive_sha256", "scored_run__key_in_archive")
    for sha256, key, _ in archives.annotate(count=Count("pk")).filter(count__gt=1):
        link(uploads.filter(scored_run__archive_sha256=sha256, scored_run__key_in_archive=key))
