"""Find the release that a name means, and set the one that a board opens on."""

from leaderboard.board_lock import changing_board
from leaderboard.models import Release
from leaderboard.releases.retrieval import with_same_questions
from validation.benchmark import OFFICIAL, ReleaseError

SHORTEST_HASH = 8


def installed_releases(benchmark: str) -> list[Release]:
    return list(Release.objects.filter(benchmark=benchmark).exclude(installed_at=None))


def pick(releases: list[Release], name: str) -> Release | None:
    """Find a release by name, start of hash or `official`. No name means the current one."""
    name = name.strip().casefold()
    if not name:
        return next((release for release in releases if release.is_current), None)
    matches = [release for release in releases if release.name.casefold() == name]
    if name == OFFICIAL:
        matches += filter(_is_official, releases)
    if len(name) >= SHORTEST_HASH:
        matches += [release for release in releases if release.sha256.startswith(name)]
    return matches[0] if matches else None


def _is_official(release: Release) -> bool:
    download = release.spec.download
    return download is not None and download.sha256 == release.sha256


def make_current(release: Release) -> None:
    if release.is_synthetic:
        raise ReleaseError("A synthetic release cannot be the current one.")
    with changing_board():
        for each in with_same_questions(release):
            if each == release or each.spec.uses_questions_of:
                Release.objects.filter(benchmark=each.benchmark).update(is_current=False)
                Release.objects.filter(pk=each.pk).update(is_current=True)
