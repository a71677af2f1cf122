"""A result's tests or questions, arranged for its pages."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from django.http import Http404

from leaderboard.models import Outcomes, Result


class Item(NamedTuple):
    id: str
    group: str
    score: float
    failure: str

    @property
    def outcome(self) -> str:
        return {0: "failed", 1: "passed"}.get(self.score, "partial")  # type: ignore[call-overload]

    @property
    def short_id(self) -> str:
        return self.id.removeprefix(f"{self.group}/")


def items_of(result: Result) -> list[Item]:
    """Empty for a published figure."""
    stored = Outcomes.objects.filter(result=result).values_list("items", flat=True).first()
    return [Item(*item) for item in stored or ()]


def grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def overview(result: Result) -> dict[str, Any]:
    """The grid by group, and the failures by how they failed, the commonest first."""
    items = items_of(result)
    failures = grouped((item for item in items if item.failure), lambda item: item.failure)
    return {
        "grid": [
            (group, members, sum(item.score == 1 for item in members))
            for group, members in grouped(items, lambda item: item.group).items()
        ],
        "has_partial": any(item.outcome == "partial" for item in items),
        "failures": sorted(failures.items(), key=lambda failure: -len(failure[1])),
    }


def evidence_of(result: Result, item_id: str) -> dict[str, Any]:
    """One item with its lines of evidence, and the next that failed in the same way. The caller decides who sees it."""
    items = items_of(result)
    position = next((position for position, item in enumerate(items) if item.id == item_id), None)
    if position is None:
        raise Http404("This result has no such item.")
    item = items[position]
    following = next(
        (other for other in items[position + 1 :] if other.failure == item.failure), None
    )
    return {
        "item": item,
        "following": following,
        "lines": Outcomes.objects.get(result=result).lines[item_id],
    }
