"""A diagnosis says whether one part of a deployment works, and what to change if it does not."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db import Error

from leaderboard.refusals import Refusal
from memboard.logs import redact
from submissions.uploads.stores import StoreError


class Broken(Exception):
    """A part does not work. The message says what was found and what to change."""


@dataclass(frozen=True)
class Diagnosis:
    part: str
    works: bool
    message: str

    def __str__(self) -> str:
        return f"{'ok' if self.works else 'FIX':<4}{self.part:<10}{redact(self.message)}"


def diagnose(part: str, trial: Callable[[], str]) -> Diagnosis:
    """Run a trial, which returns what it saw working or raises an error that says what failed."""
    try:
        return Diagnosis(part, True, trial())
    except (Broken, StoreError) as error:
        message = str(error)
    except Refusal as refusal:
        message = refusal.message
    except Error:
        message = "Not tried, since it needs the database."
    return Diagnosis(part, False, " ".join(message.split()))
