"""The geometry of a cohort's charts. Templates draw it as SVG."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from leaderboard.ranking import Row

WIDTH, HEIGHT = 400, 300
LEFT, RIGHT, TOP, BOTTOM = 36, 392, 10, 258
LINE_HEIGHT, DOT = 13, 5
MOST_POINTS = 15
LONGEST_LABEL = 18


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right
            and other.left < self.right
            and self.top < other.bottom
            and other.top < self.bottom
        )


@dataclass
class Point:
    row: Row
    label: str
    x: float
    y: float
    on_front: bool = False
    box: Box | None = None  # of its label, if there was room for one
    leader: tuple[float, float] | None = None  # where a line from the point meets a distant label
    low: float = 0
    high: float = 0

    @property
    def anchor(self) -> tuple[float, str]:
        """Text is narrower than its box, so it hangs from the side nearest the point."""
        left, _, right, _ = self.box or (self.x,) * 4
        if left < self.x < right:
            return self.x, "middle"
        return (left, "start") if left >= self.x else (round(right, 1), "end")


@dataclass
class Chart:
    title: str
    axis: str
    points: list[Point]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    front: str = ""  # the points of a polyline
    left_out: int = 0


class Scale:
    """Maps values onto a stretch of pixels, between round numbers."""

    def __init__(
        self, values: list[float], start: float, end: float, most: float = math.inf
    ) -> None:
        low, high = min(values), max(values)
        span = max(high - low, high / 10, 1e-6)
        magnitude = 10 ** math.floor(math.log10(span / 4))
        step = next(
            magnitude * factor for factor in (1, 2, 5, 10) if span / (magnitude * factor) <= 4.5
        )
        first, last = (
            math.floor(max(0, low - span / 12) / step),
            math.ceil(min(most, high + span / 12) / step),
        )
        self._ticks = [step * number for number in range(first, max(last, first + 1) + 1)]
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        share = (value - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])
        return round(self._start + share * (self._end - self._start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        return [(self(tick), f"{tick:,.6g}") for tick in self._ticks]


def charts_for(rows: list[Row]) -> list[Chart]:
    """Of the best ranked rows among these, which share a cohort. One row alone makes no chart."""
    rows = sorted((row for row in rows if row.rank), key=lambda row: -row.result.score)[
        :MOST_POINTS
    ]
    if len(rows) < 2:
        return []
    standings = rows[0].standings
    scatters = (
        _scatter(
            rows, "Score against cost", "Cost of the run, US dollars", "cost", standings.cost_front
        ),
        _scatter(
            rows,
            "Score against latency",
            "Median latency, seconds",
            "median_latency",
            standings.latency_front,
        ),
    )
    return [_intervals(rows), *filter(None, scatters)]


def _intervals(rows: list[Row]) -> Chart:
    x = Scale([end for row in rows for end in row.result.interval], 140, RIGHT - 8, most=100)
    pitch, points = (BOTTOM - TOP) / len(rows), []
    for position, row in enumerate(rows):
        low, high = map(x, row.result.interval)
        y = round(TOP + pitch * (position + 0.5), 1)
        points.append(
            Point(row, _label(row), x(row.result.score), y, on_front=True, low=low, high=high)
        )
    return Chart("Scores with 95% intervals", "Score, percent", points, x.ticks(), [])


def _scatter(
    rows: list[Row], title: str, axis: str, figure: str, front: list[tuple[float, float]]
) -> Chart | None:
    known = [
        (row, price) for row in rows if (price := getattr(row.result, figure)) and price < 1e15
    ]
    if len(known) < 2:
        return None
    prices, scores = [price for _, price in known], [row.result.score for row, _ in known]
    x, y = Scale(prices, LEFT, RIGHT - 8), Scale(scores, BOTTOM, TOP, most=100)
    points = [
        Point(row, _label(row), x(price), y(row.result.score), (price, row.result.score) in front)
        for row, price in known
    ]
    place_labels(points)
    in_view = [
        (x(price), y(score))
        for price, score in front
        if LEFT <= x(price) <= RIGHT and TOP <= y(score) <= BOTTOM
    ]
    line = " ".join(f"{across},{down}" for across, down in in_view)
    return Chart(title, axis, points, x.ticks(), y.ticks(), line, len(rows) - len(known))


def _label(row: Row) -> str:
    name = str(row.result)
    while text_width(name) > LONGEST_LABEL * 7:
        name = name.removesuffix("…")[:-1].rstrip() + "…"
    return name


def text_width(text: str) -> float:
    """On the wide side for an 11 px sans-serif face, since the server cannot know the reader's font."""

    def width(letter: str) -> float:
        if letter in "MWmw@%…" or unicodedata.east_asian_width(letter) in "WF":
            return 12
        return 4.5 if letter in " .,:;'|iljI()-" else 8.5 if letter.isupper() else 7.2

    return sum(map(width, text))


def place_labels(points: list[Point]) -> None:
    """Gives each label the nearest spot that covers no point and no other label. The front chooses first."""
    taken = [Box(point.x - DOT, point.y - DOT, point.x + DOT, point.y + DOT) for point in points]
    for point in sorted(points, key=lambda point: not point.on_front):
        for box, is_near in _spots(point):
            inside = (
                box.left >= LEFT and box.right <= WIDTH and box.top >= 0 and box.bottom <= BOTTOM
            )
            if inside and not any(map(box.overlaps, taken)):
                point.box = box
                point.leader = (
                    None
                    if is_near
                    else (min(max(point.x, box.left), box.right), box.top + LINE_HEIGHT / 2)
                )
                taken.append(box)
                break


def _spots(point: Point) -> Iterator[tuple[Box, bool]]:
    width = text_width(point.label)

    def box(left: float, rise: float) -> Box:
        top = round(point.y - LINE_HEIGHT / 2 - rise, 1)
        return Box(round(left, 1), top, left + width, top + LINE_HEIGHT)

    yield box(point.x + DOT + 3, 0), True
    yield box(point.x - width / 2, LINE_HEIGHT), True
    yield box(point.x - width / 2, -LINE_HEIGHT), True
    yield box(point.x - DOT - 3 - width, 0), True
    for steps in range(1, 2 * HEIGHT // LINE_HEIGHT):
        for rise in (steps * LINE_HEIGHT / 2, -steps * LINE_HEIGHT / 2):
            for gap in (16, 48):
                yield box(point.x + gap, rise), False
                yield box(point.x - gap - width, rise), False
