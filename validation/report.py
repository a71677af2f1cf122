"""What a validation gives back."""

from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, Self, TypedDict

Status = Literal["accepted", "rejected"]
Role = Literal["id", "question", "answer", "verdict"]  # what a row's field is read as
Decision = Literal["repeated_rows", "blank_verdicts", "alike_verdicts"]
Ask = Literal["run", Role, Decision, "partial", "release"]
# What a submitter may be asked about a run's rows: each question, and what its answers mean.
DECISIONS: dict[Decision, tuple[str, dict[str, str]]] = {
    "repeated_rows": (
        "Some questions have more than one row. Was the run resumed?",
        {"later": "Use each question's later row."},
    ),
    "blank_verdicts": (
        "Does a blank verdict mean a wrong answer?",
        {"wrong": "Count blank verdicts as wrong."},
    ),
    "alike_verdicts": (
        "Did a judge really give these verdicts?",
        {
            "real": "Score the verdicts as they are.",
            "ignored": "Ignore the verdicts, and have the site's judge mark the answers.",
        },
    ),
}


class TokenTotals(TypedDict):
    input_tokens: int  # fresh input only
    cache_read_input_tokens: int
    cache_creation_input_tokens: int
    output_tokens: int
    reasoning_tokens: int


class PhaseTotals(TypedDict):
    """What one phase of a run used."""

    records: int
    model_responses: int
    tokens: TokenTotals
    total_duration_ms: float | None  # None unless every record has a duration
    median_duration_ms: float | None
    total_cost_usd: NotRequired[float]


class Costs(TypedDict, total=False):
    """The money and time that a run took, as its submitter recorded them."""

    total_cost_usd: float
    median_latency_seconds: float
    p95_latency_seconds: float


class Screen(TypedDict):
    """Whether a run's recorded verdicts agree with the text of its answers."""

    status: Literal["passed", "suspect", "skipped"]
    doubtful: NotRequired[list[str]]  # the ids of some questions for a maintainer to read


class Summary(Costs):
    """The figures of an accepted run."""

    score: float  # in percent, unrounded
    items: int  # how many tests or questions were scored
    metrics: dict[str, float]  # by the key of a `Metric`
    passes: NotRequired[int]  # how many items passed, where each either passes or fails

    # Question sets
    questions: NotRequired[int]  # how many the release has
    pass_scores: NotRequired[list[float]]  # the score of each pass over the questions
    ceiling: NotRequired[bool]  # whether the run was handed the right evidence
    screen: NotRequired[Screen]  # where the score rests on recorded verdicts

    # DolphinBench
    tests: NotRequired[int]
    passes_by_persona: NotRequired[dict[str, int]]
    ingestion: NotRequired[PhaseTotals]
    execution: NotRequired[PhaseTotals]
    grading: NotRequired[PhaseTotals]


class ProblemJson(TypedDict):
    code: str
    where: str
    message: str
    count: int
    examples: list[str]


class Option(TypedDict):
    value: str
    samples: list[str]  # a few of the values behind it


class Choice(TypedDict):
    """A question whose answer could get past a problem.

    The option's value goes into a job as `run` or as `fields[ask]`. The one option for `partial`
    is "yes".
    """

    ask: Ask
    options: list[Option]
    question: NotRequired[str]  # for a decision, whose options' samples say what they mean


class Verdict(TypedDict):
    """The public shape of a report, as `memboard check --json` prints it."""

    status: Status
    summary: Summary | None
    problems: list[ProblemJson]
    notes: list[ProblemJson]
    conditions: dict[str, list[str]]
    choices: list[Choice]


@dataclass
class Problem:
    """One kind of fault, or one note, however many records share it."""

    code: str
    where: str
    message: str
    count: int = 1
    examples: list[str] = field(default_factory=list)

    def as_json(self) -> ProblemJson:
        return {
            "code": self.code,
            "where": self.where,
            "message": self.message,
            "count": self.count,
            "examples": list(self.examples),
        }


@dataclass
class Line:
    """One line of an item's evidence: the request, a call, a check or a judge's reason."""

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
class JudgeCase:
    """One thing to ask the site judge. Nothing in it is shortened."""

    id: str  # of the item, which has a case for each of its passes or recorded judge questions
    recorded: bool | None  # the run's own verdict on it, if it has one
    # An answer to judge.
    question: str = ""
    gold: str = ""
    answer: str = ""
    kind: str = ""  # where the benchmark judges some questions by rules of their own
    # Or the chat messages of a recorded judge question, to send again as they are.
    messages: list[dict[str, str]] = field(default_factory=list)


@dataclass
class Report:
    problems: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    summary: Summary | None = None
    outcomes: list[ItemOutcome] = field(default_factory=list)
    # The cohort fields that the file itself states. Several values mean that the run mixed them.
    conditions: dict[str, list[str]] = field(default_factory=dict)
    # What a maintainer compares with the declared harness, by heading.
    evidence: dict[str, str] = field(default_factory=dict)
    run: str = ""  # which of the file's runs this is, if it holds several
    choices: list[Choice] = field(default_factory=list)
    # However the run is packed or ordered: of all that is scored, and of the answers alone.
    content_sha256: str = ""
    answers_sha256: str = ""  # empty if it has none
    cases: list[JudgeCase] = field(default_factory=list)  # if the job asked for them

    @property
    def status(self) -> Status:
        return "rejected" if self.problems else "accepted"

    def verdict(self) -> Verdict:
        return {
            "status": self.status,
            "summary": self.summary,
            "problems": [problem.as_json() for problem in self.problems],
            "notes": [note.as_json() for note in self.notes],
            "conditions": self.conditions,
            "choices": self.choices,
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`."""
        return cls(
            problems=[Problem(**problem) for problem in data["problems"]],
            notes=[Problem(**note) for note in data["notes"]],
            summary=data["summary"],
            outcomes=[_outcome_from_dict(outcome) for outcome in data["outcomes"]],
            conditions=data["conditions"],
            evidence=data["evidence"],
            run=data["run"],
            choices=data.get("choices", []),
            content_sha256=data.get("content_sha256", ""),
            answers_sha256=data.get("answers_sha256", ""),
            cases=[JudgeCase(**case) for case in data.get("cases", [])],
        )


def _outcome_from_dict(data: dict[str, Any]) -> ItemOutcome:
    lines = [Line(**line) for line in data["lines"]]
    return ItemOutcome(**{**data, "lines": lines})
