"""The answers that a maintainer reads before accepting a suspect run's verdicts."""

from typing import NamedTuple

from leaderboard.models import Result
from leaderboard.runs.outcomes import evidence_of
from validation.report import Line

MOST_SHOWN = 50


class Doubt(NamedTuple):
    id: str
    lines: list[Line]


def doubts_about(result: Result | None) -> list[Doubt]:
    if result is None:
        return []
    finding = result.spot_check or result.summary.get("screen", {})
    evidence = evidence_of(result, finding.get("doubtful", [])[:MOST_SHOWN])
    return [Doubt(key, lines) for key, lines in evidence.items()]
