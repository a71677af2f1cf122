"""Find the earlier releases that a release corrects, and what it changes in them."""

from dataclasses import dataclass
from functools import lru_cache

from leaderboard.models import Release, Result
from validation.benchmark import Question
from validation.questionsets.corrections import compare_releases
from validation.text import counted


@dataclass(frozen=True)
class _Predecessor:
    release: Release
    changes: tuple[str, ...]  # each a phrase, such as "removes 2 questions"


def predecessors_of(release: Release, releases: list[Release]) -> list[_Predecessor]:
    """Return the releases that name this one as successor, or whose runs were rescored on it."""
    found = []
    for other in releases:
        is_same_kind = other.is_synthetic == release.is_synthetic
        if other.board_id == release.board_id or not other.sha256 or not is_same_kind:
            continue
        rescored = Result.objects.public().filter(release=release, scored_run__release=other)
        if other.successor_id == release.pk or rescored.exists():
            changes = _changes(other, release, (other.sha256, release.sha256))
            found.append(_Predecessor(other, changes))
    return found


@lru_cache(maxsize=32)
def _changes(earlier: Release, corrected: Release, hashes: tuple[str, str]) -> tuple[str, ...]:
    """Describe the changes. The `hashes` are only there to be part of the cache's key."""
    columns = ("key", "group", "text", "gold")
    old = [Question(*row) for row in earlier.questions.values_list(*columns)]
    new = [Question(*row) for row in corrected.questions.values_list(*columns)]
    if not old or not new:
        return ()
    correction = compare_releases(old, new)
    counts = {
        "removes": len(correction.removed),
        "adds": correction.added,
        "rewords": len(correction.reworded),
        "changes the gold of": len(correction.with_new_gold),
    }
    noun = corrected.spec.item_noun
    return tuple(f"{verb} {counted(count, noun)}" for verb, count in counts.items() if count)
