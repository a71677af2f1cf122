"""This module adds up one phase of a run: ingestion, execution or grading."""

import math
from typing import Any, cast

from validation.dolphinbench.conversation import Conversation
from validation.dolphinbench.shapes import is_amount
from validation.dolphinbench.usage import Tokens
from validation.report import PhaseTotals, TokenTotals
from validation.sums import percentile, total


class Phase:
    def __init__(self) -> None:
        self.records = self.responses = 0
        self.tokens = [0] * len(Tokens._fields)
        self.durations: list[float] = []  # A record without a duration adds none.
        self.input_tokens: list[int] = []  # Each record has a count, which includes cached input.

    def add(self, conversation: Conversation, duration: Any) -> None:
        self.records += 1
        self.responses += len(conversation.responses)
        self.tokens = list(map(sum, zip(self.tokens, *conversation.tokens, strict=True)))
        self.input_tokens.append(sum(tokens.all_input for tokens in conversation.tokens))
        if is_amount(duration) or duration == math.inf:
            self.durations.append(float(duration))

    def is_finite(self) -> bool:
        return math.isfinite(total(self.durations)) and all(map(is_amount, self.tokens))

    def summary(self) -> PhaseTotals:
        all_timed = len(self.durations) == self.records
        return {
            "records": self.records,
            "model_responses": self.responses,
            "tokens": cast(TokenTotals, Tokens(*self.tokens)._asdict()),
            "total_duration_ms": total(self.durations) if all_timed else None,
            "median_duration_ms": percentile(self.durations, 0.5) if self.durations else None,
        }
