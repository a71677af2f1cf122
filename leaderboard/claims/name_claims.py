"""A team claims a memory system's name, and a maintainer grants or refuses it."""

from django.db import transaction

from accounts.models import Team
from accounts.teams import locked
from leaderboard.board_lock import board_locked
from leaderboard.models import NameClaim
from leaderboard.refusals import not_possible
from leaderboard.runs.provenance import mark_runs
from leaderboard.spelling import spelling_key

MOST_OPEN = 5  # of one team


def claim(team: Team, memory: str, evidence: str) -> None:
    """Claim a name for the team. Asking again replaces the evidence and reopens the claim."""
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
    """Grant or refuse a claim. Refusing a granted claim takes the name back."""
    with board_locked():
        asked.refresh_from_db()
        if asked.state == state:
            raise not_possible(f"It is {state} already.")
        granted = NameClaim.objects.filter(state=NameClaim.State.GRANTED)
        holder = granted.filter(memory_key=asked.memory_key).first()
        if state == NameClaim.State.GRANTED and holder:
            raise not_possible(f"The team {holder.team} has this name. Refuse its claim first.")
        asked.state = state
        asked.decision = reason
        asked.save()
        mark_runs(asked.memory_key)
