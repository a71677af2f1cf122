"""These schemas say what the read API takes and returns. /api/v1/docs is made from them."""

from datetime import date, datetime
from typing import Any, Literal

from ninja import Field, Schema
from pydantic import ValidationInfo, field_validator
from pydantic_core import PydanticCustomError

from leaderboard.board.filters import CHOICES, Filters
from leaderboard.models import Trust


class CheckedFilters(Filters):
    @field_validator(*CHOICES)
    @classmethod
    def _known(cls, value: str, info: ValidationInfo) -> str:
        """Refuse a mistyped value, which would look like an empty or unfiltered board."""
        name = info.field_name or ""
        if mistake := Filters(**{name: value}).mistakes.get(name):
            raise PydanticCustomError("unknown_choice", "{mistake}", {"mistake": mistake})
        return value


class PagedFilters(CheckedFilters):
    page: int = Field(
        1, ge=1, description="Rows are paged; a cohort may go on from one page to the next."
    )
    per_page: int = Field(500, ge=1, le=1000, description="Rows on a page, up to 1,000.")


class OutcomeFilters(CheckedFilters):
    headings: Literal["ids", "names"] = Field(
        "ids", description="With names, a column is headed “Mem0 (run name) [id]”."
    )


class CaveatOut(Schema):
    key: str = Field(
        description="provisional, replaced, flagged, suspect, verdicts_only, same_answers, "
        "rescored, retired, disputed, makers, others, tries, ceiling, subset, renamed, noted "
        "or synthetic."
    )
    label: str
    meaning: str


class RowOut(Schema):
    id: str
    url: str
    memory: str
    run_name: str
    run: str = Field(description="Which of its file's runs it is, if that holds several.")
    score: float = Field(description="Percent, unrounded.")
    submitted_score: float | None = Field(
        description="By the run's own verdicts. Null if its file had none."
    )
    score_without_known_errors: float | None = Field(
        description="Leaving out the questions whose gold is known to be wrong."
    )
    screen: str | None = Field(
        description="passed, suspect or skipped. Null if none was made. set_aside on the site "
        "judge's result of a run whose own verdicts are suspect."
    )
    items: int
    interval: tuple[float, float] = Field(description="The 95% Wilson interval.")
    rank: int | None = Field(
        description="Within the cohort, whatever the filters. Null for a row that has none."
    )
    rank_range: tuple[int, int] | None = Field(
        description="The ranks that the intervals cannot tell apart."
    )
    unranked_because: str | None
    caveats: list[CaveatOut] = Field(description="What must be said beside its score.")
    lift: float | None = Field(description="Points over the cohort's baseline memory.")
    trust: Trust
    harness_confirmed: bool
    harness_version: str
    metrics: dict[str, float]
    cost_usd: float | None
    median_latency_seconds: float | None
    p95_latency_seconds: float | None
    median_input_tokens: float | None = Field(description="As the submitter recorded them.")
    median_answer_words: float | None
    earlier_runs: int = Field(description="How many runs it has replaced.")
    earlier_tries: int | None = Field(
        description="The other full runs that its team had scored, leaving out those of the other "
        "systems in its study. Null if no team published it."
    )
    by: str | None = Field(description="makers or others, where a team holds the name.")
    disputed: bool
    source: str = Field(description="Where a published figure comes from.")
    evidence_source: str = Field(description="Where its outcomes come from, if attached later.")
    link: str
    created_at: datetime


class CohortOut(Schema):
    id: str
    label: str
    harness: str
    model: str
    conditions: dict[str, str]
    ranked: bool
    study_by: str | None = Field(description="Whose study it is, if the cohort is a study.")
    rows: list[RowOut] = Field(description="Ranked rows first, best first, unless sorted.")


class ReleaseOut(Schema):
    name: str
    sha256: str
    current: bool
    installed: bool = Field(description="Whether its questions are here.")
    synthetic: bool
    closed_on: date | None = Field(description="The first day on which it takes no uploads.")


class JudgeViewOut(Schema):
    filter: str = Field(description="The value of the judge filter that shows these results.")
    name: str
    runs: int
    is_retired: bool


class ResultsOut(Schema):
    benchmark: str
    release: ReleaseOut | None
    count: int = Field(description="Rows on all pages.")
    next: str | None = Field(description="The next page's address.")
    cohorts: list[CohortOut]
    judges: list[JudgeViewOut] = Field(description="The board's views, whatever the filters.")
    waiting_runs: int = Field(description="Runs that the current site judge has yet to score.")


class BenchmarkOut(Schema):
    key: str
    name: str
    declaration: str = Field(description="The TOML that declares it. Empty for a built-in one.")
    cohort_fields: list[str]
    releases: list[ReleaseOut]


class ResultOut(RowOut):
    benchmark: str
    release: ReleaseOut
    cohort: str
    summary: dict[str, Any]
    notes: list[dict[str, Any]]
    spot_check: dict[str, Any] | None = Field(
        description="How far the site judge agreed with a sample of its recorded judge answers. "
        "is_retired says whether the site has changed its judge since."
    )
    archive_sha256: str
    validations: list[dict[str, Any]]
    outcomes: dict[str, float] = Field(
        description="Each item's score, from 0 to 1. Empty for a published figure, "
        "and where the scores would give away a private gold."
    )
