"""Compare two results: how their conditions differ, and whether their gap is just noise."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from leaderboard.cohorts.assigning import SITE_JUDGE, cohort_fields_of
from leaderboard.cohorts.namesakes import details_that_tell_apart
from leaderboard.cohorts.ranking import Row, row_for
from leaderboard.cohorts.standing import why_it_cannot_rank, why_unranked
from leaderboard.models import Item, Result
from leaderboard.private_gold import hides_outcomes_of
from leaderboard.runs.outcomes import items_of
from leaderboard.spelling import spelling_key
from validation.benchmark import SUBSET_KEY, CohortField
from validation.statistics import Difference, paired_difference, unpaired_difference
from validation.text import SUBSET_AFTER, counted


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
    differing: list[tuple[str, str, str]]  # a condition, and its value for each
    difference: Difference
    splits: dict[str, Split]  # by group; empty unless the test is paired
    shared: int = 0  # the questions that both have, on which the test is paired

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
    def is_like_with_like(self) -> bool:
        """A paired test leaves out the questions that only one has, so those may differ."""
        if self.shared:
            return differ_only_in_questions(self.first, self.second)
        return not self.differing

    @property
    def unstated(self) -> list[str]:
        """Return the conditions that neither result states, in which the two may yet differ."""
        conditions = _conditions(self.first, self.second)
        return [condition.label for condition, ours, theirs in conditions if not (ours or theirs)]

    @property
    def on_shared(self) -> str:
        """Return the words that follow a gap which rests on only some of a result's questions."""
        if self.shared in (0, max(self.first.items, self.second.items)):
            return ""
        return f" on the {counted(self.shared, self.first.release.spec.item_noun)} that both have"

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
        gap = points + self.on_shared
        if self.first.scored_run_id == self.second.scored_run_id:
            return f"This is one run, scored in two ways. They differ by {gap}."
        if not self.is_like_with_like:
            noise = "more than noise" if self.difference.is_significant else "within noise"
            return (
                f"The gap of {gap} is {noise}, but these are different experiments: "
                "it says nothing of which memory system is better."
            )
        if not self.difference.points:
            return f"The two have the same score{self.on_shared}."
        if not self.difference.is_significant:
            return f"The gap of {gap} is within noise: these results cannot tell the two apart."
        if not self._is_one_teams and (_in_doubt(self.first) or _in_doubt(self.second)):
            return (
                f"Taken as stated, the gap of {gap} is more than noise, "
                "but not both results are ranked."
            )
        ahead, behind = self.rows if self.difference.points > 0 else reversed(self.rows)
        return (
            f"{ahead.name} scores {points} above {behind.name}{self.on_shared}, "
            "and that is more than noise."
        )


def _in_doubt(result: Result) -> bool:
    return bool(
        why_it_cannot_rank(result) if result.scored_run.is_private else why_unranked(result)
    )


def compare(first: Result, second: Result) -> Comparison:
    if pairs := _paired_items(first, second):
        difference = paired_difference([(ours.score, theirs.score) for ours, theirs in pairs])
    else:
        difference = unpaired_difference(first.score, first.items, second.score, second.items)
    differing = differing_conditions(first, second)
    return Comparison(first, second, differing, difference, _splits(pairs), len(pairs))


def _paired_items(first: Result, second: Result) -> list[tuple[Item, Item]]:
    """Return both outcomes of each question that the two results share."""
    if first.release.board_id != second.release.board_id:
        return []  # two releases may give one id to different questions
    theirs = {item.id: item for item in items_of(second)}
    ours = items_of(first)
    pairs = [(item, theirs[item.id]) for item in ours if item.id in theirs]
    if not (hides_outcomes_of(first) or hides_outcomes_of(second)):
        return pairs
    if not len(pairs) == len(ours) == len(theirs):
        return []  # a test on a few shared questions would tell how each run did on those
    if first.judge != second.judge and first.scored_run_id != second.scored_run_id:
        return []  # the counts against many runs' public verdicts would give every outcome away
    return [(one._replace(id=""), other._replace(id="")) for one, other in pairs]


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


def differing_conditions(first: Result, second: Result) -> list[tuple[str, str, str]]:
    """Return the label of each condition in which the results differ, and its two values."""
    if first.release.benchmark != second.release.benchmark:
        return [("Benchmark", first.release.spec.name, second.release.spec.name)]
    differing = []
    if first.release.board_id != second.release.board_id:
        differing.append(("Release", first.release.name, second.release.name))
    if first.judge != second.judge:
        judges = [each.cohort.conditions.get(SITE_JUDGE, "none") for each in (first, second)]
        differing.append(("Site judge", judges[0], judges[1]))
    for condition, ours, theirs in _conditions(first, second):
        if spelling_key(ours) != spelling_key(theirs):
            differing.append((condition.label, ours or "not stated", theirs or "not stated"))
    return differing


def differ_only_in_questions(first: Result, second: Result) -> bool:
    """Return whether every condition is the same, apart from which questions were asked."""
    fields = first.release.spec.cohort_fields
    allowed = [condition.label for condition in fields if condition.key == SUBSET_KEY]
    return all(
        label in allowed and _history_given(ours) == _history_given(theirs)
        for label, ours, theirs in differing_conditions(first, second)
    )


def _history_given(subset: str) -> str:
    """Return how much of the history a subset's run was given, or nothing if it had it all."""
    return subset.partition(SUBSET_AFTER)[2]


def _conditions(first: Result, second: Result) -> list[tuple[CohortField, str, str]]:
    ours = first.cohort.conditions
    theirs = second.cohort.conditions
    return [
        (condition, ours.get(condition.key, ""), theirs.get(condition.key, ""))
        for condition in cohort_fields_of(first if first.judge else second)
    ]
