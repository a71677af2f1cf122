"""List a release's questions, with how hard each is and which ones separate the leaders."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from leaderboard.board.selection import MOST_WORDS, Selection, in_board_order
from leaderboard.cohorts.assigning import CEILING
from leaderboard.models import Cohort, Question, Release
from leaderboard.models.result import AWAITS_CLEARING
from leaderboard.questions.table import OutcomeTable, Tally

LEADERS = 5
HARD = 25  # percent
EASY = 75
# Forged verdicts and runs that were handed the evidence would make every question look solved.
_IS_CEILING = Q(is_ceiling=True) | Q(cohort__why_apart=CEILING)


def counted_in(selection: Selection) -> Q:
    """Select the results that say how hard a question is. They are the same in every view."""
    is_sound = Q(outcomes__isnull=False, is_flagged=False, repeats="")
    return is_sound & ~_IS_CEILING & ~AWAITS_CLEARING


class Entry(NamedTuple):
    position: int
    by_all: Tally
    by_leaders: Tally

    @property
    def spread(self) -> float:
        """Return how evenly the question splits the leaders, which is 0 if they all agree."""
        return self.by_leaders.spread


class Difficulty(NamedTuple):
    label: str
    holds: Callable[[Entry], bool]


def _between(least: float, most: float) -> Callable[[Entry], bool]:
    return lambda entry: entry.by_all.percent is not None and least <= entry.by_all.percent <= most


DIFFICULTIES = {
    "unsolved": Difficulty("Nobody solves it", _between(0, 0)),
    "hard": Difficulty(f"Hard: up to {HARD}%", _between(0, HARD)),
    "medium": Difficulty("In between", _between(HARD + 1e-9, EASY - 1e-9)),
    "easy": Difficulty(f"Easy: from {EASY}%", _between(EASY, 100)),
    "solved": Difficulty("Everybody solves it", _between(100, 100)),
    "split": Difficulty("Separates the leaders", lambda entry: entry.spread > 0),
}
SORTS = {
    "": "The release's order",
    "difficulty": "Hardest first",
    "-difficulty": "Easiest first",
    "split": "Most divisive for the leaders",
    "group": "By group",
    "text": "By text",
}


@dataclass(frozen=True)
class Search:
    words: str = ""
    group: str = ""
    difficulty: str = ""
    sort: str = ""
    only_errors: bool = False
    only_wrong_gold: bool = False  # Some known errors, such as a wrong citation, leave it right.

    @property
    def is_filtered(self) -> bool:
        return any((self.words, self.group, self.difficulty, self.only_errors))


class QuestionIndex:
    def __init__(self, selection: Selection, release: Release) -> None:
        self._release = release
        counted = selection.results().filter(counted_in(selection))
        self._table = OutcomeTable(release, counted)
        self.runs = len(self._table.result_ids)
        ranked = counted.filter(is_ranked=True)
        sizes = dict(ranked.values_list("cohort").annotate(Count("pk")))
        cohorts = in_board_order(list(Cohort.objects.filter(pk__in=sizes)), sizes)
        # Leaders exist only within a cohort.
        self.leaders_cohort = next((each for each in cohorts if sizes[each.pk] > 1), None)
        best = ranked.filter(cohort=self.leaders_cohort).order_by("-score", "pk")
        self._leaders = OutcomeTable(release, list(best.values_list("pk", flat=True)[:LEADERS]))
        self.leaders = len(self._leaders.result_ids)

    def entries(self, search: Search) -> list[Entry]:
        positions = self._matching(search).values_list("position", flat=True)
        entries = [Entry(at, self._table.tally(at), self._leaders.tally(at)) for at in positions]
        if search.difficulty:
            wanted = DIFFICULTIES.get(search.difficulty)
            entries = list(filter(wanted.holds, entries)) if wanted else []
        if search.sort == "split":
            entries.sort(key=lambda entry: -entry.spread)
        elif search.sort in ("difficulty", "-difficulty"):
            entries.sort(key=lambda entry: entry.by_all.percent or 0, reverse="-" in search.sort)
            entries.sort(key=lambda entry: not entry.by_all.asked)
        return entries

    def _matching(self, search: Search) -> QuerySet[Question]:
        """Find the matching questions. Searching or sorting by private text would leak it."""
        release = self._release
        questions = release.questions.all()
        if search.group:
            questions = questions.filter(group__iexact=search.group)
        if search.only_errors:
            questions = questions.exclude(known_error=None)
        if search.only_wrong_gold:
            questions = questions.filter(known_error__spoils_gold=True)
        for word in search.words.split()[:MOST_WORDS]:
            is_found = Q(key__icontains=word)
            if release.shows_questions:
                is_found |= Q(text__icontains=word)
            if release.shows_gold:
                is_found |= Q(gold__icontains=word)
            questions = questions.filter(is_found)
        sortable = ("group", "text") if release.shows_questions else ("group",)
        if search.sort.removeprefix("-") in sortable:
            return questions.order_by(search.sort, "position")
        return questions
