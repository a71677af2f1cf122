"""Find the answers that a maintainer reads before accepting a suspect run's verdicts."""

from typing import NamedTuple

from leaderboard.models import Result
from leaderboard.runs.outcomes import evidence_of
from validation.report import Line

MOST_SHOWN = 50
_OLD_CUT = 1000  # Earlier validators kept this many characters of an answer, and then an ellipsis.


class Doubt(NamedTuple):
    id: str
    lines: list[Line]

    @property
    def lacks_its_ending(self) -> bool:
        answers = [line.text for line in self.lines if line.label == "Answer"]
        return any(text[_OLD_CUT:] == "…" for text in answers)


def doubts_about(result: Result | None) -> list[Doubt]:
    if result is None:
        return []
    finding = result.spot_check or result.summary.get("screen", {})
    evidence = evidence_of(result, finding.get("doubtful", [])[:MOST_SHOWN])
    return [Doubt(key, lines) for key, lines in evidence.items()]
