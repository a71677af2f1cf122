"""What every layout is read into: a run and its items."""

from dataclasses import dataclass, field
from typing import Any

from validation.findings import Findings, Place
from validation.report import Costs


@dataclass(slots=True)
class Item:
    """One question as a run answered it. Its lists have an element for each pass."""

    id: str
    answers: list[str] = field(default_factory=list)  # empty if the file leaves them out
    scores: list[float] = field(default_factory=list)  # from 0 to 1; empty if it was not judged
    reason: str = ""
    # The benchmark's own. The engine reads only "failure", how the item failed if it did, and
    # "shortfall", what it lacks if it is right.
    extra: dict[str, Any] = field(default_factory=dict)
    mismatch: str = ""  # the code of a note, if its row's id and question text disagree
    passes: list["Item"] = field(default_factory=list)  # the rows that it joins, if several
    pass_index: int = 0  # for a row that repeats a question, which of its passes it repeats
    unscored_verdict: float | None = None  # for a question that the benchmark leaves out


@dataclass
class Run:
    """Conditions and claims are as the file has them, so they may be of any JSON type."""

    items: list[Item]
    conditions: dict[str, Any] = field(default_factory=dict)
    claimed: Any = None  # the file's own overall score
    claimed_scale: int = 1  # what a perfect score is in that figure
    claimed_items: Any = None
    merged: int = 0  # rows that come from another run
    judge_repeats: bool = False  # its passes judge one answer several times
    ceiling: bool = False
    figures: Costs = field(default_factory=Costs)
    evidence: dict[str, str] = field(default_factory=dict)  # how it was read, by heading
    mentions_oracle: bool = False  # in a name or a field, which may or may not mean the variant
    ran_on_oracle: bool = False  # the field that names its data says so
    rated: bool = False  # the benchmark's `judge` only adds up ratings that the file records
    # The verdicts on questions that the benchmark leaves out, with None where one is not known.
    left_out: list[float | None] = field(default_factory=list)


def at_question(findings: Findings, key: str) -> Place:
    """For an id of the release, which is safe to print."""
    return findings.at(f"questions/{key}")
