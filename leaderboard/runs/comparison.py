"""Two results side by side: how their conditions differ, and whether their gap is just noise."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from leaderboard.cohorts.assigning import SITE_JUDGE, cohort_fields_of
from leaderboard.cohorts.namesakes import details_that_tell_apart
from leaderboard.cohorts.ranking import Row, row_for
from leaderboard.cohorts.standing import why_it_cannot_rank, why_unranked
from leaderboard.models import Item, Result
from leaderboard.runs.outcomes import items_of
from leaderboard.statistics import Difference, paired_difference, unpaired_difference


@dataclass
class Split:
    """The items of one group on which the two differ."""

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
    differing: list[tuple[str, str, str]]  # a condition, and its value for each
    difference: Difference
    splits: dict[str, Split]  # by group; empty unless the test is paired

    @cached_property
    def rows(self) -> list[Row]:
        """The two, under names that differ."""
        results = (self.first, self.second)
        details = details_that_tell_apart(results, across_cohorts=True)
        rows = [row_for(result) for result in results]
        for row in rows:
            row.details = details[row.result.pk]
        return rows

    @property
    def is_like_with_like(self) -> bool:
        return self.first.cohort_id == self.second.cohort_id and (
            self.first.cohort.is_ranked or self._is_one_teams
        )

    @property
    def _is_one_teams(self) -> bool:
        """A team's private run and another of its own, for which even its own harness is one."""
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
        gap = f"{abs(self.difference.points):.1f} points"
        if self.first.scored_run_id == self.second.scored_run_id:
            return f"This is one run, scored in two ways. They differ by {gap}."
        if not self.is_like_with_like:
            noise = "more than noise" if self.difference.is_significant else "within noise"
            return (
                f"The gap of {gap} is {noise}, but these are different experiments: "
                "it says nothing of which memory system is better."
            )
        if self.first.score == self.second.score:
            return "The two have the same score."
        if not self.difference.is_significant:
            return f"The gap of {gap} is within noise: these results cannot tell the two apart."
        if not self._is_one_teams and (_in_doubt(self.first) or _in_doubt(self.second)):
            return (
                f"Taken as stated, the gap of {gap} is more than noise, "
                "but not both results are ranked."
            )
        behind, ahead = sorted(self.rows, key=lambda row: row.result.score)
        return f"{ahead.name} scores {gap} above {behind.name}, and that is more than noise."


def _in_doubt(result: Result) -> bool:
    return bool(
        why_it_cannot_rank(result) if result.scored_run.is_private else why_unranked(result)
    )


def compare(first: Result, second: Result) -> Comparison:
    if pairs := _paired_items(first, second):
        difference = paired_difference([(ours.score, theirs.score) for ours, theirs in pairs])
    else:
        difference = unpaired_difference(first.score, first.items, second.score, second.items)
    return Comparison(first, second, _differing(first, second), difference, _splits(pairs))


def _paired_items(first: Result, second: Result) -> list[tuple[Item, Item]]:
    """Empty unless both have outcomes for the very same questions."""
    if first.release.board_id != second.release.board_id:
        return []  # two releases may give one id to different questions
    ours = {item.id: item for item in items_of(first)}
    theirs = {item.id: item for item in items_of(second)}
    if ours.keys() != theirs.keys():
        return []
    return [(item, theirs[key]) for key, item in ours.items()]


def _splits(pairs: list[tuple[Item, Item]]) -> dict[str, Split]:
    splits: dict[str, Split] = defaultdict(Split)
    for ours, theirs in pairs:
        split = splits[ours.group]
        if ours.score > theirs.score:
            split.only_first.append(ours)
        elif ours.score < theirs.score:
            split.only_second.append(ours)
        else:
            split.alike += 1
    return dict(splits)


def _differing(first: Result, second: Result) -> list[tuple[str, str, str]]:
    if first.release.benchmark != second.release.benchmark:
        return [("Benchmark", first.release.spec.name, second.release.spec.name)]
    differing = []
    if first.release.board_id != second.release.board_id:
        differing.append(("Release", first.release.name, second.release.name))
    if first.judge != second.judge:
        judges = [each.cohort.conditions.get(SITE_JUDGE, "none") for each in (first, second)]
        differing.append(("Site judge", judges[0], judges[1]))
    for condition in cohort_fields_of(first if first.judge else second):
        ours = first.cohort.conditions.get(condition.key)
        theirs = second.cohort.conditions.get(condition.key)
        if not ours or not theirs or ours.casefold() != theirs.casefold():
            differing.append((condition.label, ours or "not stated", theirs or "not stated"))
    return differing
