"""This module computes a DolphinBench run's two hashes. They are stored, so it must not change.

Nearly all of a run is ingestion, prompts and tool results. They are left out, for speed.
"""

from collections.abc import Iterable
from typing import Any

from validation.content_hash import hash_records
from validation.dolphinbench.conversation import Conversation


class Hashes:
    def __init__(self) -> None:
        self._answers: list[tuple[str, str]] = []
        self._gradings: list[tuple[str, float, list[bool], list[bool]]] = []

    def add_test(
        self, key: str, record: dict[str, Any], conversation: Conversation, judged: list[bool]
    ) -> None:
        """Add a test. `judged` has the judge's verdict on each question that it was asked."""
        calls = [(call["name"], call["arguments"]) for call, _ in conversation.calls]
        reply = record["messages"][-1].get("content")
        self._answers.append((key, hash_records([(calls, reply)])))
        grades = [grade["passed"] for grade in record["grading"]]
        self._gradings.append((key, record["duration_ms"], grades, judged))

    def of_answers(self) -> str:
        """Return the hash of each test's calls and final reply."""
        return hash_records(self._answers)

    def of_content(self, agents: Iterable[tuple[str, str]], sessions: int) -> str:
        """Return the hash of the answers, durations, verdicts, models and number of sessions."""
        gradings = [(key, float(ms), grades, judged) for key, ms, grades, judged in self._gradings]
        return hash_records([*self._answers, *gradings, (sorted(agents), sessions)])
