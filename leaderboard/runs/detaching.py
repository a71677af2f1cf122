"""Take attached evidence off a published row, which then has its published figures again."""

from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from leaderboard.board_lock import board_locked, expire_pages, require_board_lock
from leaderboard.models import Outcomes, Release, Result, Run
from leaderboard.refusals import not_possible
from leaderboard.runs.saving import editing_run

PUBLISHED = "published"  # A rescored row's summary keeps its earlier `Figures` under this key.
# Attaching may set these, and a published figure has none of them.
_FROM_EVIDENCE = (
    "notes",
    "validations",
    "screen",
    "is_cleared",
    "spot_check",
    "score_without_errors",
    "items_without_errors",
)
_RUN_FROM_EVIDENCE = (
    "evidence_source",
    "evidence_public",
    "content_sha256",
    "answers_sha256",
    "same_answers_as_id",
)


@dataclass(frozen=True)
class Figures:
    """These are the figures of a published row that attached evidence replaces or must match."""

    trust: str
    score: float
    items: int
    questions: int
    is_ceiling: bool
    summary: dict[str, Any]

    @classmethod
    def shown_by(cls, result: Result) -> Self:
        return cls(**{field.name: getattr(result, field.name) for field in fields(cls)})

    @classmethod
    def published_for(cls, result: Result) -> Self:
        if PUBLISHED in result.summary:
            return cls(**result.summary[PUBLISHED])
        return cls.shown_by(result)

    def put_on(self, result: Result) -> None:
        """Copy these figures onto the result. The caller saves the result."""
        for name, value in asdict(self).items():
            setattr(result, name, value)
        result.metrics = result.summary.get("metrics", {})


def detach(result: Result) -> None:
    with editing_run(result.scored_run_id) as run:
        if run.is_uploaded or not run.evidence_source:
            raise not_possible("No evidence is attached to it.")
        drop_evidence(run)


def detach_all(release: Release) -> None:
    """Detach all of a release's evidence, which cannot be read once its questions are gone."""
    with board_locked():
        for result in release.results.exclude(scored_run__evidence_source=""):
            detach(result)


def drop_evidence(run: Run) -> None:
    """Delete the run's evidence and restore its published figures. The caller saves the run."""
    require_board_lock()
    for result in run.all_results:
        Figures.published_for(result).put_on(result)
        _reset(result, _FROM_EVIDENCE)
        Outcomes.objects.filter(result=result).delete()
        result.evidence_blocks.all().delete()
    _reset(run, _RUN_FROM_EVIDENCE)
    expire_pages()


def _reset(record: Result | Run, names: tuple[str, ...]) -> None:
    new = type(record)()
    for name in names:
        setattr(record, name, getattr(new, name))
