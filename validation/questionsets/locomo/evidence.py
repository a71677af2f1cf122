"""This module reads LoCoMo's ids of turns and sessions, and a question's evidence."""

import re
from typing import Any

from validation.questionsets.recorded.retrieved import Unit, without_part
from validation.questionsets.values import Row

_TURN = re.compile(r"(?<![a-z0-9])D([0-9]{1,4})[:_]([0-9]{1,4})(?![0-9])", re.I)
_SESSION = re.compile(r"(?<![a-z0-9])(?:D|S|session[ _-]?)([0-9]{1,4})$", re.I)


def _turns_in(text: str) -> list[str]:
    """Spell each turn as the conversation does, so `D30:05` becomes `D30:5`."""
    return [f"D{int(session)}:{int(turn)}" for session, turn in _TURN.findall(text)]


def _turn(text: str) -> str:
    turns = _turns_in(text)
    return turns[0] if len(turns) == 1 else ""


def _session(text: str) -> str:
    """Read `session_3`, `S3`, `D3` and the turn `D3:7` as the session `D3`."""
    match = _SESSION.search(without_part(text))
    return f"D{int(match[1])}" if match else ""


def _counts_from_zero(own: str) -> bool:
    return own.startswith("D0") or own.endswith(":0")


UNITS = (Unit("turn", _turn, _counts_from_zero), Unit("session", _session, _counts_from_zero))


def turns_of(conversation: Row) -> set[str]:
    sessions = [one for one in conversation.get("conversation", {}).values() if type(one) is list]
    return {_turn(str(turn.get("dia_id"))) for session in sessions for turn in session}


def evidence_of(listed: Any, turns: set[str]) -> list[str]:
    """Return the turns that a question lists. One string may name several, or one that is none."""
    return [turn for turn in dict.fromkeys(_turns_in(str(listed))) if turn in turns]
