"""Which of a sheet's fields is the system's answer, and which the gold."""

import re
from typing import Any

from validation.questionsets.content import names
from validation.questionsets.content.catalogue import Catalogue
from validation.questionsets.content.rows import spread
from validation.questionsets.content.sheets import Entry, Sheet
from validation.questionsets.nearness import shared_start
from validation.questionsets.values import as_score

SAMPLED = 100
GOLD_SHARE = 0.8  # of rows; no system words its answers as the gold does so often
RELATED_SHARE = 0.2  # of rows, in which an answer has a word of the gold
_WORD = re.compile(r"\w+")
_RECORD_ID = re.compile(r"[A-Za-z]+[0-9]*[_:][\w:-]*[0-9][\w:-]*")
_DRAFT = frozenset(("raw", "full", "original", "initial", "draft", "preview", "short"))


class Texts:
    """The fields that hold text, by how they compare with the gold."""

    def __init__(
        self,
        sheet: Sheet,
        scored: list[Entry],
        catalogue: Catalogue,
        taken: set[str],
        is_matched: bool = False,
    ) -> None:
        """Where an answer `is_matched` with the gold, a good system's answers do equal it."""
        self._sheet = sheet
        self._sample = [
            (entry.row, catalogue.gold(entry.candidates[0])) for entry in spread(scored, SAMPLED)
        ]
        rest = [path for path in sheet.columns if path not in taken]
        self._pairs = {path: self._pairs_of(path) for path in rest if self._may_be_text(path)}
        self._pairs = {path: pairs for path, pairs in self._pairs.items() if pairs}
        self.golds = [path for path in self._pairs if self._is_gold(path)]
        named = list(filter(names.is_answer, self._pairs))
        # Fields named as answers whose values are the ids of sessions or turns.
        self.pointers = list(filter(self._holds_ids, named))
        named = [path for path in named if path not in self.pointers]
        self.named = [path for path in named if path not in self.golds] or self._verbatim(named)
        if is_matched and not self.named:
            self.named = named

    def candidates(self, verdict: str) -> list[str]:
        """The fields that could be the answer which this verdict is about. Each differs."""
        paths = self.named or list(filter(self._is_related, self._pairs))
        paths = [path for path in paths if path != verdict]
        nearest = max((_shared_parents(path, verdict) for path in paths), default=0)
        paths = [path for path in paths if _shared_parents(path, verdict) == nearest]
        paths = [path for path in paths if not names.has(path, _DRAFT)] or paths
        distinct: dict[tuple[str, ...], str] = {}
        for path in paths:
            distinct.setdefault(tuple(given for given, _ in self._pairs[path]), path)
        return list(distinct.values())

    def is_string_match(self, verdict: str, answer: str) -> bool:
        """Whether the field credits only answers that hold the gold's words, as no judge does."""
        credited = [
            (_words(_first(row.get(answer))), _words(gold[0]))
            for row, gold in self._sample
            if as_score(row.get(verdict)) and gold
        ]
        is_match = (given <= wanted or wanted <= given for given, wanted in credited)
        return len(self._sample) >= SAMPLED / 2 and all(is_match)

    def _may_be_text(self, path: str) -> bool:
        """A number is an answer only under such a name."""
        if names.is_answer(path):
            return True
        return any(type(row.get(path)) in (str, list) for row, _ in self._sample[:10])

    def _pairs_of(self, path: str) -> list[tuple[str, list[str]]]:
        pairs = [(_first(row.get(path)), gold) for row, gold in self._sample]
        return [(given, gold) for given, gold in pairs if given]

    def _is_gold(self, path: str) -> bool:
        pairs = self._pairs[path]
        same = sum(given in gold or _is_cut_from(given, gold) for given, gold in pairs)
        return same >= GOLD_SHARE * len(pairs)

    def _verbatim(self, named: list[str]) -> list[str]:
        """A field that equals the gold is the answer too only if the row leaves no doubt."""
        is_plain = "verdict" in map(str.lower, self._sheet.columns)
        if is_plain or len(self.golds) > len(named):
            return named
        return [path for path in named if names.words(names.leaf(path)) != ("answer",)]

    def _holds_ids(self, path: str) -> bool:
        pairs = self._pairs[path]
        ids = [given for given, gold in pairs if _RECORD_ID.fullmatch(given[:80])]
        return len(ids) >= GOLD_SHARE * len(pairs) and path not in self.golds

    def _is_related(self, path: str) -> bool:
        if path in self.golds or path in self.pointers or not names.could_be_answer(path):
            return False
        pairs = self._pairs[path]
        if 2 * len({given for given, _ in pairs}) <= len(pairs):
            return False
        related = sum(bool(_words(given) & _words(" ".join(gold))) for given, gold in pairs)
        return related >= RELATED_SHARE * len(pairs)


def _first(value: Any) -> str:
    if type(value) is list and value:
        value = value[0]
    return str(value).strip() if type(value) in (str, int, float) else ""


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text[:2000].lower()))


def _is_cut_from(given: str, gold: list[str]) -> bool:
    """Whether it is the gold in another case, or its start."""
    if not gold or len(given) > len(gold[0]):
        return False
    is_long_enough = len(given) == len(gold[0]) or len(given) >= 40
    return is_long_enough and gold[0].lower().startswith(given.lower().rstrip(".…"))


def _shared_parents(path: str, other: str) -> int:
    return shared_start(path.split(".")[:-1], other.split(".")[:-1])
