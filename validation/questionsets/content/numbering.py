"""This module reads ids that are a conversation's number and a question's, however counted."""

import re
from collections.abc import Callable, Iterator
from itertools import product

from validation.questionsets.content.catalogue import Catalogue

Numbers = tuple[int, int]
Ids = list[str | None]


def resolve(
    numbers: list[Numbers | None], catalogue: Catalogue, fits: Callable[[int, str], bool]
) -> Ids:
    """Return each row's id. `fits` says whether the row at a position has an id's wording or gold.

    The usual count is from 0, over all of a conversation's questions. Another is taken only if it
    fits more rows, or if it alone makes the rows whole conversations.
    """
    best: Ids = []
    best_merit = (-1, -1, False)
    for ids in _readings(numbers, catalogue):
        fitting = sum(fits(position, key) for position, key in enumerate(ids) if key)
        if fitting == len(ids):
            return ids
        conversations_found = sum(map(bool, ids)) > len(ids) / 2
        merit = (conversations_found, fitting, _is_whole(ids, catalogue))
        if merit > best_merit:
            best = ids
            best_merit = merit
    return best


def _readings(numbers: list[Numbers | None], catalogue: Catalogue) -> Iterator[Ids]:
    everything = [[key for key, _, _ in listed] for listed in catalogue.conversations]
    scored = [[key for key in keys if key in catalogue.questions] for keys in everything]
    used = {pair[0] for pair in numbers if pair}
    by_name = {_number_in(keys[0]): at for at, keys in enumerate(everything) if keys}
    from_0 = {at: at for at in range(len(everything))}
    from_1 = {at + 1: at for at in range(len(everything))}
    countings = [one for one in (by_name, from_0, from_1) if not used.isdisjoint(one)] or [from_0]
    for counting, lists, first in product(countings, (everything, scored), (0, 1)):
        table = {
            (number, position): key
            for number, at in counting.items()
            for position, key in enumerate(lists[at], first)
        }
        yield [table.get(pair) if pair else None for pair in numbers]


def _number_in(key: str) -> int:
    """Return the conversation's number, such as 26 for `conv-26_q0`, or -1 if there is none."""
    found = re.findall(r"[0-9]{1,9}", key)
    return int(found[-2]) if len(found) > 1 else -1


def _is_whole(ids: Ids, catalogue: Catalogue) -> bool:
    if None in ids:
        return False
    found = set(ids)
    homes = {catalogue.homes[key] for key in found if key}
    return all(key in found for key in catalogue.questions if catalogue.homes[key] in homes)
