"""This module follows each question from a release to its correction, where its id may differ."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from validation.benchmark import Question
from validation.questionsets.resemblance import are_nearly_same, are_related
from validation.questionsets.values import folded


@dataclass(frozen=True)
class Correction:
    """A correction says how a release differs from an earlier one, by the earlier one's ids."""

    new_ids: dict[str, str]  # This covers each question that both releases have.
    removed: set[str]
    reworded: set[str]
    with_new_gold: set[str]
    added: int


class _Traits(NamedTuple):
    """A question can be recognised by these traits."""

    id: str
    wording: str  # This is empty where the release has no texts.
    gold: str
    series: str  # This is the id without its last number, which often names the conversation.
    before: str  # These two are the wordings of the questions on either side.
    after: str


_Clue = Callable[[_Traits], Hashable]

# The surest clue comes first. Those after the first tell apart questions with one wording.
_SAME_WORDING: tuple[_Clue, ...] = (
    lambda one: (one.wording, one.series, one.gold),
    lambda one: (one.wording, one.series, one.gold, one.before, one.after),
    lambda one: (one.wording, one.series, one.gold, one.before),
    lambda one: (one.wording, one.series, one.gold, one.after),
    lambda one: (one.wording, one.gold, one.id),
    lambda one: (one.wording, one.gold),
    lambda one: (one.wording, one.series),
    lambda one: (one.wording, one.id),
)
# These clues find a question whose wording has changed.
_SAME_PLACE: tuple[_Clue, ...] = (
    lambda one: (one.series, one.gold),
    lambda one: (one.series, one.before),
    lambda one: (one.series, one.after),
    lambda one: one.id,
)


def compare_releases(earlier: Sequence[Question], corrected: Sequence[Question]) -> Correction:
    """Return what changed. An unrecognised question counts as one removed and one added."""
    old = _traits(earlier)
    new = _traits(corrected)
    pairing = _Pairing(old, new)
    pairing.pair_unmoved()
    for clue in _SAME_WORDING:
        pairing.pair_by(clue)
    pairing.pair_copies()
    for clue in _SAME_PLACE:
        pairing.pair_by(clue, pairing.is_rewording)
    pairs = pairing.pairs
    if _is_another_key(pairs):
        pairs = []
    new_ids = {before.id: after.id for before, after in pairs}
    return Correction(
        new_ids,
        removed={one.id for one in old if one.id not in new_ids},
        reworded={before.id for before, after in pairs if before.wording != after.wording},
        with_new_gold={before.id for before, after in pairs if before.gold != after.gold},
        added=len(new) - len(pairs),
    )


class _Pairing:
    """This class pairs the questions of two releases, each at most once."""

    def __init__(self, old: list[_Traits], new: list[_Traits]) -> None:
        self.pairs: list[tuple[_Traits, _Traits]] = []
        # These questions have no partner yet.
        self._old = dict.fromkeys(old)
        self._new = dict.fromkeys(new)
        self._by_gold = _grouped(old, lambda one: (one.series, one.gold))

    def pair_unmoved(self) -> None:
        """Pair by id wherever a wording has the same ids in both releases."""
        for olds, news in self._alike(lambda one: one.wording):
            new_by_id = {one.id: one for one in news}
            if {one.id for one in olds} == new_by_id.keys():
                for one in olds:
                    self._pair(one, new_by_id[one.id])

    def pair_by(
        self, clue: _Clue, fits: Callable[[_Traits, _Traits], bool] = lambda old, new: True
    ) -> None:
        """Pair the questions that the clue singles out in both releases."""
        for olds, news in self._alike(clue):
            if len(olds) == len(news) == 1 and fits(olds[0], news[0]):
                self._pair(olds[0], news[0])

    def pair_copies(self) -> None:
        """Pair in their order the copies of a question that nothing tells apart."""
        for olds, news in self._alike(lambda one: (one.wording, one.series, one.gold)):
            for old, new in zip(olds, news, strict=False):
                self._pair(old, new)

    def is_rewording(self, old: _Traits, new: _Traits) -> bool:
        if old.gold != new.gold:
            return are_nearly_same(old.wording, new.wording)
        # A gold such as "yes" is shared by questions that have nothing else in common.
        has_own_gold = len(self._by_gold[old.series, old.gold]) == 1
        return has_own_gold or are_related(old.wording, new.wording)

    def _alike(self, clue: _Clue) -> list[tuple[list[_Traits], list[_Traits]]]:
        olds = _grouped(self._old, clue)
        news = _grouped(self._new, clue)
        return [(olds[value], news[value]) for value in olds if value in news]

    def _pair(self, old: _Traits, new: _Traits) -> None:
        self.pairs.append((old, new))
        del self._old[old]
        del self._new[new]


def _traits(questions: Sequence[Question]) -> list[_Traits]:
    wordings = ["" if one.text == one.id else folded(one.text) for one in questions]
    neighbours = ["", *wordings, ""]
    return [
        _Traits(
            question.id,
            wordings[position],
            folded(question.gold),
            series=question.id.rstrip("0123456789"),
            before=neighbours[position],
            after=neighbours[position + 2],
        )
        for position, question in enumerate(questions)
    ]


def _grouped(questions: Iterable[_Traits], clue: _Clue) -> dict[Hashable, list[_Traits]]:
    groups = defaultdict(list)
    for question in questions:
        groups[clue(question)].append(question)
    return groups


def _is_another_key(pairs: list[tuple[_Traits, _Traits]]) -> bool:
    """Return whether the releases have no texts and most golds differ, so the ids are unrelated."""
    changed = [old for old, new in pairs if not old.wording and old.gold != new.gold]
    return 2 * len(changed) > len(pairs)
