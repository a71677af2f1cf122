"""Compare two results: how their conditions differ, and whether their gap is just noise."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from leaderboard.cohorts.assigning import SITE_JUDGE, cohort_fields_of
from leaderboard.cohorts.namesakes import details_that_tell_apart
from leaderboard.cohorts.ranking import Row, row_for
from leaderboard.cohorts.standing import why_it_cannot_rank, why_unranked
from leaderboard.models import Item, Result
from leaderboard.private_gold import hides_outcomes_of
from leaderboard.runs.outcomes import disclosed_evidence, disclosed_questions, items_of
from validation.benchmark import CohortField
from validation.comparison.conditions import (
    DifferingCondition,
    find_differing,
    only_questions_differ,
)
from validation.comparison.pairing import Pairing, Scored, Side
from validation.statistics import Difference


@dataclass
class Split:
    """One group's items on which the two results differ. Hidden outcomes have no id here."""

    only_first: list[Item] = field(default_factory=list)
    only_second: list[Item] = field(default_factory=list)
    alike: int = 0

    @property
    def count(self) -> int:
        return len(self.only_first) + len(self.only_second)


@dataclass
class Comparison:
    first: Result
    second: Result
    differing: list[DifferingCondition]
    difference: Difference
    splits: dict[str, Split]  # by group; empty unless the test is paired
    pairing: Pairing | None = None  # The first result is its run, and the second its baseline.

    @property
    def shared(self) -> int:
        """Return how many questions the test is paired on."""
        return len(self.pairing.pairs) if self.pairing else 0

    def with_evidence(self, is_own: Callable[[Result], bool]) -> Pairing | None:
        """Return the pairing with the evidence that is public, or that is the reader's own."""
        if self.pairing is None or self.hides_outcomes:
            return self.pairing
        sides = []
        for side, result in ((self.pairing.run, self.first), (self.pairing.baseline, self.second)):
            is_shared = result.shows_evidence and result.scored_run.is_public
            sides.append(_readable(side, result, is_shared or is_own(result)))
        return replace(self.pairing, run=sides[0], baseline=sides[1])

    @cached_property
    def rows(self) -> list[Row]:
        """Return a row for each of the two results, under names that tell them apart."""
        results = (self.first, self.second)
        details = details_that_tell_apart(results, across_cohorts=True)
        rows = [row_for(result) for result in results]
        for row in rows:
            row.details = details[row.result.pk]
        return rows

    @property
    def hides_outcomes(self) -> bool:
        return hides_outcomes_of(self.first) or hides_outcomes_of(self.second)

    @property
    def intervals_overlap(self) -> bool:
        lows, highs = zip(self.first.interval, self.second.interval, strict=True)
        return max(lows) <= min(highs)

    @property
    def is_like_with_like(self) -> bool:
        """A paired test leaves out the questions that only one has, so those may differ."""
        if self.shared:
            return differ_only_in_questions(self.first, self.second)
        return not self.differing

    @property
    def unstated(self) -> list[str]:
        """Return the conditions that neither result states, in which the two may yet differ."""
        ours = self.first.cohort.conditions
        theirs = self.second.cohort.conditions
        fields = _shared_fields(self.first, self.second)
        return [each.label for each in fields if not (ours.get(each.key) or theirs.get(each.key))]

    @property
    def _is_one_teams(self) -> bool:
        """Return whether one team owns both runs, and at least one of them is private."""
        runs = (self.first.scored_run, self.second.scored_run)
        return runs[0].team_id == runs[1].team_id and any(run.is_private for run in runs)

    @property
    def is_one_benchmark(self) -> bool:
        return self.first.release.benchmark == self.second.release.benchmark

    @property
    def costs_compare(self) -> bool:
        same_harness = self.first.cohort.harness == self.second.cohort.harness
        return same_harness or not self.first.release.spec.costs_differ_by_harness

    @property
    def sentence(self) -> str:
        if not self.is_one_benchmark:
            return (
                "These are scores on different benchmarks, so the gap between them means nothing."
            )
        points = f"{abs(self.difference.points):.1f} points"
        on_shared = self.pairing.on_shared if self.pairing else ""
        gap = points + on_shared
        if self.first.scored_run_id == self.second.scored_run_id:
            return f"This is one run, scored in two ways. They differ by {gap}."
        if not self.is_like_with_like:
            noise = "more than noise" if self.difference.is_significant else "within noise"
            return (
                f"The gap of {gap} is {noise}, but these are different experiments: "
                "it says nothing of which memory system is better."
            )
        if not self.difference.points:
            return f"The two have the same score{on_shared}."
        if not self.difference.is_significant:
            return f"The gap of {gap} is within noise: these results cannot tell the two apart."
        if not self._is_one_teams and (_in_doubt(self.first) or _in_doubt(self.second)):
            return (
                f"Taken as stated, the gap of {gap} is more than noise, "
                "but not both results are ranked."
            )
        ahead, behind = self.rows if self.difference.points > 0 else reversed(self.rows)
        return (
            f"{ahead.name} scores {points} above {behind.name}{on_shared}, "
            "and that is more than noise."
        )


def _in_doubt(result: Result) -> bool:
    return bool(
        why_it_cannot_rank(result) if result.scored_run.is_private else why_unranked(result)
    )


def compare(first: Result, second: Result) -> Comparison:
    differing = _differing_conditions(first, second)
    pairing = _pairing(first, second)
    if pairing is None:
        return Comparison(first, second, differing, first.difference_of_totals(second), {})
    splits = _splits(pairing, hides_outcomes_of(first) or hides_outcomes_of(second))
    return Comparison(first, second, differing, pairing.difference, splits, pairing)


def _pairing(first: Result, second: Result) -> Pairing | None:
    """Pair the results by question. Return None if they share none, or may not be paired."""
    if first.release.board_id != second.release.board_id:
        return None  # Two releases may give one id to different questions.
    is_alike = differ_only_in_questions(first, second)
    pairing = Pairing(first.release.spec, _side(first), _side(second), is_alike)
    if hides_outcomes_of(first) or hides_outcomes_of(second):
        if pairing.is_on_some_questions:
            return None  # A test on a few shared questions would tell how each run did on those.
        if first.judge != second.judge and first.scored_run_id != second.scored_run_id:
            return (
                None  # The counts against many runs' public verdicts would give every outcome away.
            )
    return pairing if pairing.pairs else None


def _side(result: Result) -> Side:
    metric = result.cohort.conditions.get("metric", "")
    items = items_of(result)
    return Side(str(result), result.summary, items, is_suspect=result.is_suspect, metric=metric)


def _readable(side: Side, result: Result, may_read: bool) -> Side:
    """Give a side its evidence, or only the public questions if the reader may not see that."""
    if may_read:
        return replace(side, evidence=disclosed_evidence(result))
    return replace(side, evidence=disclosed_questions(result.release))


def _splits(pairing: Pairing, hides_ids: bool) -> dict[str, Split]:
    def listed(item: Scored) -> Item:
        return Item("" if hides_ids else item.id, item.group, item.score, item.failure)

    splits: dict[str, Split] = defaultdict(Split)
    for pair in pairing.pairs:
        splits[pair.run.group].alike += pair.gap == 0
    for pair in pairing.improved:
        splits[pair.run.group].only_first.append(listed(pair.run))
    for pair in pairing.regressed:
        splits[pair.run.group].only_second.append(listed(pair.run))
    return dict(splits)


def _differing_conditions(first: Result, second: Result) -> list[DifferingCondition]:
    releases = (first.release, second.release)
    if first.release.benchmark != second.release.benchmark:
        return [DifferingCondition("Benchmark", *(each.spec.name for each in releases))]
    differing = []
    if first.release.board_id != second.release.board_id:
        differing.append(DifferingCondition("Release", *(each.name for each in releases)))
    conditions = (first.cohort.conditions, second.cohort.conditions)
    if first.judge != second.judge:
        judges = [each.get(SITE_JUDGE, "none") for each in conditions]
        differing.append(DifferingCondition("Site judge", *judges))
    return differing + find_differing(_shared_fields(first, second), *conditions)


def differ_only_in_questions(first: Result, second: Result) -> bool:
    """Return whether every condition is the same, apart from which questions were asked."""
    differing = _differing_conditions(first, second)
    return only_questions_differ(first.release.spec.cohort_fields, differing)


def _shared_fields(first: Result, second: Result) -> list[CohortField]:
    return cohort_fields_of(first if first.judge else second)
