"""Open the retrieval boards, whose releases are those of the benchmark that has the questions.

A retrieval release has the hash of its source release. It keeps no files, since its index is made
from its source's.
"""

import logging

from django.db.models import Q, QuerySet

from leaderboard.board_lock import board_locked, changing_board
from leaderboard.models import Release, ReleaseIndex
from leaderboard.questions.indexing import index_of, store_index
from validation.benchmark import ReleaseError
from validation.questionsets.retrieval import retrieval_index
from validation.registry import BENCHMARKS
from validation.version import validator_version

log = logging.getLogger(__name__)
_RETRIEVAL_KEYS = {
    benchmark.uses_questions_of: key
    for key, benchmark in BENCHMARKS.items()
    if benchmark.uses_questions_of
}
_COPIED = ("name", "sha256", "installed_at", "is_synthetic", "disclosure")


def with_same_questions(release: Release) -> QuerySet[Release]:
    """Return the release together with its retrieval release, or with its source."""
    source = release.spec.uses_questions_of or release.benchmark
    keys = [source, _RETRIEVAL_KEYS.get(source)]
    installed = Q(benchmark__in=keys, sha256=release.sha256, installed_at__isnull=False)
    return Release.objects.filter(installed | Q(pk=release.pk))


def open_retrieval_board(source: Release) -> None:
    """Install or renew the source's retrieval release, if it has one and lists its evidence."""
    if source.benchmark not in _RETRIEVAL_KEYS:
        return
    try:
        index = retrieval_index(index_of(source))
    except ReleaseError:
        return
    key = _RETRIEVAL_KEYS[source.benchmark]
    with changing_board():
        releases = Release.objects.filter(benchmark=key)
        release = releases.filter(sha256=source.sha256).first()
        release = release or releases.filter(name__iexact=source.name).first()
        release = release or Release(benchmark=key)
        if not release.installed_at:
            release.closed_on = source.closed_on
            release.closing_note = source.closing_note
        for name in _COPIED:
            setattr(release, name, getattr(source, name))
        if not source.is_synthetic and not releases.filter(is_current=True).exists():
            release.is_current = True
        release.save()
        store_index(release, index)


def open_retrieval_boards() -> None:
    """Give each installed release its retrieval release, as this version of the code makes it."""
    with board_locked():
        sources = Release.objects.filter(benchmark__in=_RETRIEVAL_KEYS).exclude(installed_at=None)
        for source in sources:  # A benchmark's current release comes first.
            compiler = validator_version(BENCHMARKS[_RETRIEVAL_KEYS[source.benchmark]])
            releases = with_same_questions(source).exclude(pk=source.pk)
            if not ReleaseIndex.objects.filter(release__in=releases, compiler=compiler).exists():
                open_retrieval_board(source)
            if not releases.exists() and not Release.objects.filter(files=source.pk).exists():
                log.warning(
                    "%s has no retrieval board, since its question file was not kept. "
                    "To open one, add or fetch that release again.",
                    source,
                )
