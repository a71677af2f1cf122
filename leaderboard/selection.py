"""Which results a reader asked for, and in what order. The board, the API and the CSV share it."""

from dataclasses import dataclass, fields
from typing import Any, Self

from django.db.models import Case, F, FloatField, OrderBy, Q, QuerySet, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.http import Http404, QueryDict

from leaderboard.models import Cohort, Release, Result, Vocabulary
from leaderboard.names import Names, spelling_key
from leaderboard.releases import pick
from validation.benchmark import Benchmark
from validation.registry import BENCHMARKS

APART = "apart"
SORT_FIELDS = {
    "score": "score",
    "memory": "memory_key",
    "cost": "cost",
    "latency": "median_latency",
    "p95": "p95_latency",
}
YES, NO = ("yes", "true", "1"), ("no", "false", "0")


@dataclass(frozen=True)
class Query:
    release: str = ""
    harness: str = ""
    model: str = ""
    memory: str = ""
    trust: str = ""
    confirmed: str = ""
    q: str = ""
    cohort: str = ""
    sort: str = ""

    @classmethod
    def parse(cls, parameters: QueryDict) -> Self:
        return cls(
            *(
                parameters.get(field.name, "").replace("\0", "").strip()[:200]
                for field in fields(cls)
            )
        )

    @property
    def is_filtered(self) -> bool:
        return any((self.harness, self.model, self.memory, self.trust, self.confirmed, self.q))


def benchmark_or_404(key: str) -> Benchmark:
    if key not in BENCHMARKS:
        raise Http404(f"There is no such benchmark. These are here: {', '.join(BENCHMARKS)}.")
    return BENCHMARKS[key]


class Selection:
    def __init__(self, key: str, query: Query) -> None:
        self.benchmark, self.query, self.names = benchmark_or_404(key), query, Names()
        self.releases = list(Release.objects.filter(benchmark=key))
        self.release = pick(self.releases, query.release)
        if query.release and not self.release:
            known = ", ".join(release.name for release in self.releases) or "none yet"
            raise Http404(f"{self.benchmark.name} has no such release. Its releases are: {known}.")
        self.cohorts = Cohort.objects.filter(
            release=self.release.board_id if self.release else None
        )

    def canonical(self, vocabulary: str) -> str:
        """The harness or model asked for, as cohorts spell it."""
        text = getattr(self.query, vocabulary)
        return self.names.canonical(vocabulary, text).name if text else ""

    def results(self) -> QuerySet[Result]:
        query, cohorts = self.query, self.cohorts
        for vocabulary in Vocabulary.values:
            if name := self.canonical(vocabulary):
                spellings = self.cohorts.order_by().values_list(vocabulary, flat=True).distinct()
                alike = [
                    spelling
                    for spelling in spellings
                    if spelling_key(spelling) == spelling_key(name)
                ]
                cohorts = cohorts.filter(**{f"{vocabulary}__in": alike})
        if query.cohort:
            cohorts = cohorts.filter(
                Q(standing=Cohort.Standing.APART) if query.cohort == APART else Q(pk=query.cohort)
            )
        results = Result.objects.filter(is_listed=True, cohort__in=cohorts)
        if query.memory:
            results = results.filter(memory_key=spelling_key(query.memory))
        if query.trust:
            results = results.filter(trust=query.trust.lower())
        if query.confirmed.lower() in YES + NO:
            results = results.filter(harness_confirmed=query.confirmed.lower() in YES)
        for word in query.q.split()[:8]:
            named = self.cohorts.filter(Q(label__icontains=word) | Q(model__icontains=word))
            results = results.filter(
                Q(memory__icontains=word) | Q(run_name__icontains=word) | Q(cohort__in=named)
            )
        return results

    def order(self) -> list[Any]:
        """Within one cohort. Unknown values come last whichever way it runs."""
        key = self.query.sort.removeprefix("-")
        default = ["-is_ranked", "-score", "pk"]
        if key in SORT_FIELDS:
            value: Any = F(SORT_FIELDS[key])
            if key == "cost":  # a declared 0 says nothing of what a run costs
                value = Case(When(cost__gt=0, then=value))
        elif key in (metric.key for metric in self.benchmark.metrics):
            value = Cast(KT(f"summary__metrics__{key}"), FloatField())
        else:
            return default
        return [
            OrderBy(value, descending=self.query.sort.startswith("-"), nulls_last=True),
            *default,
        ]

    def in_cohort_order(self) -> QuerySet[Result]:
        """Cohort after cohort, each best first."""
        results = (
            self.results()
            .select_related("cohort", "release")
            .defer("method", "notes", "validations")
        )
        return results.order_by("cohort__standing", "cohort__label", "cohort_id", "-score", "pk")
