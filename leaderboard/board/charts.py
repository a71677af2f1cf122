"""Compute the geometry of a cohort's charts, which templates draw as SVG."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import QuerySet

from leaderboard.board.chart_labels import (
    BOTTOM,
    LEFT,
    RIGHT,
    TOP,
    Point,
    label_of,
    position_labels,
)
from leaderboard.board.sections import Section
from leaderboard.board.selection import Selection
from leaderboard.cohorts.ranking import Row, rows_for
from leaderboard.models import Result

MOST_POINTS = 15
NAMES_WIDTH = 140  # The names take this many pixels to the left of the intervals.
LARGEST_DRAWN = 1e15


@dataclass
class Chart:
    title: str
    axis: str
    points: list[Point]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    front: str = ""  # the Pareto front, as the points of an SVG polyline
    left_out: int = 0

    @property
    def has_provisional(self) -> bool:
        return any(point.row.result.is_provisional for point in self.points)

    @property
    def rivals(self) -> int:
        return self.points[0].row.ranking.size


class Scale:
    """Maps values onto a range of pixels, on an axis that starts and ends at round numbers."""

    def __init__(
        self, values: list[float], start: float, end: float, most: float = math.inf
    ) -> None:
        low = min(values)
        high = max(values)
        span = max(high - low, high / 10, 1e-6)
        step = _round_step(span)
        margin = span / 12
        first = math.floor(max(0, low - margin) / step)
        last = max(first + 1, math.ceil(min(most, high + margin) / step))
        self._ticks = [step * number for number in range(first, last + 1)]
        self._start = start
        self._end = end

    def __call__(self, value: float) -> float:
        share = (value - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])
        return round(self._start + share * (self._end - self._start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        return [(self(tick), f"{tick:,.6g}") for tick in self._ticks]


def _round_step(span: float) -> float:
    """Return a round step between ticks that cuts the span into about four parts."""
    magnitude = 10 ** math.floor(math.log10(span / 4))
    steps = [magnitude * factor for factor in (1, 2, 5, 10)]
    return next(step for step in steps if span / step <= 4.5)


def cohort_charts(selection: Selection, section: Section) -> list[Chart]:
    """Chart the best runs and those on a Pareto front, whatever the table's order and page."""
    if not section.cohort or not section.rows:
        return []
    ranking = section.rows[0].ranking
    ranked = selection.results().filter(cohort=section.cohort, is_ranked=True)
    ranked = ranked.order_by("-score", "pk")
    ids = set(ranked.values_list("pk", flat=True)[:MOST_POINTS])
    ids |= _on_front(ranked, "cost", ranking.cost_front)
    ids |= _on_front(ranked, "median_latency", ranking.latency_front)
    results = Result.objects.filter(pk__in=ids).for_display().order_by("pk")
    return charts_for(rows_for(selection.benchmark, list(results)))


def _on_front(ranked: QuerySet[Result], field: str, front: list[tuple[float, float]]) -> set[str]:
    """Return the id of one result for each point of the Pareto front."""
    candidates = ranked.filter(**{f"{field}__in": [price for price, _ in front]})
    by_point: dict[tuple[float, float], str] = {}
    for key, price, score in candidates.values_list("pk", field, "score"):
        by_point.setdefault((price, score), key)
    return {by_point[point] for point in front if point in by_point}


def charts_for(rows: list[Row]) -> list[Chart]:
    """Chart the ranked rows among these rows of one cohort, if there are at least two."""
    ranked = [row for row in rows if row.rank]
    best = sorted(ranked, key=lambda row: -row.result.score)
    if len(best) < 2:
        return []
    ranking = best[0].ranking
    cost = _scatter(
        best,
        "Score against cost",
        "Cost of the run, US dollars",
        lambda result: result.cost,
        ranking.cost_front,
    )
    latency = _scatter(
        best,
        "Score against latency",
        "Median latency, seconds",
        lambda result: result.median_latency,
        ranking.latency_front,
    )
    return [chart for chart in (_intervals(best[:MOST_POINTS]), cost, latency) if chart]


def _intervals(rows: list[Row]) -> Chart:
    ends = [end for row in rows for end in row.result.interval]
    x = Scale(ends, NAMES_WIDTH, RIGHT - 8, most=100)
    pitch = (BOTTOM - TOP) / len(rows)
    points = []
    for position, row in enumerate(rows):
        y = round(TOP + pitch * (position + 0.5), 1)
        point = Point(row, label_of(row), x(row.result.score), y, on_front=True)
        point.low, point.high = map(x, row.result.interval)
        points.append(point)
    return Chart("Scores with 95% intervals", "Score, percent", points, x.ticks(), [])


def _scatter(
    rows: list[Row],
    title: str,
    axis: str,
    price_of: Callable[[Result], float | None],
    front: list[tuple[float, float]],
) -> Chart | None:
    priced = [(row, price_of(row.result)) for row in rows]
    known = [(row, price) for row, price in priced if price and price < LARGEST_DRAWN]
    if len(known) < 2:
        return None
    x = Scale([price for _, price in known], LEFT, RIGHT - 8)
    y = Scale([row.result.score for row, _ in known], BOTTOM, TOP, most=100)
    points = []
    for row, price in known:
        score = row.result.score
        label = label_of(row)
        points.append(Point(row, label, x(price), y(score), on_front=(price, score) in front))
    position_labels(points)
    corners = [(x(price), y(score)) for price, score in front]
    line = " ".join(
        f"{across},{down}"
        for across, down in corners
        if LEFT <= across <= RIGHT and TOP <= down <= BOTTOM
    )
    return Chart(title, axis, points, x.ticks(), y.ticks(), line, len(rows) - len(known))
