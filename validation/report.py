"""This module defines the report that a validation returns."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NotRequired, Self, TypedDict, cast

Status = Literal["accepted", "rejected"]
# A row's field is read in one of these roles.
Role = Literal["id", "question", "answer", "verdict"]
UsageRole = Literal["latency", "input_tokens", "cost"]
OptionalRole = Literal[UsageRole, "retrieved"]  # A run is scored with or without these fields.
NO_FIELD = "none"  # In place of an optional role's field, this says that no field is to be read.
Decision = Literal["repeated_rows", "blank_verdicts", "alike_verdicts", "score_scale"]
Ask = Literal["run", Role, OptionalRole, Decision, "partial", "release"]
JUDGED_WRONG = "Judge said no"  # A wrong answer is of this kind if nothing more is known of it.
# A run that lists what it retrieved has these kinds of wrong answer instead.
BY_EVIDENCE = {
    "all": "Wrong with all evidence retrieved",
    "some": "Wrong with some evidence retrieved",
    "none": "Wrong with no evidence retrieved",
    "unneeded": "Wrong on a question that has no evidence",
}
# A submitter may be asked these questions about a run's rows. Each answer has its meaning.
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
    "score_scale": (
        "What are the file's scores out of?",
        {
            "declared": "Read the scores as out of the benchmark's own maximum.",
            "fraction": "Read the scores as out of 1.",
            "percent": "Read the scores as out of 100.",
        },
    ),
}


class TokenTotals(TypedDict):
    input_tokens: int  # This leaves out cached input.
    cache_read_input_tokens: int
    cache_creation_input_tokens: int
    output_tokens: int
    reasoning_tokens: int


class PhaseTotals(TypedDict):
    """These totals say what one phase of a run used."""

    records: int
    model_responses: int
    tokens: TokenTotals
    total_duration_ms: float | None  # This is None unless every record has a duration.
    median_duration_ms: float | None
    total_cost_usd: NotRequired[float]


class Costs(TypedDict, total=False):
    """Costs are the money and time that a run took, as its submitter recorded them."""

    total_cost_usd: float
    median_latency_seconds: float
    p95_latency_seconds: float
    median_input_tokens: float
    usage_fields: dict[UsageRole, str]  # The figures come from these fields of the rows.


# This has one question's latency in seconds, input tokens and cost in US dollars, if recorded.
ItemUsage = dict[UsageRole, float]


class Screen(TypedDict):
    """The screen says whether a run's recorded verdicts agree with the text of its answers."""

    status: Literal["passed", "suspect", "skipped"]
    doubtful: NotRequired[list[str]]  # A maintainer should read the questions with these ids.


class Summary(Costs):
    """A summary has the figures of an accepted run."""

    score: float  # The score is in percent, and is not rounded.
    items: int  # This many tests or questions were scored.
    metrics: dict[str, float]  # A key names a `Metric`.
    passes: NotRequired[int]  # This many items passed, where each either passes or fails.

    # Only question sets have these.
    questions: NotRequired[int]  # The release has this many.
    pass_scores: NotRequired[list[float]]  # Each pass over the questions has a score.
    ceiling: NotRequired[bool]  # If so, the run was handed the right evidence.
    median_answer_words: NotRequired[float]
    effective_items: NotRequired[int]  # With recorded scores, the interval rests on this count.
    screen: NotRequired[Screen]  # This is there if the score rests on recorded verdicts.

    # Only DolphinBench has these.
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
    samples: list[str]  # These are a few of the values behind the option.


class Choice(TypedDict):
    """A choice is a question for the submitter, whose answer could get past a problem.

    The option's value goes into a job as `run` or as `fields[ask]`. The one option for `partial` is
    "yes".
    """

    ask: Ask
    options: list[Option]
    question: NotRequired[str]  # A decision has this, and its samples explain its options.


class Verdict(TypedDict):
    """This is the public shape of a report, as `memboard check --json` prints it."""

    status: Status
    summary: Summary | None
    problems: list[ProblemJson]
    notes: list[ProblemJson]
    conditions: dict[str, list[str]]
    choices: list[Choice]


@dataclass
class Problem:
    """A problem is one kind of fault, or one note, however many records share it."""

    code: str
    where: str
    message: str
    count: int = 1
    examples: list[str] = field(default_factory=list)

    def as_json(self) -> ProblemJson:
        return cast(ProblemJson, asdict(self))


@dataclass
class Line:
    """A line is one piece of an item's evidence, such as the request, a call or a check."""

    label: str
    text: str
    passed: bool | None = None


@dataclass
class ItemOutcome:
    id: str
    group: str
    score: float  # The score is from 0 to 1.
    failure: str = ""  # This says how the item failed, in a few words that items share.
    lines: list[Line] = field(default_factory=list)
    usage: ItemUsage = field(default_factory=dict)


@dataclass
class JudgeCase:
    """A case is one thing to ask the site judge. Nothing in it is shortened."""

    id: str  # This is the item's id. It has a case for each pass or recorded judge question.
    recorded: bool | None  # This is the run's own verdict, if it has one.
    # A case has either an answer to judge, in the next four fields, or `messages`.
    question: str = ""
    gold: str = ""
    answer: str = ""
    kind: str = ""  # This is set where some kinds of question have judging rules of their own.
    # These are the chat messages of a recorded judge question, to send again as they are.
    messages: list[dict[str, str]] = field(default_factory=list)


@dataclass
class Report:
    problems: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    summary: Summary | None = None
    outcomes: list[ItemOutcome] = field(default_factory=list)
    # The file itself states these cohort fields. Several values mean that the run mixed them.
    conditions: dict[str, list[str]] = field(default_factory=dict)
    # A maintainer compares this evidence, by heading, with the declared harness.
    evidence: dict[str, str] = field(default_factory=dict)
    run: str = ""  # This names the run, if the file holds several.
    choices: list[Choice] = field(default_factory=list)
    # These hash all that is scored, and the answers alone, however the run is packed or ordered.
    content_sha256: str = ""
    answers_sha256: str = ""  # This is empty if the run has no answers.
    cases: list[JudgeCase] = field(default_factory=list)  # The job must ask for these.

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
        """Return the report that `dataclasses.asdict` turned into this dictionary."""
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
