"""Find room for the labels of a chart's points."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from leaderboard.cohorts.ranking import Row

# These give the size of the SVG picture, and the edges of the plot within it.
WIDTH = 400
HEIGHT = 300
LEFT = 36
RIGHT = 392
TOP = 10
BOTTOM = 258

LINE_HEIGHT = 13
DOT = 5
LONGEST_LABEL = 18  # letters of the usual width
MOST_LABELS = 25


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        down = self.top < other.bottom and other.top < self.bottom
        return across and down


@dataclass
class Point:
    row: Row
    label: str
    x: float
    y: float
    on_front: bool = False
    box: Box | None = None  # where its label goes, or None if there was no room
    leader: tuple[float, float] | None = None  # where a line from the point meets a distant label
    low: float = 0
    high: float = 0

    @cached_property
    def label_width(self) -> float:
        return text_width(self.label)

    @property
    def anchor(self) -> tuple[float, str]:
        """Return the label's x and SVG text-anchor, on the side of its box nearest the point."""
        if self.box is None:
            return self.x, "start"
        if self.box.left >= self.x:
            return self.box.left, "start"
        if self.box.right <= self.x:
            return round(self.box.right, 1), "end"
        return self.x, "middle"


def label_of(row: Row) -> str:
    """Return a row's short label. It keeps the end of the details, where similar runs differ."""
    mark = "*" if row.result.is_provisional else ""
    room = LONGEST_LABEL * 7 - text_width(mark)
    if not row.details:
        return _shortened(row.run.memory, room) + mark
    details_room = max(room * 0.6, room - text_width(f"{row.run.memory} "))
    details = _shortened(row.details[::-1], details_room)[::-1]
    memory = _shortened(row.run.memory, room - text_width(f" {details}"))
    return f"{memory} {details}{mark}".replace("… …", "…")


def _shortened(text: str, room: float) -> str:
    while text_width(text) > room:
        text = text.removesuffix("…")[:-1].rstrip() + "…"
    return text


def text_width(text: str) -> float:
    """Estimate the pixel width in an 11 px sans-serif font, generously since fonts vary."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in "MWmw@%…" or unicodedata.east_asian_width(letter) in "WF":
        return 12
    if letter in " .,:;'|iljI()-":
        return 4.5
    return 8.5 if letter.isupper() else 7.2


def position_labels(points: list[Point]) -> None:
    """Give each label the nearest free spot, starting with the points on the Pareto front."""
    taken = [Box(point.x - DOT, point.y - DOT, point.x + DOT, point.y + DOT) for point in points]
    for point in sorted(points, key=lambda point: not point.on_front)[:MOST_LABELS]:
        point.box = _first_free(_near_spots(point), taken)
        if point.box is None:
            point.box = _first_free(_distant_spots(point), taken)
            point.leader = _leader(point, point.box) if point.box else None
        if point.box:
            taken.append(point.box)


def _first_free(spots: Iterator[Box], taken: list[Box]) -> Box | None:
    for box in spots:
        is_inside = box.left >= LEFT and box.right <= WIDTH and box.top >= 0
        if is_inside and box.bottom <= BOTTOM and not any(map(box.overlaps, taken)):
            return box
    return None


def _leader(point: Point, box: Box) -> tuple[float, float]:
    return min(max(point.x, box.left), box.right), box.top + LINE_HEIGHT / 2


def _near_spots(point: Point) -> Iterator[Box]:
    """Yield the spots to the right of the point, above it, below it and to its left."""
    width = point.label_width
    yield _box(point, point.x + DOT + 3, 0)
    yield _box(point, point.x - width / 2, LINE_HEIGHT)
    yield _box(point, point.x - width / 2, -LINE_HEIGHT)
    yield _box(point, point.x - DOT - 3 - width, 0)


def _distant_spots(point: Point) -> Iterator[Box]:
    width = point.label_width
    for steps in range(1, 2 * HEIGHT // LINE_HEIGHT):
        for rise in (steps * LINE_HEIGHT / 2, -steps * LINE_HEIGHT / 2):
            for gap in (16, 48):
                yield _box(point, point.x + gap, rise)
                yield _box(point, point.x - gap - width, rise)


def _box(point: Point, left: float, rise: float) -> Box:
    top = round(point.y - LINE_HEIGHT / 2 - rise, 1)
    return Box(round(left, 1), top, left + point.label_width, top + LINE_HEIGHT)
