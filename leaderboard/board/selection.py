"""Select and order the results that a reader's filters ask for."""

from functools import cached_property

from django.db.models import (
    Case,
    Count,
    Expression,
    F,
    FloatField,
    Max,
    OrderBy,
    Q,
    QuerySet,
    When,
    Window,
)
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.http import Http404

from leaderboard.board.filters import APART, SITE, SUBMITTED, Filters
from leaderboard.board.judge_views import JudgeView, count_waiting_runs, judge_views
from leaderboard.cohorts.aliases import Names
from leaderboard.models import Cohort, Judge, Release, Result, Trust, Vocabulary
from leaderboard.models.result import ResultQuerySet
from leaderboard.private_gold import hides_outcomes
from leaderboard.releases.lookup import pick
from leaderboard.site import known_benchmarks, offered_benchmarks
from leaderboard.spelling import spelling_key
from validation.benchmark import Benchmark
from validation.registry import BENCHMARKS

MOST_WORDS = 8
SORT_FIELDS = {
    "score": "score",
    "memory": "scored_run__memory_key",
    "cost": "cost",
    "latency": "median_latency",
    "p95": "p95_latency",
    "input_tokens": "median_input_tokens",
    "answer_words": "median_answer_words",
}


def benchmark_or_404(key: str) -> Benchmark:
    benchmark = BENCHMARKS.get(key) or known_benchmarks().get(key)
    if benchmark is None:
        offered = ", ".join(offered_benchmarks())
        raise Http404(f"There is no such benchmark. These are here: {offered}.")
    return benchmark


class Selection:
    def __init__(self, key: str, query: Filters, prefers_site_judge: bool = False) -> None:
        """With `prefers_site_judge`, default to the site judge's view if that has rows."""
        self.benchmark = benchmark_or_404(key)
        self.query = query
        self.names = Names()
        self.releases = list(Release.objects.filter(benchmark=key))
        self.release = pick(self.releases, query.release)
        if query.release and not self.release:
            known = ", ".join(release.name for release in self.releases) or "none yet"
            raise Http404(f"{self.benchmark.name} has no such release. Its releases are: {known}.")
        if self.release:
            self.benchmark = self.release.spec
        self._narrowed = Q()
        self._board_id = self.release.board_id if self.release else None
        self._board = Cohort.objects.filter(release=self._board_id)
        self._view(self._judge_asked_for())
        wants_judged = query.trust == Trust.REJUDGED or (prefers_site_judge and self.current_judge)
        if wants_judged and not query.judge and not self.by_site_judge:
            self._view(self._site_judge_id())
            if not self.results().exists():
                self._view("")

    def _view(self, judge_id: str) -> None:
        self.judge_id = judge_id  # empty for each run's own verdicts
        self.by_site_judge = bool(judge_id)
        self.cohorts = self._board.filter(judge=judge_id)

    def _judge_asked_for(self) -> str:
        """Return the judge to show. A link to a cohort keeps its judge, even a retired one."""
        query = self.query
        if query.judge not in ("", SITE):
            return "" if query.judge == SUBMITTED else query.judge
        linked = self._board.filter(pk=query.cohort).first() if query.cohort else None
        if linked and linked.judge:
            return linked.judge
        return self._site_judge_id() if query.judge else ""

    def _site_judge_id(self) -> str:
        """Return the current judge's id or, if judging is off, that of the last to score."""
        if self.current_judge:
            return self.current_judge.pk
        judged = Result.objects.filter(is_listed=True, cohort__in=self._board.exclude(judge=""))
        last = judged.order_by("created_at").values_list("judge", flat=True).last()
        return last or SITE  # No cohort has this as its judge, so the view is empty.

    @cached_property
    def current_judge(self) -> Judge | None:
        """Return the site's judge, unless it only makes spot checks on this benchmark."""
        if self.benchmark.site_judging != "answers":
            return None
        current = Judge.objects.filter(benchmark=self.benchmark.key, is_current=True)
        return current.defer("prompts").first()

    @cached_property
    def views(self) -> list[JudgeView]:
        return judge_views(self._board_id, self.current_judge)

    @cached_property
    def waiting_runs(self) -> int:
        return count_waiting_runs(self._board_id, self.current_judge) if self.current_judge else 0

    @cached_property
    def has_site_judge(self) -> bool:
        return self._board.exclude(judge="").with_rows().exists() or self.waiting_runs > 0

    @cached_property
    def by_retired_judge(self) -> bool:
        return self.by_site_judge and self.cohorts.filter(is_retired=True).exists()

    @property
    def judge(self) -> str | None:
        """Return the value of the `judge` filter that asks the API for the same view."""
        if self.by_retired_judge:
            return self.judge_id
        return SITE if self.by_site_judge else None

    @property
    def hides_outcomes(self) -> bool:
        """Return whether only maintainers may see this view's outcomes on single questions."""
        on_board = [each for each in self.releases if each.board_id == self._board_id]
        return any(hides_outcomes(each, self.judge_id) for each in on_board)

    def narrow(self, condition: Q) -> None:
        self._narrowed &= condition

    def release_with_questions(self) -> Release | None:
        """Return the chosen release if it is installed, or else an equivalent one that is."""
        if self.release is None:
            return None
        equivalents = [each for each in self.releases if each.board_id == self.release.board_id]
        return next((each for each in (self.release, *equivalents) if each.installed_at), None)

    def canonical(self, vocabulary: str) -> str:
        """Return the harness or model that the reader asked for, as cohorts spell it."""
        text = getattr(self.query, vocabulary)
        return self.names.canonical(vocabulary, text).name if text else ""

    def results(self) -> ResultQuerySet:
        query = self.query
        results = Result.objects.filter(is_listed=True, cohort__in=self._chosen_cohorts())
        results = results.filter(self._narrowed)
        if query.mistakes:
            return results.none()
        if query.memory:
            results = results.filter(scored_run__memory_key=spelling_key(query.memory))
        if query.trust:
            results = results.filter(trust=query.trust)
        if query.by:
            results = results.filter(scored_run__provenance=query.by)
        if query.wants_confirmed is not None:
            results = results.filter(scored_run__harness_confirmed=query.wants_confirmed)
        for word in query.q.split()[:MOST_WORDS]:
            named = self.cohorts.filter(Q(label__icontains=word) | Q(model__icontains=word))
            results = results.filter(
                Q(scored_run__memory__icontains=word)
                | Q(scored_run__run_name__icontains=word)
                | Q(cohort__in=named)
            )
        return results

    def _chosen_cohorts(self) -> QuerySet[Cohort]:
        cohorts = self.cohorts
        for vocabulary in Vocabulary.values:
            if name := self.canonical(vocabulary):
                spellings = self.cohorts.order_by().values_list(vocabulary, flat=True).distinct()
                alike = [text for text in spellings if spelling_key(text) == spelling_key(name)]
                cohorts = cohorts.filter(**{f"{vocabulary}__in": alike})
        if self.query.cohort == APART:
            return cohorts.filter(kind=Cohort.Kind.APART)
        if self.query.cohort:
            return cohorts.filter(pk=self.query.cohort)
        return cohorts

    def order(self) -> list[OrderBy | str]:
        """Return the order of rows within a cohort. Unknown values always come last."""
        best_first: list[OrderBy | str] = ["-is_ranked", "-score", "pk"]
        value = self._sorted_value()
        if value is None:
            return best_first
        descending = self.query.sort.startswith("-")
        return [OrderBy(value, descending=descending, nulls_last=True), *best_first]

    def _sorted_value(self) -> Expression | F | None:
        key = self.query.sort.removeprefix("-")
        if key == "cost":  # a declared 0 says nothing of what a run costs
            return Case(When(cost__gt=0, then=F("cost")))
        if key in SORT_FIELDS:
            return F(SORT_FIELDS[key])
        if key in (metric.key for metric in self.benchmark.metrics):
            return Cast(KT(f"metrics__{key}"), FloatField())
        return None

    def order_apart(self) -> list[OrderBy | str]:
        """Order the runs shown apart by date, which ranks none, unless one judge scored all."""
        if self.by_site_judge:
            return ["cohort__is_subset", "is_ceiling", "-score", "pk"]
        return ["-created_at", "pk"]

    def in_cohort_order(self) -> QuerySet[Result]:
        """Return the results cohort by cohort, with the cohorts and rows in the board's order."""
        results = self.results()
        counts = dict(results.values_list("cohort").annotate(Count("pk")))
        ranked = self.cohorts.exclude(kind=Cohort.Kind.APART)
        cohorts = in_board_order([each for each in ranked if each.pk in counts], counts)
        # The places leave a gap before each cohort. The cohorts shown apart share one such gap.
        places = [When(cohort=each.pk, then=2 * at + 1) for at, each in enumerate(cohorts)]
        # Without places the case is a bare number, which PostgreSQL takes for a column's position.
        by_place = [Case(*places, default=2 * place_of_apart(cohorts))] if places else []
        by_cohort = [*by_place, *self._order_of_cohorts_apart(), "cohort_id"]
        return results.for_display().order_by(*by_cohort, *self.order())

    def _order_of_cohorts_apart(self) -> list[OrderBy | str]:
        """Order the cohorts that are shown apart as their first rows stand in the board's table."""
        if self.by_site_judge:
            best = Window(Max("score", filter=Q(is_ceiling=False)), partition_by="cohort")
            return ["cohort__is_subset", best.desc(nulls_last=True)]
        return [Window(Max("created_at"), partition_by="cohort").desc()]


def in_board_order(cohorts: list[Cohort], counts: dict[str, int]) -> list[Cohort]:
    """Put studies last and full runs before subsets, then the reference and the largest first."""

    def place(cohort: Cohort) -> tuple[bool, bool, int, int]:
        return cohort.is_study, cohort.is_subset, cohort.kind, -counts.get(cohort.pk, 0)

    return sorted(cohorts, key=place)


def place_of_apart(cohorts: list[Cohort]) -> int:
    """Return how many of these cohorts come before the runs shown apart: all with full runs."""
    full = [place for place, cohort in enumerate(cohorts, 1) if not cohort.is_subset]
    return max(full, default=0)
