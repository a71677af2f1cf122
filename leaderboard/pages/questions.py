"""Serve the list of a release's questions, and each question's page."""

from collections import defaultdict
from dataclasses import dataclass

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.board.filters import APART, Filters
from leaderboard.board.question_list import DIFFICULTIES, SORTS, QuestionIndex, Search, counted_in
from leaderboard.board.sections import Section, build_board
from leaderboard.board.selection import Selection
from leaderboard.cohorts.ranking import Row
from leaderboard.models import Cohort, Item, KnownError, Question
from leaderboard.pages.board import frame_of
from leaderboard.pages.caching import cached_by_revision
from leaderboard.pages.search_engines import not_indexed
from leaderboard.private_gold import WHY_HIDDEN
from leaderboard.questions.table import Tally
from leaderboard.runs.outcomes import answers_to, covering, outcomes_on
from validation.report import Line

QUESTIONS_PER_PAGE = 50


@dataclass(frozen=True)
class Answered:
    row: Row
    item: Item
    lines: list[Line]  # empty unless its evidence is public


@dataclass(frozen=True)
class _Place:
    """Says where a question stands in the list that led the reader to it."""

    number: int
    total: int
    is_searched: bool  # The list is the one that the reader filtered or sorted.
    previous: Question | None
    following: Question | None

    @property
    def list_page(self) -> int | None:
        """Return the number of the list's page that has the question, or None for the first."""
        page = (self.number - 1) // QUESTIONS_PER_PAGE + 1
        return page if page > 1 else None


@cached_by_revision
def questions(request: HttpRequest, benchmark: str) -> HttpResponse:
    filters = Filters.parse(request.GET)
    search = _search(request, filters)
    selection = _selection(benchmark, filters)
    context = frame_of(selection) | {"tab": "questions", "search": search, "why_hidden": WHY_HIDDEN}
    if release := selection.release_with_questions():
        index = QuestionIndex(selection, release)
        paginator = Paginator(index.entries(search), QUESTIONS_PER_PAGE)
        page = paginator.get_page(request.GET.get("page"))
        groups = release.questions.order_by("group").values_list("group", flat=True).distinct()
        shown = release.questions.filter(position__in=[entry.position for entry in page])
        by_position = {each.position: each for each in shown.select_related("known_error")}
        context |= {
            "source": release,
            "index": index,
            "page": page,
            "lines": [(by_position[entry.position], entry) for entry in page],
            "groups": groups,
            "cohorts": selection.cohorts.with_rows().exclude(kind=Cohort.Kind.APART),
            "has_errors": KnownError.objects.filter(question__release=release).exists(),
            "difficulties": DIFFICULTIES,
            "sorts": SORTS,
        }
    return not_indexed(render(request, "leaderboard/questions.html", context))


@cached_by_revision
def question(request: HttpRequest, benchmark: str, key: str) -> HttpResponse:
    filters = Filters.parse(request.GET)
    selection = _selection(benchmark, filters)
    release = selection.release_with_questions()
    found = release.questions.filter(key=key).first() if release and "\0" not in key else None
    if release is None or found is None:
        raise Http404(f"This release of {selection.benchmark.name} has no such question here.")
    place = _place(found, selection, _search(request, filters))
    # An equivalent release has the question too, and outcomes of its own.
    copies = list(Question.objects.filter(key=key, release__in=release.with_equivalents()))
    was_asked = Q(pk__in=[])
    items: dict[str, Item] = {}
    for copy in copies:
        was_asked |= Q(pk__in=covering(copy).values("result"))
        items |= outcomes_on(copy)
    selection.narrow(counted_in(selection) & was_asked)
    board = build_board(selection, request.GET.get("page"))
    tallies = _tallies(selection, items)
    answers = _public_answers(copies, board.sections) if release.shows_gold else {}
    context = frame_of(selection) | {
        "source": release,
        "question": found,
        "why_hidden": WHY_HIDDEN,
        "known_error": KnownError.objects.filter(question=found).first(),
        "tally": _tally([item for own in tallies.values() for item in own]),
        "sections": [
            (section, _tally(tallies[section.key]), _answered(section, items, answers))
            for section in board.sections
        ],
        "page": board.page,
        "place": place,
    }
    return not_indexed(render(request, "leaderboard/question.html", context))


def _search(request: HttpRequest, filters: Filters) -> Search:
    return Search(
        words=filters.q,
        group=request.GET.get("group", "").replace("\0", ""),
        difficulty=request.GET.get("difficulty", "").lower(),
        sort=filters.sort,
        only_errors=bool(request.GET.get("errors")),
        only_wrong_gold=request.GET.get("errors") == "gold",
    )


def _place(question: Question, selection: Selection, search: Search) -> _Place:
    """Find the question in the list that the search gives, or else in the release's own order."""
    questions = question.release.questions
    positions = []
    if search != Search():
        entries = QuestionIndex(selection, question.release).entries(search)
        positions = [entry.position for entry in entries]
    is_searched = question.position in positions
    if not is_searched:
        positions = list(questions.order_by("position").values_list("position", flat=True))
    at = positions.index(question.position)
    return _Place(
        number=at + 1,
        total=len(positions),
        is_searched=is_searched,
        previous=questions.get(position=positions[at - 1]) if at > 0 else None,
        following=questions.get(position=positions[at + 1]) if at + 1 < len(positions) else None,
    )


def _selection(benchmark: str, filters: Filters) -> Selection:
    """Select the runs, ignoring `q` and `sort`, which on these pages apply to the questions."""
    of_runs = filters.model_copy(update={"q": "", "sort": ""})
    selection = Selection(benchmark, of_runs, prefers_site_judge=True)
    if selection.hides_outcomes:
        selection.narrow(Q(pk__in=[]))
    return selection


def _tallies(selection: Selection, items: dict[str, Item]) -> dict[str, list[Item]]:
    """Group the items of all the counted runs by the key of their section."""
    by_section = defaultdict(list)
    for key, cohort_id, kind in selection.results().values_list("pk", "cohort", "cohort__kind"):
        if key in items:  # A run that was accepted a moment ago has no item yet.
            by_section[APART if kind == Cohort.Kind.APART else cohort_id].append(items[key])
    return by_section


def _tally(items: list[Item]) -> Tally:
    scores = [item.score for item in items]
    return Tally(len(scores), scores.count(1), sum(scores))


def _public_answers(copies: list[Question], sections: list[Section]) -> dict[str, list[Line]]:
    results = [row.result for section in sections for row in section.rows]
    shared = [result for result in results if result.shows_evidence]
    return {key: lines for copy in copies for key, lines in answers_to(copy, shared).items()}


def _answered(
    section: Section, items: dict[str, Item], answers: dict[str, list[Line]]
) -> list[Answered]:
    rows = [row for row in section.rows if row.result.pk in items]
    return [Answered(row, items[row.result.pk], answers.get(row.result.pk, [])) for row in rows]
