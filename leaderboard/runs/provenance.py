"""Mark each upload as its makers' or a third party's, where a team holds its system's name."""

import re
import unicodedata
from collections.abc import Iterator

from django.db.models import Q

from leaderboard.board_lock import expire_pages, require_board_lock
from leaderboard.cohorts.studies import review_studies
from leaderboard.models import Cohort, NameClaim, Origin, Provenance, Run
from leaderboard.spelling import spelling_key

_WORD = re.compile(r"[^\W_]+|\+")
# A lone 0 is no version, so that Mem0 is not taken for a version of Mem.
_JOINED_VERSION = re.compile(r"(?<=[^\W_])v\d+$|(?<=[^\W\d_])[1-9]\d*$", re.IGNORECASE)
# The Cyrillic, Greek and Armenian letters that a reader takes for Latin ones.
_LOOK_ALIKES = str.maketrans(
    "АВЕЅІЈКМНОРСТУХԚԜӀаеѕіјорсухԁһԛԝӏ" + "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧαικνορυϳ" + "ՕՍօսոհ",
    "ABESIJKMHOPCTYXQWIaesijopcyxdhqwl" + "ABEZHIKMNOPTYXaikvopuj" + "OUounh",
)


def provenance_of(run: Run) -> str:
    """Return whose upload this is. A published row gets no mark, since its source says that."""
    return _provenance(run.memory, run.team_id, _granted()) if run.is_uploaded else ""


def mark_runs(memory_key: str) -> None:
    """Update the provenance of each upload whose name may contain this name."""
    require_board_lock()
    granted = _granted()
    is_beyond_ascii = Q(memory__regex="[^ -~]")
    may_contain = Q(memory_key__contains=memory_key) | is_beyond_ascii
    runs = Run.objects.filter(may_contain, origin=Origin.UPLOADED)
    for memory, team_id in set(runs.values_list("memory", "team")):
        provenance = _provenance(memory, team_id, granted)
        runs.filter(memory=memory, team=team_id).update(provenance=provenance)
    review_studies(Cohort.objects.filter(results__scored_run__in=runs))
    expire_pages()


def mark_all_runs() -> None:
    for granted in _granted():
        mark_runs(granted.memory_key)


def _provenance(memory: str, team_id: object, granted: list[NameClaim]) -> str:
    """Go by the first granted name within `memory`, and by the longest if two start together."""
    for spelling in (memory, _in_plain_latin(memory)):
        key = spelling_key(spelling)
        holders = {each.memory_key: each.team_id for each in granted if each.memory_key in key}
        for name in _names_within(spelling) if holders else ():
            if name in holders:
                return Provenance.MAKERS if team_id == holders[name] else Provenance.OTHERS
    return ""


def _in_plain_latin(memory: str) -> str:
    """Return the name as a reader may take it, without accents or other alphabets' look-alikes."""
    letters = unicodedata.normalize("NFKD", memory)
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return unaccented.translate(_LOOK_ALIKES)


def _names_within(memory: str) -> Iterator[str]:
    """Yield the spelling key of each stretch of whole words, with and without a version.

    “Zebramem v2”, “Zebramem2” and “Official Zebramem” hold “Zebramem”, but “Zebramemory” does not.
    """
    yield spelling_key(memory)
    memory = unicodedata.normalize("NFKC", memory)
    words = list(_WORD.finditer(memory))
    for position, first in enumerate(words):
        for last in reversed(words[position:]):
            name = memory[first.start() : last.end()]
            yield spelling_key(name)
            yield spelling_key(_JOINED_VERSION.sub("", name))


def _granted() -> list[NameClaim]:
    return list(NameClaim.objects.filter(state=NameClaim.State.GRANTED))
