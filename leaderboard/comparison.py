"""Two results side by side: what differs between their conditions, and whether their gap is more than noise."""

from collections import defaultdict
from dataclasses import dataclass, field

from leaderboard.items import Item, items_of
from leaderboard.models import Result
from leaderboard.placement import why_unranked
from leaderboard.statistics import Difference, paired_difference, unpaired_difference


@dataclass
class Split:
    """The items of one group on which the two differ."""

    only_first: list[Item] = field(default_factory=list)
    only_second: list[Item] = field(default_factory=list)
    alike: int = 0


@dataclass
class Comparison:
    first: Result
    second: Result
    differing: list[tuple[str, str, str]]  # a condition, and its value for each
    difference: Difference
    splits: dict[str, Split]  # by group; empty unless the test is paired

    @property
    def is_like_with_like(self) -> bool:
        return self.first.cohort_id == self.second.cohort_id and self.first.cohort.is_ranked

    @property
    def is_one_benchmark(self) -> bool:
        return self.first.release.benchmark == self.second.release.benchmark

    @property
    def costs_compare(self) -> bool:
        same_harness = self.first.cohort.harness == self.second.cohort.harness
        return same_harness or not self.first.release.spec.costs_differ_by_harness

    @property
    def sentence(self) -> str:
        gap, caveats = (
            abs(self.difference.points),
            [why_unranked(result) for result in (self.first, self.second)],
        )
        noise = "more than noise" if self.difference.is_significant else "within noise"
        if not self.is_one_benchmark:
            return (
                "These are scores on different benchmarks, so the gap between them means nothing."
            )
        if not self.is_like_with_like:
            return (
                f"The gap of {gap:.1f} points is {noise}, but these are different experiments: "
                "it says nothing of which memory system is better."
            )
        if self.first.score == self.second.score:
            return "The two have the same score."
        if not self.difference.is_significant:
            return f"The gap of {gap:.1f} points is within noise: these results cannot tell the two apart."
        ahead, behind = sorted((self.first, self.second), key=lambda result: -result.score)
        if any(caveats):
            return f"Taken as stated, the gap of {gap:.1f} points is more than noise, but not both results are ranked."
        return f"{ahead} scores {gap:.1f} points above {behind}, and that is more than noise."


def compare(first: Result, second: Result) -> Comparison:
    ours, theirs = ({item.id: item for item in items_of(result)} for result in (first, second))
    splits: dict[str, Split] = defaultdict(Split)
    # Two releases may give one id to different questions.
    if ours and ours.keys() == theirs.keys() and first.release.board_id == second.release.board_id:
        difference = paired_difference(
            [(item.score, theirs[key].score) for key, item in ours.items()]
        )
        for key, item in ours.items():
            split = splits[item.group]
            if item.score == theirs[key].score:
                split.alike += 1
            else:
                (split.only_first if item.score > theirs[key].score else split.only_second).append(
                    item
                )
    else:
        difference = unpaired_difference(first.score, first.items, second.score, second.items)
    return Comparison(first, second, _differing(first, second), difference, dict(splits))


def _differing(first: Result, second: Result) -> list[tuple[str, str, str]]:
    if first.release.benchmark != second.release.benchmark:
        return [("Benchmark", first.release.spec.name, second.release.spec.name)]
    differing = []
    if first.release.board_id != second.release.board_id:
        differing.append(("Release", first.release.name, second.release.name))
    for condition in first.release.spec.cohort_fields:
        ours, theirs = (result.cohort.conditions.get(condition.key) for result in (first, second))
        if not (ours and theirs) or ours.casefold() != theirs.casefold():
            differing.append((condition.label, ours or "not stated", theirs or "not stated"))
    return differing
