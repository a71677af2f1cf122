"""What a validation gives back."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self


@dataclass
class Problem:
    """One kind of fault, or one note, however many records share it."""

    code: str
    where: str
    message: str
    count: int = 1
    examples: list[str] = field(default_factory=list)


@dataclass
class Line:
    """One line of the evidence behind an item's outcome: the request, a call, a check or a judge's reason."""

    label: str
    text: str
    passed: bool | None = None


@dataclass
class ItemOutcome:
    id: str
    group: str
    score: float  # from 0 to 1
    failure: str = ""  # how it failed, in a few words that items share
    lines: list[Line] = field(default_factory=list)


@dataclass
class Report:
    problems: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    summary: dict[str, Any] | None = None
    outcomes: list[ItemOutcome] = field(default_factory=list)
    # The cohort fields that the file itself states. More than one value means that the run mixed them.
    conditions: dict[str, list[str]] = field(default_factory=dict)
    # What a maintainer holds the declared harness against, by heading.
    evidence: dict[str, str] = field(default_factory=dict)
    run: str = ""  # which of the file's runs this is, if it holds several

    @property
    def status(self) -> str:
        return "rejected" if self.problems else "accepted"

    def verdict(self) -> dict[str, Any]:
        """The public shape, as `memboard check --json` prints it."""
        return {
            "status": self.status,
            "summary": self.summary,
            "problems": [asdict(problem) for problem in self.problems],
            "notes": [asdict(note) for note in self.notes],
            "conditions": self.conditions,
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`."""
        return cls(
            problems=[Problem(**problem) for problem in data["problems"]],
            notes=[Problem(**note) for note in data["notes"]],
            summary=data["summary"],
            outcomes=[
                ItemOutcome(**{**item, "lines": [Line(**line) for line in item["lines"]]})
                for item in data["outcomes"]
            ],
            conditions=data["conditions"],
            evidence=data["evidence"],
            run=data["run"],
        )
