"""Lays out the chart of a team's scores over time, which a template draws as SVG."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from accounts.models import Team
from leaderboard.board.chart_labels import BOTTOM, LEFT, RIGHT, TOP
from leaderboard.board.charts import Scale
from leaderboard.models import Release, Result
from leaderboard.runs.transitions import OWNERS

MOST_RESULTS = 500
MOST_LINES = 4  # One chart has at most this many lines.
MARGIN = 14


@dataclass(frozen=True)
class Dot:
    result: Result
    at: datetime
    x: float
    y: float


@dataclass(frozen=True)
class Line:
    """A line joins one memory system's runs in one cohort, since only those show a change."""

    label: str
    dots: list[Dot]

    @property
    def points(self) -> str:
        return " ".join(f"{dot.x},{dot.y}" for dot in self.dots)


@dataclass(frozen=True)
class History:
    release: Release
    lines: list[Line]
    lines_left_out: int
    y_ticks: list[tuple[float, str]]
    first: datetime
    last: datetime


def histories(team: Team) -> list[History]:
    """Return a chart for each board on which the team has a result, the latest used first."""
    own = Result.objects.filter(scored_run__team=team, scored_run__visibility__in=OWNERS)
    own = own.current().for_display().select_related("scored_run__submission", "cohort__release")
    by_board: dict[int, dict[tuple[str, str], list[Result]]] = defaultdict(dict)
    for result in own.order_by("-scored_run__submission__created_at")[:MOST_RESULTS]:
        line_key = (result.cohort_id, result.scored_run.memory_key)
        by_board[result.cohort.release_id].setdefault(line_key, []).append(result)
    return [_history(list(series.values())) for series in by_board.values()]


def _history(series: list[list[Result]]) -> History:
    shown = series[:MOST_LINES]
    results = [result for line in shown for result in line]
    first = min(map(_submitted_at, results))
    last = max(map(_submitted_at, results))
    y = Scale([result.score for result in results], BOTTOM, TOP, most=100)

    def dot(result: Result) -> Dot:
        at = _submitted_at(result)
        share = (at - first) / (last - first) if last > first else 0.5
        x = LEFT + MARGIN + share * (RIGHT - LEFT - 3 * MARGIN)
        return Dot(result, at, round(x, 1), y(result.score))

    lines = [Line(_label(line[0]), list(map(dot, reversed(line)))) for line in shown]
    release = results[0].cohort.release
    return History(release, lines, len(series) - len(shown), y.ticks(), first, last)


def _label(result: Result) -> str:
    return f"{result.scored_run.memory}: {result.cohort.label}"


def _submitted_at(result: Result) -> datetime:
    return result.scored_run.submission.created_at
