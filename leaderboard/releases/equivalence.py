"""Equivalent releases rank their results together, as when a benchmark changes only its code."""

from django.db.models import Count, Q

from leaderboard.board_lock import changing_board
from leaderboard.models import Origin, Release, Result
from leaderboard.runs.lineages import link
from leaderboard.runs.saving import regroup
from validation.benchmark import ReleaseError


def declare_equivalent(releases: list[Release]) -> None:
    """Rank these releases' results together. Given one release, separate it from any others."""
    if len({release.benchmark for release in releases}) > 1:
        raise ReleaseError("Releases of different benchmarks cannot be equivalent.")
    if len({release.is_synthetic for release in releases}) > 1:
        raise ReleaseError("Synthetic results never rank with real ones.")
    if len({release.spec.score_label for release in releases}) > 1:
        raise ReleaseError("Releases that are scored in different ways cannot be equivalent.")
    first, *others = sorted(releases, key=lambda release: (not release.is_current, release.pk))
    with changing_board():
        if others:
            _require_no_run_on_two(releases)
            _join(others, first.board_id)
        else:
            _set_apart(first)
        regroup()


def _require_no_run_on_two(releases: list[Release]) -> None:
    boards = [release.board_id for release in releases]
    by_run = Result.objects.filter(cohort__release__in=boards).values("scored_run")
    if by_run.annotate(boards=Count("cohort__release", distinct=True)).filter(boards__gt=1):
        raise ReleaseError(
            "Runs of one have been scored on the other, as on a corrected release. "
            "Together they would rank twice."
        )


def _join(releases: list[Release], board_id: int) -> None:
    boards = [release.board_id for release in releases]
    joining = Release.objects.filter(Q(pk__in=boards) | Q(same_as__in=boards))
    joining.exclude(pk=board_id).update(same_as=board_id)
    _link_twins(board_id)


def _set_apart(release: Release) -> None:
    """Give the release its own board. If others had joined it, the oldest now leads those."""
    heir = release.equivalents.order_by("pk").first()
    if heir:
        release.equivalents.update(same_as=heir)
    Release.objects.filter(pk=(heir or release).pk).update(same_as=None)


def _link_twins(board_id: int) -> None:
    """Link the copies of a run that was accepted on two of the releases, so it has one row."""
    uploads = Result.objects.on_board(board_id).filter(
        scored_run__origin=Origin.UPLOADED, scored_run__kept_private=False
    )
    for identity in (("archive_sha256", "key_in_archive"), ("content_sha256",)):
        fields = [f"scored_run__{name}" for name in identity]
        known = uploads.exclude(**{fields[0]: ""}).values(*fields)
        counted = known.annotate(releases=Count("scored_run__release", distinct=True))
        for twins in counted.filter(releases__gt=1):
            link(uploads.filter(**{field: twins[field] for field in fields}))
