"""This module tells apart twins, which are questions with one wording, in rows that have no id."""

from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

from validation.questionsets import field_names
from validation.questionsets.content.catalogue import Candidates, Catalogue
from validation.questionsets.content.question_matching import has_gold
from validation.questionsets.content.sheets import Entry
from validation.questionsets.values import Row

HOLDERS_KEPT = 12


class Twins:
    """This class remembers which listings took each twin, since a run may span several listings."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        # For each twin's id, this has the other questions of each listing that took it.
        self._holders: dict[str, deque[set[str]]] = defaultdict(lambda: deque(maxlen=HOLDERS_KEPT))

    def settle(self, entries: list[Entry], columns: list[str]) -> None:
        """Leave each entry with at most one candidate. The entries are one pass of one run."""
        twins = [entry for entry in entries if len(entry.candidates) > 1]
        if not twins:
            return
        homes = self._catalogue.homes
        naming = list(filter(field_names.is_conversation, columns))
        homes_by_name = defaultdict(set)
        settled = set()
        for entry in entries:
            if len(entry.candidates) == 1:
                settled.add(entry.candidates[0])
                homes_by_name[_values(entry.row, naming)].add(homes[entry.candidates[0]])
        narrowed = [
            (entry, self._narrow(entry, homes_by_name[_values(entry.row, naming)]))
            for entry in twins
        ]
        taken: dict[str, Row] = {}
        for entry, keys in sorted(narrowed, key=lambda pair: len(pair[1])):
            key = self._take(entry, keys, taken, settled)
            taken.setdefault(key, entry.row)
            entry.candidates = (key,)
        for key in taken:
            self._holders[key].append(settled)

    def _narrow(self, entry: Entry, own_homes: set[Any]) -> Candidates:
        catalogue = self._catalogue
        keys = _keep(entry.candidates, lambda key: catalogue.homes[key] in own_homes)
        if catalogue.says_unscored and catalogue.says_unscored(entry.row):
            return _keep(keys, lambda key: key in catalogue.unscored)
        return _keep(keys, lambda key: has_gold(entry.row, key, catalogue))

    def _take(
        self, entry: Entry, keys: Candidates, taken: dict[str, Row], settled: set[str]
    ) -> str:
        """Return the first id that no row has taken. A row that is there twice keeps one id."""
        free = tuple(key for key in keys if key not in taken)
        if not free:
            again = [key for key in keys if taken[key] == entry.row]
            untaken = [key for key in entry.candidates if key not in taken]
            return (again or untaken or list(keys))[0]
        free = _keep(free, lambda key: key in self._catalogue.questions)
        # A listing with none of this one's questions is another piece of the same run.
        return _keep(free, lambda key: not any(map(settled.isdisjoint, self._holders[key])))[0]


def _keep(keys: Candidates, test: Callable[[str], bool]) -> Candidates:
    """Return the ids that pass the test, or all of them if none does."""
    return tuple(filter(test, keys)) or keys


def _values(row: Row, paths: list[str]) -> tuple[str, ...]:
    return tuple(str(row.get(path)) for path in paths)
