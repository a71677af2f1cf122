"""These models store how a result did on each question, and the evidence for that.

A table row for each outcome would be 15 million rows at 10,000 runs of 1,540 questions. So outcomes
are one character each, which the database can pick out by position, and evidence is compressed in
blocks of a few questions.
"""

import json
import zlib
from typing import NamedTuple

from django.db import models

from leaderboard.models.result import Result
from validation.report import Line

NOT_ASKED = "-"
FIRST_MARK = ord("0")
QUESTIONS_PER_BLOCK = 32


class Item(NamedTuple):
    """An item is one question together with how a result did on it."""

    id: str
    group: str
    score: float
    failure: str

    @property
    def outcome(self) -> str:
        if self.score == 1:
            return "passed"
        return "partial" if self.score else "failed"

    @property
    def has_remark(self) -> bool:
        """Return whether the item passed, but fell short in a way that a metric counts."""
        return self.score == 1 and bool(self.failure)

    @property
    def short_id(self) -> str:
        return self.id.removeprefix(f"{self.group}/")


class Outcomes(models.Model):
    result = models.OneToOneField(Result, models.CASCADE, primary_key=True, related_name="outcomes")
    # Each question has one character, at its position. "0" stands for the first of `kinds`.
    marks = models.TextField()
    kinds = models.JSONField()  # each distinct pair of score and failure

    class Meta:
        verbose_name_plural = "outcomes"

    def __str__(self) -> str:
        return f"Outcomes of {self.result_id}"

    @property
    def items(self) -> list[Item]:
        """Return the items that the run was asked, in the release's order."""
        questions = self.result.release.questions.values_list("key", "group")
        return [
            Item(key, group, *self.kinds[ord(mark) - FIRST_MARK])
            for (key, group), mark in zip(questions, self.marks, strict=False)
            if mark != NOT_ASKED
        ]

    @property
    def lines(self) -> dict[str, list[dict[str, object]]]:
        """Return all the evidence, by question. A page should read one block instead."""
        return {
            key: [vars(line) for line in lines]
            for block in self.result.evidence_blocks.all()
            for key, lines in block.read().items()
        }


class EvidenceBlock(models.Model):
    """A block holds the evidence for neighbouring questions. It is private unless shared."""

    result = models.ForeignKey(
        Result, models.CASCADE, related_name="evidence_blocks", db_index=False
    )
    number = models.PositiveIntegerField()  # a question's position // QUESTIONS_PER_BLOCK
    compressed_json = models.BinaryField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=("result", "number"), name="evidence_block")]

    def __str__(self) -> str:
        return f"Evidence {self.number} of {self.result_id}"

    def read(self) -> dict[str, list[Line]]:
        stored = json.loads(zlib.decompress(self.compressed_json))
        return {key: [Line(**line) for line in lines] for key, lines in stored.items()}

    def write(self, evidence: dict[str, list[Line]]) -> None:
        self.compressed_json = zlib.compress(json.dumps(evidence, default=vars).encode())
