"""Hold many results' outcomes at once, as one string with a character for each outcome."""

from collections import Counter
from statistics import median
from typing import NamedTuple

from django.db.models import QuerySet

from leaderboard.models import Outcomes, Question, Release, Result
from leaderboard.models.outcomes import FIRST_MARK, NOT_ASKED

WRONG = "0"
RIGHT = "1"


class Tally(NamedTuple):
    """A tally counts how a set of runs did on one question."""

    asked: int
    right: int
    credit: float  # the sum of their scores, partial ones included

    @property
    def percent(self) -> float | None:
        return 100 * self.credit / self.asked if self.asked else None

    @property
    def spread(self) -> float:
        """Return how far the scores are from their median in all, which is 0 if they agree."""
        return min(self.right, self.asked - self.right)


class _TallyOfFractions(Tally):
    counts: dict[float, int]  # This many runs have each score.

    @property
    def spread(self) -> float:
        scores = list(Counter(self.counts).elements())
        middle = median(scores) if scores else 0
        return sum(abs(score - middle) for score in scores)


class OutcomeTable:
    """Tabulates the release's questions against those of the results that have outcomes."""

    def __init__(self, release: Release, results: QuerySet[Result] | list[str]) -> None:
        self._release = release
        self._width = release.questions.count()
        self._characters: dict[float, str] = {0: WRONG, 1: RIGHT}
        self._orders: dict[int, list[int]] = {}
        found = Outcomes.objects.filter(result__in=results)
        stored = found.values_list("result", "result__release", "marks", "kinds")
        self._lines = {
            key: self._line(own, marks, kinds) for key, own, marks, kinds in stored.iterator()
        }
        self.scores = {character: score for score, character in self._characters.items()}
        self.arrange(list(self._lines))

    def arrange(self, result_ids: list[str]) -> None:
        """Keep only these results, in this order."""
        self.result_ids = [key for key in result_ids if key in self._lines]
        self._cells = "".join(self._lines[key] for key in self.result_ids)

    def cells(self, position: int) -> str:
        """Return a question's character for each result: a key of `scores`, or `NOT_ASKED`."""
        return self._cells[position :: self._width]

    def tally(self, position: int) -> Tally:
        cells = self.cells(position)
        right = cells.count(RIGHT)
        asked = len(cells) - cells.count(NOT_ASKED)
        if len(self.scores) == 2:
            return Tally(asked, right, right)
        by_cell = Counter(cells.replace(NOT_ASKED, ""))
        counts = {self.scores[cell]: count for cell, count in by_cell.items()}
        credit = sum(score * count for score, count in counts.items())
        tally = _TallyOfFractions(asked, right, credit)
        tally.counts = counts
        return tally

    def _line(self, release_id: int, marks: str, kinds: list[tuple[float, str]]) -> str:
        common = {
            FIRST_MARK + kind: self._character(score) for kind, (score, _) in enumerate(kinds)
        }
        line = marks.translate(common)
        if release_id != self._release.pk:
            line = "".join(line[at : at + 1] or NOT_ASKED for at in self._order(release_id))
        return line.ljust(self._width, NOT_ASKED)

    def _character(self, score: float) -> str:
        return self._characters.setdefault(round(score, 4), chr(FIRST_MARK + len(self._characters)))

    def _order(self, release_id: int) -> list[int]:
        """Return each question's position in an equivalent release, or one past its end."""
        if release_id not in self._orders:
            equivalent = Question.objects.filter(release=release_id)
            theirs = dict(equivalent.values_list("key", "position"))
            ours = self._release.questions.values_list("key", flat=True)
            self._orders[release_id] = [theirs.get(key, len(theirs)) for key in ours]
        return self._orders[release_id]
