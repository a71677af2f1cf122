"""This module reads `ingestion.json`, in which the agent takes in one history message a session."""

from typing import Any

from validation.benchmark import Index
from validation.dolphinbench import calls
from validation.dolphinbench.conversation import Conversation
from validation.dolphinbench.document import Document
from validation.dolphinbench.layout import INGESTION, RunSource
from validation.dolphinbench.release import turn_hash
from validation.findings import Findings, Place
from validation.text import show


class Ingestion(Document):
    file = INGESTION
    prefix = "ingestion"
    noun = "session"

    def __init__(self, archive: RunSource, index: Index, findings: Findings) -> None:
        sessions = {persona: _numbered(history) for persona, history in index["sessions"].items()}
        super().__init__(archive, sessions, findings)
        self._latest: dict[str, tuple[int, str]] = {}

    def check_record(
        self, place: Place, record: dict[str, Any], conversation: Conversation, expected: Any
    ) -> None:
        if expected:
            order, date, digest = expected
            self._check_order(place, record["persona"], order, record["session_id"])
            for content in conversation.users[:1]:
                if type(content) is not str or turn_hash(content) != digest:
                    _changed(place, content, date)
        if "app_calls" in record:
            logged = record["app_calls"]
            if calls.app_calls_well_formed(place, logged) and conversation.sound:
                calls.check_session_calls(place, logged, calls.conversation_calls(conversation))

    def _check_order(self, place: Place, persona: str, order: int, key: str) -> None:
        latest, latest_key = self._latest.get(persona, (-1, ""))
        if order < latest:
            place.problem(
                "session_order",
                f"This session comes after {latest_key}; each persona's sessions are expected in "
                "release order. Ingest and export them in that order.",
            )
        self._latest[persona] = order, key


def _numbered(history: dict[str, list[str]]) -> dict[str, tuple[int, str, str]]:
    return {
        key: (order, date, digest) for order, (key, (date, digest)) in enumerate(history.items())
    }


def _changed(place: Place, content: Any, date: str) -> None:
    if type(content) is str and content.startswith(f"[{date}] "):
        place.problem(
            "history_message_changed",
            f"The user turn {show(content)} is not the release's message, "
            "stripped of outer white space. Check that the run was made on this release, "
            "and that the harness adds nothing to the turn.",
        )
    else:
        place.problem(
            "history_message_undated",
            f'The user turn is {show(content)}; "[{date}] " and then the release\'s message is '
            "expected. Send each message with its date, as text.",
        )
