"""Claiming a memory system's name, and marking each run under it as its makers' or not."""

import re
import unicodedata
from collections.abc import Iterator

from django.db import transaction

from accounts.models import Team
from accounts.teams import locked
from leaderboard.board.lock import board_locked, expire_pages, require_board_lock
from leaderboard.cohorts.spelling import spelling_key
from leaderboard.models import NameClaim, Origin, Provenance, Run
from leaderboard.refusals import not_possible

MOST_OPEN = 5  # of one team
_WORD = re.compile(r"[^\W_]+|\+")
# A lone 0 is no version, so that Mem0 is not taken for a version of Mem.
_JOINED_VERSION = re.compile(r"(?<=[^\W_])v\d+$|(?<=[^\W\d_])[1-9]\d*$", re.IGNORECASE)


def claim(team: Team, memory: str, evidence: str) -> None:
    """Asking again for a name replaces the evidence, and reopens a refused claim."""
    with transaction.atomic():
        locked(Team.objects.filter(pk=team.pk))
        asked = team.claims.filter(memory_key=spelling_key(memory)).first() or NameClaim(team=team)
        if asked.state == NameClaim.State.GRANTED:
            raise not_possible("Your team has this name already.")
        if team.claims.filter(state=NameClaim.State.OPEN).exclude(pk=asked.pk).count() >= MOST_OPEN:
            raise not_possible(f"A team can have {MOST_OPEN} claims waiting. Let one be decided.")
        asked.memory = memory
        asked.evidence = evidence
        asked.state = NameClaim.State.OPEN
        asked.decision = ""
        asked.save()


def decide(asked: NameClaim, state: NameClaim.State, reason: str) -> None:
    """Refusing a granted claim takes the name back."""
    with board_locked():
        asked.refresh_from_db()
        if asked.state == state:
            raise not_possible(f"It is {state} already.")
        holder = _holder(asked.memory_key)
        if state == NameClaim.State.GRANTED and holder:
            raise not_possible(f"The team {holder.team} has this name. Refuse its claim first.")
        asked.state = state
        asked.decision = reason
        asked.save()
        mark_runs(asked.memory_key)


def provenance_of(run: Run) -> str:
    """Nothing for a figure that was published elsewhere, whose source says whose it is."""
    return _provenance(run.memory, run.team_id, _granted()) if run.is_uploaded else ""


def mark_runs(memory_key: str) -> None:
    """Mark again each upload whose name may hold this one."""
    require_board_lock()
    granted = _granted()
    runs = Run.objects.filter(memory_key__contains=memory_key, origin=Origin.UPLOADED)
    for memory, team_id in set(runs.values_list("memory", "team")):
        provenance = _provenance(memory, team_id, granted)
        runs.filter(memory=memory, team=team_id).update(provenance=provenance)
    expire_pages()


def mark_all_runs() -> None:
    for granted in _granted():
        mark_runs(granted.memory_key)


def _provenance(memory: str, team_id: object, granted: list[NameClaim]) -> str:
    """Of several granted names in a run's name, the first counts, and then the longest."""
    key = spelling_key(memory)
    holders = {each.memory_key: each.team_id for each in granted if each.memory_key in key}
    for name in _names_within(memory) if holders else ():
        if name in holders:
            return Provenance.MAKERS if team_id == holders[name] else Provenance.OTHERS
    return ""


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


def _holder(memory_key: str) -> NameClaim | None:
    return NameClaim.objects.filter(memory_key=memory_key, state=NameClaim.State.GRANTED).first()
