"""This module pairs two runs on the questions that both have, and works out what changed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple, Protocol

from validation.benchmark import Benchmark
from validation.report import BY_EVIDENCE, JUDGED_WRONG, Line
from validation.statistics import LEVEL, Difference, paired_difference
from validation.text import counted

_FEWEST_SHARED = 6  # Losing every one of five questions is still within noise.
_FEWEST_REPEATED = 20  # Fewer right answers than this could all be identical by chance.


class Scored(Protocol):
    """This is how a run did on one question, whether a report or the site's database holds it."""

    @property
    def id(self) -> str: ...
    @property
    def group(self) -> str: ...
    @property
    def score(self) -> float: ...
    @property
    def failure(self) -> str: ...


@dataclass(frozen=True)
class Side:
    """A side is one of the two runs. Its evidence is empty if the reader may not see it."""

    name: str
    summary: Mapping[str, Any]
    items: Sequence[Scored]
    evidence: Mapping[str, list[Line]] = field(default_factory=dict)
    is_suspect: bool = False
    metric: str = ""  # A retrieval run is scored by a metric that depends on its unit.

    def answer_to(self, item: Scored) -> list[str]:
        """Return the calls in order, and the answers whatever the order or number of passes."""
        lines = self.evidence.get(item.id, [])
        calls = [line.text.strip() for line in lines if line.label == "Call"]
        answers = sorted(line.text.strip() for line in lines if line.label == "Answer")
        return calls + (answers if len(set(answers)) > 1 else answers[:1])


class Pair(NamedTuple):
    run: Scored
    baseline: Scored

    @property
    def gap(self) -> float:
        """Return the run's score less the baseline's, without a mean's rounding error."""
        return round(self.run.score - self.baseline.score, 12)


@dataclass(frozen=True)
class Group:
    name: str
    questions: int
    score: float
    baseline_score: float
    difference: Difference

    @property
    def finding(self) -> str:
        if not self.difference.is_significant:
            return "within noise"
        return "better" if self.difference.points > 0 else "worse"


@dataclass(frozen=True)
class Pairing:
    """Every difference here is the run less the baseline, and needs at least one pair."""

    benchmark: Benchmark
    run: Side
    baseline: Side
    is_like_with_like: bool = True

    @cached_property
    def pairs(self) -> list[Pair]:
        theirs = {item.id: item for item in self.baseline.items}
        return [Pair(item, theirs[item.id]) for item in self.run.items if item.id in theirs]

    @cached_property
    def difference(self) -> Difference:
        return _difference(self.pairs, LEVEL)

    @property
    def is_worse(self) -> bool:
        return self.difference.points < 0 and self.difference.is_significant

    @property
    def is_on_some_questions(self) -> bool:
        return len(self.pairs) < max(len(self.run.items), len(self.baseline.items))

    @property
    def why_undecided(self) -> str:
        """Return why a gate can neither pass nor fail the run, or an empty string if it can."""
        if self._has_two_metrics:
            return f"One run is scored by {self.run.metric}, the other by {self.baseline.metric}."
        in_release = self.run.summary.get("questions", 0)
        is_subset = self.is_on_some_questions or len(self.pairs) < in_release
        if is_subset and len(self.pairs) < _FEWEST_SHARED and not self.is_worse:
            shared = self.counted(len(self.pairs))
            return f"The two runs share only {shared}, too few to show a fall."
        return ""

    @property
    def _has_two_metrics(self) -> bool:
        return bool(self.benchmark.uses_questions_of) and self.run.metric != self.baseline.metric

    @cached_property
    def groups(self) -> list[Group]:
        """Test each group at a stricter level, so that together they err one time in twenty.

        This is Bonferroni's correction. It widens each group's interval to match.
        """
        members = defaultdict(list)
        for pair in self.pairs:
            members[pair.run.group].append(pair)
        return [_group(name, members[name], LEVEL / len(members)) for name in sorted(members)]

    @cached_property
    def regressed(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.gap < 0]

    @cached_property
    def improved(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.gap > 0]

    @cached_property
    def identical(self) -> list[Pair] | None:
        """Return the pairs whose answers are the very same, or None if a run's are not at hand."""
        answers = [(self.run.answer_to(a), self.baseline.answer_to(b)) for a, b in self.pairs]
        if not any(ours and theirs for ours, theirs in answers):
            return None
        both = zip(self.pairs, answers, strict=True)
        return [pair for pair, (ours, theirs) in both if ours and ours == theirs]

    @property
    def failures(self) -> list[tuple[str, int, int]]:
        """Return each kind of failure, with its counts in the run and in the baseline."""
        if self._has_two_metrics:
            return []  # Each run would seem to have none of the other's kinds.
        ours = Counter(pair.run.failure for pair in self.pairs)
        theirs = Counter(pair.baseline.failure for pair in self.pairs)
        # If only one run lists what it retrieved, the other would seem to have none of these kinds.
        finer = set(BY_EVIDENCE.values())
        for own, other in ((ours, theirs), (theirs, ours)):
            if other[JUDGED_WRONG] and finer.isdisjoint(other):
                own[JUDGED_WRONG] += sum(own.pop(kind, 0) for kind in finer)
        kinds = [kind for kind, _ in (ours + theirs).most_common() if kind]
        return [(kind, ours[kind], theirs[kind]) for kind in kinds]

    @property
    def on_shared(self) -> str:
        """Return the words that follow a gap which rests on only some of a run's questions."""
        if not self.pairs or not self.is_on_some_questions:
            return ""
        return f" on the {self.counted(len(self.pairs))} that both have"

    @property
    def sentence(self) -> str:
        return " ".join([self._verdict, *self._warnings])

    @property
    def about_identical(self) -> str:
        """Return what the identical answers show, or nothing if a run's answers are not at hand."""
        if self.identical is None:
            return ""
        count = len(self.identical)
        sentences = [f"The answers are identical on {count:,} of {self.counted(len(self.pairs))}."]
        if rejudged := sum(pair.gap != 0 for pair in self.identical):
            sentences.append(f"The score differs on {rejudged:,} of those, through judging alone.")
        if self._only_failures_changed(self.identical):
            sentences.append(
                "Every answer that the baseline had right is unchanged. "
                "If only the failed questions were run again, the gain is inflated."
            )
        return " ".join(sentences)

    def counted(self, count: int) -> str:
        return counted(count, self.benchmark.item_noun)

    def _only_failures_changed(self, identical: list[Pair]) -> bool:
        was_right = sum(pair.baseline.score == 1 for pair in self.pairs)
        is_kept = sum(pair.baseline.score == 1 for pair in identical) == was_right
        has_gained = self.difference.points > 0 and len(identical) < len(self.pairs)
        return is_kept and has_gained and was_right >= _FEWEST_REPEATED

    @property
    def _verdict(self) -> str:
        points = self.difference.points
        if not points:
            return f"It has the same score{self.on_shared}."
        gap = f"{abs(points):.2f} points {'lower' if points < 0 else 'higher'}"
        noise = "more than noise" if self.difference.is_significant else "within noise"
        return f"It scores {gap}{self.on_shared}, which is {noise}."

    @property
    def _warnings(self) -> list[str]:
        warnings = []
        if lacking := len(self.baseline.items) - len(self.pairs):
            warnings.append(f"It lacks {self.counted(lacking)} that the baseline has.")
        if not self.is_like_with_like:
            warnings.append("The two were not run the same way, which may make or hide a gap.")
        if self.run.is_suspect:
            warnings.append("A check found its verdicts doubtful, so its score may be too high.")
        if self.baseline.is_suspect:
            warnings.append("A check found the baseline's verdicts doubtful.")
        return warnings


def _difference(pairs: list[Pair], level: float) -> Difference:
    return paired_difference([(pair.run.score, pair.baseline.score) for pair in pairs], level)


def _group(name: str, pairs: list[Pair], level: float) -> Group:
    score = 100 * fmean(pair.run.score for pair in pairs)
    baseline_score = 100 * fmean(pair.baseline.score for pair in pairs)
    return Group(name, len(pairs), score, baseline_score, _difference(pairs, level))
