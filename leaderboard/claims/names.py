"""Claiming a memory system's name, and marking each run under it as its makers' or not."""

from django.db import transaction

from accounts.models import Team
from accounts.teams import locked
from leaderboard.board.lock import board_locked, expire_pages, require_board_lock
from leaderboard.cohorts.spelling import spelling_key
from leaderboard.models import NameClaim, Origin, Provenance, Run
from leaderboard.refusals import not_possible

MOST_OPEN = 5  # of one team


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
    holder = _holder(spelling_key(run.memory)) if run.is_uploaded else None
    if holder is None:
        return ""
    return Provenance.MAKERS if run.team_id == holder.team_id else Provenance.OTHERS


def mark_runs(memory_key: str) -> None:
    require_board_lock()
    runs = Run.objects.filter(memory_key=memory_key, origin=Origin.UPLOADED)
    holder = _holder(memory_key)
    runs.update(provenance=Provenance.OTHERS if holder else "")
    if holder:
        runs.filter(team=holder.team_id).update(provenance=Provenance.MAKERS)
    expire_pages()


def _holder(memory_key: str) -> NameClaim | None:
    return NameClaim.objects.filter(memory_key=memory_key, state=NameClaim.State.GRANTED).first()
