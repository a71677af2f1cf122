"""This module defines a run and its items, which every layout is read into."""

from dataclasses import dataclass, field
from typing import Any

from validation.findings import Fault, Findings, Place
from validation.report import Costs, ItemUsage

# If a run's answers and verdicts are in two files, the verdict file's fields start with this.
JUDGES_FILE = "judge file:"


@dataclass(slots=True)
class Item:
    """An item is one question as a run answered it. Its lists have an element for each pass."""

    id: str
    answers: list[str] = field(default_factory=list)  # This is empty if the file has no answers.
    # Each is from 0 to 1. An unjudged item has none.
    scores: list[float] = field(default_factory=list)
    reason: str = ""
    # A benchmark keeps its own values here. The engine reads only "failure", which says how the
    # item failed if it did, and "shortfall", which says what a right item lacks.
    extra: dict[str, Any] = field(default_factory=dict)
    mismatch: str = ""  # This is the code of a note, if the row's id and question text disagree.
    passes: list["Item"] = field(default_factory=list)  # These are its rows, if it joins several.
    pass_index: int = 0  # If its row repeats a question, it repeats this pass of it.
    unscored_verdict: float | None = None  # This is the verdict on a question outside the score.
    # These are the file's rows that it was read from, which may record usage and retrieved ids.
    rows: list[dict[str, Any]] = field(default_factory=list, compare=False, repr=False)
    # On a corrected release, this is the question's entry in the release that the run was made on.
    as_asked: dict[str, Any] = field(default_factory=dict, compare=False, repr=False, kw_only=True)
    usage: ItemUsage = field(default_factory=dict)
    why_wrong: str = ""  # If the answer is wrong, this says how much evidence was retrieved.


@dataclass
class Run:
    """A run keeps its conditions and claims as the file has them, so they may be of any type."""

    items: list[Item]
    conditions: dict[str, Any] = field(default_factory=dict)
    claimed: Any = None  # This is the file's own overall score.
    claimed_scale: int = 1  # A perfect score would be claimed as this.
    claimed_items: Any = None
    merged: int = 0  # This many rows come from another run.
    judge_repeats: bool = False  # If so, the passes judge one answer several times.
    ceiling: bool = False
    figures: Costs = field(default_factory=Costs)
    evidence: dict[str, str] = field(default_factory=dict)  # This says how the run was read.
    mentions_oracle: bool = False  # A name or a field has the word, perhaps in another sense.
    ran_on_oracle: bool = False  # The field that names the run's data says "oracle".
    # If so, the benchmark's `judge` only adds up ratings that the file records.
    rated: bool = False
    # These are the verdicts on questions outside the score, with None where one is not known.
    left_out: list[float | None] = field(default_factory=list)
    # There is one of these for each row whose question text is not in the release.
    unknown_rows: list[Fault] = field(default_factory=list)
    # These are the paths of its verdict and its answer, if the file was read by its content.
    verdict_field: str = ""
    answer_field: str = ""


def at_question(findings: Findings, key: str) -> Place:
    """Return the place for findings about a question. `key` must be an id of the release."""
    return findings.at(f"questions/{key}")


def note_each(findings: Findings, keys: list[str], code: str, message: str) -> None:
    for key in keys:
        at_question(findings, key).note(code, message)
