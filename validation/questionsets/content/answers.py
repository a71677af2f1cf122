"""This module finds the fields of a sheet that could be the system's answer or the gold."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from itertools import islice

from validation.questionsets import field_names
from validation.questionsets.content.catalogue import Catalogue
from validation.questionsets.content.overlap import Overlap, first_text, words_of
from validation.questionsets.content.rows import spread
from validation.questionsets.content.sheets import Entry, Sheet
from validation.questionsets.values import as_score

SAMPLED = 100
GOLD_SHARE = 0.8  # A field is the gold if it equals it in this share of the rows.
RELATED_SHARE = 0.2  # An answer has a word of the gold in at least this share of the rows.
_MOST_OTHER_ANSWERS = 20
_VERSION_SHARE = 0.95
_RECORD_ID = re.compile(r"[A-Za-z]+[0-9]*[_:][\w:-]*[0-9][\w:-]*")
_NUMBER = re.compile(r"[0-9.,e+-]+")
_ABOUT_AN_ANSWER = field_names.vocabulary("model prompt type format id error status")
_CHOICE = field_names.vocabulary("choice chosen selected selection pick picked letter option guess")
_DRAFT = frozenset(("raw", "full", "original", "initial", "draft", "preview", "short"))


class Texts:
    """This class sorts a sheet's fields of text by how they compare with the gold."""

    def __init__(
        self,
        sheet: Sheet,
        scored: list[Entry],
        catalogue: Catalogue,
        taken: set[str],
        is_matched: bool = False,
        marks: Collection[str] = (),
    ) -> None:
        """`is_matched` says that answers are scored by equalling the gold, so they may well do so.

        `taken` are the fields that name the question, and `marks` are those that could be verdicts.
        """
        self._sheet = sheet
        self._sample = [
            (entry.row, catalogue.gold(entry.candidates[0])) for entry in spread(scored, SAMPLED)
        ]
        rest = [path for path in sheet.columns if path not in taken]
        self._is_matched = is_matched
        self._pairs = {path: self._pairs_of(path) for path in rest if self._may_be_text(path)}
        self._pairs = {path: pairs for path, pairs in self._pairs.items() if pairs}
        self.golds = [path for path in self._pairs if self._is_gold(path)]
        self._gold_paths = set(self.golds)
        self.overlap = Overlap(self._sample, list(self._pairs))
        # These are answers by their names, whatever else the names say.
        self.worded_as_answers = list(filter(self._is_worded_as_answer, self._pairs))
        self._by_system = defaultdict(list)
        for path in sorted(self.worded_as_answers, key=_is_draft):
            if system := field_names.system_in(path):
                self._by_system[system].append(path)
        self._judged_systems = set(map(field_names.system_in, marks)) & set(self._by_system)
        paired = {path for system in self._judged_systems for path in self._by_system[system]}
        named = [path for path in self._pairs if path in paired or field_names.is_answer(path)]
        if is_matched:
            named += [path for path in self._pairs if self._holds_choices(path)]
        # These fields are named as answers, but hold the ids of sessions or turns.
        self.pointers = list(filter(self._holds_ids, named))
        named = [path for path in named if not self._holds_ids(path)]
        if is_matched:
            self.named = self._to_match(named)
        else:
            named = [path for path in named if not (path in marks and self._holds_verdicts(path))]
            others = [path for path in named if path not in self._gold_paths]
            self.named = others or self._verbatim(named)

    def _to_match(self, named: list[str]) -> list[str]:
        """Return the fields that may be the answer, where a good run is mostly like the gold."""
        copies = [path for path in self.golds if self._is_gold(path, share=1)]
        plain = [path for path in self.golds if _is_only_called_answer(path)]
        if others := [path for path in named if path not in copies + plain]:
            return others
        if not named or not set(named) <= set(plain) & set(copies):
            return named
        # A perfect `answer` is more likely the gold, beside an answer under some other name.
        return named + [path for path in self._pairs if _might_answer(path) and path not in copies]

    def candidates(self, verdict: str) -> list[str]:
        """Return the fields that could be this verdict's answer, leaving out any copies."""
        paths = [path for path in self._nearest(verdict) if path != verdict]
        paths = [path for path in paths if not self._is_another_systems(path, verdict)] or paths
        paths = [path for path in paths if not _is_draft(path)] or paths
        # The names may point to one system's answers while the verdicts go with another's.
        followed = self.overlap.followed_by(verdict)
        if paths and followed and not any(self.overlap.suits(verdict, path) for path in paths):
            paths.append(followed)
        distinct: dict[tuple[str, ...], str] = {}
        for path in paths:
            distinct.setdefault(tuple(given for given, _ in self._pairs[path]), path)
        return list(distinct.values())

    def likeliest(self, verdict: str) -> str:
        """Return one field that could be this verdict's answer, without comparing them all."""
        return next((path for path in self._nearest(verdict) if path != verdict), "")

    def of_system(self, verdict: str) -> list[str]:
        """Return the answers that carry the same system's name as this verdict."""
        return self._by_system.get(field_names.system_in(verdict), [])

    def other_answers(self, answer: str) -> list[str]:
        """Return the other fields whose values could be answers, whatever their names say."""
        named = filter(_might_answer, self._pairs)
        others = (path for path in named if not self._is_version_of(path, answer))
        return list(islice(filter(self._resembles_gold, others), _MOST_OTHER_ANSWERS))

    def _is_version_of(self, path: str, answer: str) -> bool:
        """Return whether one text nearly always has all of the other's words, as a draft does."""
        pairs = [
            (words_of(first_text(row.get(path))), words_of(first_text(row.get(answer))))
            for row, _ in self._sample
        ]
        contained = [one <= other or other <= one for one, other in pairs if one and other]
        return bool(contained) and sum(contained) >= _VERSION_SHARE * len(contained)

    def differ(self, path: str, other: str) -> bool:
        return self._pairs.get(path) != self._pairs.get(other)

    def is_string_match(self, verdict: str, answer: str) -> bool:
        """Return whether the field credits only answers with the gold's words, as no judge does."""
        has_enough_rows = len(self._sample) >= SAMPLED / 2
        return has_enough_rows and self.overlap.credits_only_matches(verdict, answer)

    def _nearest(self, verdict: str) -> list[str]:
        """Return the answers of the verdict's own system, or else those that lie nearest to it."""
        if own := self.of_system(verdict):
            return own
        parents = tuple(verdict.split(".")[:-1])
        for depth in range(len(parents), -1, -1):
            paths = self._by_parents.get(parents[:depth], [])
            if paths and paths != [verdict]:
                return paths
        return []

    def _is_another_systems(self, path: str, verdict: str) -> bool:
        system = field_names.system_in(path)
        return system in self._judged_systems and not system <= field_names.system_in(verdict)

    @cached_property
    def _by_parents(self) -> dict[tuple[str, ...], list[str]]:
        """Return the possible answers under each object that encloses them, with drafts last."""
        found = defaultdict(list)
        for path in sorted(self.named or self._related_to_gold, key=_is_draft):
            parents = tuple(path.split(".")[:-1])
            for depth in range(len(parents) + 1):
                found[parents[:depth]].append(path)
        return found

    @cached_property
    def _related_to_gold(self) -> list[str]:
        return list(filter(self._resembles_gold, filter(field_names.could_be_answer, self._pairs)))

    def _is_worded_as_answer(self, path: str) -> bool:
        if not field_names.is_answer(field_names.without_system(path)) or path in self._gold_paths:
            return False
        pairs = self._pairs[path]
        is_verdict = self._holds_verdicts(path)
        is_number = all(_NUMBER.fullmatch(given[:40]) for given, _ in pairs)
        is_about_answer = field_names.head(path) in _ABOUT_AN_ANSWER
        return not (is_verdict or is_number or is_about_answer or self._holds_ids(path))

    def _holds_choices(self, path: str) -> bool:
        """Return whether the field is named as the chosen option, and not as all of the options."""
        if field_names.head(path) not in _CHOICE or path.lower().endswith("s"):
            return False
        is_right_one = field_names.has(path, field_names.GOLD | {"correct", "true", "right"})
        return not is_right_one and not any(map(str.isdigit, path))

    def _holds_verdicts(self, path: str) -> bool:
        return all(as_score(given) is not None for given, _ in self._pairs[path])

    def _may_be_text(self, path: str) -> bool:
        """Return whether a field holds text, or is named as an answer and so may hold numbers."""
        if field_names.is_answer(path) or (self._is_matched and field_names.mentions_answer(path)):
            return True
        return any(type(row.get(path)) in (str, list) for row, _ in self._sample[:10])

    def _pairs_of(self, path: str) -> list[tuple[str, list[str]]]:
        pairs = [(first_text(row.get(path)), gold) for row, gold in self._sample]
        return [(given, gold) for given, gold in pairs if given]

    def _is_gold(self, path: str, share: float = GOLD_SHARE) -> bool:
        pairs = self._pairs[path]
        same = sum(given in gold or _is_cut_from(given, gold) for given, gold in pairs)
        return same >= share * len(pairs)

    def _verbatim(self, named: list[str]) -> list[str]:
        """Return which of these fields, all equal to the gold, may still be the system's answer."""
        is_plain = "verdict" in map(str.lower, self._sheet.columns)
        if is_plain or len(self.golds) > len(named):
            return named
        return [path for path in named if not _is_only_called_answer(path)]

    def _holds_ids(self, path: str) -> bool:
        pairs = self._pairs[path]
        ids = [given for given, gold in pairs if _RECORD_ID.fullmatch(given[:80])]
        return len(ids) >= GOLD_SHARE * len(pairs) and path not in self._gold_paths

    def _resembles_gold(self, path: str) -> bool:
        if path in self._gold_paths or path in self.pointers:
            return False
        pairs = self._pairs[path]
        if 2 * len({given for given, _ in pairs}) <= len(pairs):
            return False
        related = sum(bool(words_of(given) & words_of(" ".join(gold))) for given, gold in pairs)
        return related >= RELATED_SHARE * len(pairs)


def _is_cut_from(given: str, gold: list[str]) -> bool:
    """Return whether the text is the gold or its start, in any letter case."""
    if not gold or len(given) > len(gold[0]):
        return False
    is_long_enough = len(given) == len(gold[0]) or len(given) >= 40
    return is_long_enough and gold[0].lower().startswith(given.lower().rstrip(".…"))


def _might_answer(path: str) -> bool:
    return field_names.mentions_answer(path) or field_names.could_be_answer(path)


def _is_only_called_answer(path: str) -> bool:
    return field_names.words(field_names.leaf(path)) == ("answer",)


def _is_draft(path: str) -> bool:
    return field_names.has(path, _DRAFT)
