"""Store a release's index and questions, and compile them again when the validator changes."""

import json
import logging
import zlib

from leaderboard.board_lock import changing_board, require_board_lock
from leaderboard.models import Question, Release, ReleaseFiles, ReleaseIndex
from validation.benchmark import Index, ReleaseError
from validation.release_files import compile_packed
from validation.version import validator_version

log = logging.getLogger(__name__)


def index_of(release: Release) -> Index:
    return json.loads(zlib.decompress(ReleaseIndex.objects.get(release=release).compressed_json))


def store_index(release: Release, index: Index) -> None:
    require_board_lock()
    compressed = zlib.compress(json.dumps(index).encode())
    compiler = validator_version(release.spec)
    ReleaseIndex(release=release, compressed_json=compressed, compiler=compiler).save()
    _store_questions(release, index)


def _store_questions(release: Release, index: Index) -> None:
    """Store the questions. Outcomes go by position, so old ones stay put and new ones go last."""
    positions = dict(release.questions.values_list("key", "position"))
    questions = [
        Question(
            release=release,
            position=positions.setdefault(question.id, len(positions)),
            key=question.id,
            group=question.group,
            text=question.text,
            gold=question.gold,
        )
        for question in release.spec.engine().questions(index)
    ]
    Question.objects.bulk_create(
        questions,
        batch_size=500,
        update_conflicts=True,
        unique_fields=("release", "key"),
        update_fields=("group", "text", "gold"),
    )


def recompile_outdated() -> None:
    """Recompile each release whose files are stored, so that it reads as in `memboard check`."""
    for release in Release.objects.exclude(files=None):
        compiler = validator_version(release.spec)
        if ReleaseIndex.objects.filter(release=release, compiler=compiler).exists():
            continue
        packed = bytes(ReleaseFiles.objects.get(release=release).packed)
        try:
            _, index = compile_packed(release.spec, packed)
        except ReleaseError as error:
            log.warning("%s keeps its index, since this version cannot read it: %s", release, error)
            continue
        with changing_board():
            store_index(release, index)
