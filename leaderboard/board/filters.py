"""A reader narrows a board with these filters, which its pages, the API and the CSV all take."""

import re
from typing import Self

from django.http import QueryDict
from ninja import Field, Schema
from pydantic import field_validator

from leaderboard.models import Provenance, Trust

APART = "apart"
YES = ("yes", "true", "1")
NO = ("no", "false", "0")
SITE = "site"
SUBMITTED = "submitted"
CHOICES = {
    "trust": tuple(Trust.values),
    "confirmed": YES + NO,
    "judge": (SITE, SUBMITTED),
    "by": tuple(Provenance.values),
}
LONGEST = 200
_JUDGE_ID = re.compile("[0-9a-f]{16}")


class Filters(Schema):
    release: str = Field(
        default="",
        description="A release's name, or the start of its hash. Default: the current one.",
    )
    harness: str = Field(default="", description="A harness, under any of its aliases.")
    model: str = Field(
        default="", description="An agent or reader model, under any of its aliases."
    )
    memory: str = Field(
        default="", description="A memory system's name. Case and punctuation do not matter."
    )
    trust: str = Field(default="", description=f"One of {', '.join(Trust.values)}.")
    confirmed: str = Field(default="", description="yes or no: whether the harness is confirmed.")
    by: str = Field(
        default="", description="makers or others: whose run it is, where a team holds the name."
    )
    judge: str = Field(
        default="",
        description="site for the results by the current site judge, or a retired judge's id. "
        "Default: submitted, each run's own.",
    )
    q: str = Field(
        default="", description="Words to find in the memory system, the run's name or the cohort."
    )
    cohort: str = Field(
        default="",
        description="One cohort's id, or apart for the runs that have no cohort to rank in.",
    )
    sort: str = Field(
        default="",
        description="score, memory, cost, latency, p95, input_tokens, answer_words or a metric. "
        "A minus before it reverses it.",
    )

    @field_validator("*")
    @classmethod
    def _tidy(cls, value: object) -> object:
        return value.replace("\0", "").strip()[:LONGEST] if isinstance(value, str) else value

    @field_validator(*CHOICES)
    @classmethod
    def _in_lower_case(cls, value: str) -> str:
        return value.lower()

    @classmethod
    def parse(cls, parameters: QueryDict) -> Self:
        return cls(**{name: parameters.get(name, "") for name in Filters.model_fields})

    @property
    def mistakes(self) -> dict[str, str]:
        """Return a message for each filter whose value is not among its fixed choices."""
        mistakes = {
            name: f"Expected one of {', '.join(choices)}"
            for name, choices in CHOICES.items()
            if getattr(self, name) not in ("", *choices)
        }
        if _JUDGE_ID.fullmatch(self.judge):
            del mistakes["judge"]
        return mistakes

    @property
    def wants_confirmed(self) -> bool | None:
        return self.confirmed in YES if self.confirmed in YES + NO else None

    @property
    def is_filtered(self) -> bool:
        return any(
            (self.harness, self.model, self.memory, self.trust, self.confirmed, self.by, self.q)
        )
