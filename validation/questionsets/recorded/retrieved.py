"""This module finds the ids that a memory retrieved for each question.

A release's index lists each question's evidence under `evidence`. Only the index is trusted for
that, since a file's own copy of the evidence could be anything.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from validation.findings import Fault, Unclear
from validation.questionsets import field_names
from validation.questionsets.bulk import LONGEST_ID
from validation.questionsets.field_names import vocabulary
from validation.questionsets.index import IndexEntry
from validation.questionsets.recorded.row_fields import RowFields, values_of
from validation.questionsets.run import JUDGES_FILE
from validation.report import NO_FIELD
from validation.text import listing, printable, show

_MOST_CANDIDATES = 12
_SAMPLED_QUESTIONS = 30
_ID_IN_CELL = re.compile(r"""[^\s,;|"'\[\]()]+""")
# A cell may have arrows, ranks and scores between its ids.
_BESIDE_IDS = re.compile(r"\W+|-?[0-9]*\.[0-9]*(?:e-?[0-9]+)?|np\.\w+")
_SEVERAL_IDS = re.compile(r"[^\s,;]+(?:[,;] ?[^\s,;]+)+")
# A memory may store a session as a file, or in numbered parts.
_PART = re.compile(
    r"(?<=\w)(?:\.(?:md|txt|jsonl?))?"
    r"(?:(?:[#:/]{1,2}|[#:/_-]{1,2}(?:turn|chunk|part|round|msg)[_-]?)[0-9]{1,5})?$"
)
_CONVERSATION = re.compile(r"(?<![a-z])conv[_-]?([0-9]+)", re.I)
_RETRIEVED = vocabulary(
    "retrieved retrieval retrieve returned selected ranked reranked ranking recalled search "
    "top topk final"
)
_EVIDENCE = field_names.GOLD | vocabulary("evidence answer hit found")
# A field with one of these words has the evidence, the history, or only a part of what was found.
_NOT_RETRIEVED = field_names.GOLD | vocabulary(
    "answer relevant required oracle label correct supporting haystack all ingested "
    "cited citation missed missing matched not"
)


@dataclass(frozen=True)
class Unit:
    """A unit is what a benchmark's ids can stand for, such as turns or sessions."""

    name: str
    # This returns the id that a text names, as the index spells it, or an empty string.
    read: Callable[[str], str]
    # This tells whether an id shows that a harness numbers the units in its own way.
    is_renumbered: Callable[[str], bool] = lambda _: False


@dataclass(frozen=True)
class Retrieval:
    """This is what a run retrieved. Both maps go by question, and have ids of the same unit."""

    path: str
    unit: Unit
    # Each pass that lists any has its ids, best first and each once.
    retrieved: dict[str, list[list[str]]]
    evidence: dict[str, frozenset[str]]

    def each_pass(self) -> list[tuple[set[str], frozenset[str]]]:
        """Return the retrieved ids and the evidence, for each pass of a question that has both."""
        return [
            (set(ids), self.evidence[key])
            for key, passes in self.retrieved.items()
            for ids in passes
            if self.evidence.get(key)
        ]


def without_part(text: str) -> str:
    """Drop a file's extension and a part's number from a session's id, as in `D3#chunk2`."""
    return _PART.sub("", text.strip(), count=1)


def find_retrieval(
    rows: RowFields,
    questions: dict[str, IndexEntry],
    units: tuple[Unit, ...],
    fields: Mapping[str, str],
) -> tuple[Retrieval | None, dict[str, str]]:
    """Return what the run retrieved, if that is clear, and what a report says of it by heading.

    `units` has the finest first. The result tells which ids are evidence, so a caller must not
    show it to anyone from whom the gold is kept.
    """
    name = fields.get("retrieved")
    if name == NO_FIELD or not any("evidence" in questions[item.id] for item in rows.items):
        return None, {}
    if name:
        found = [_read_named(rows, name, questions, units)]
    else:
        found = _find_by_content(rows, questions, units)
    if not found:
        return None, {}
    paths = [printable(one.path.removeprefix(JUDGES_FILE), 100) for one in found]
    if any(one.each_pass() != found[0].each_pass() for one in found[1:]):
        doubt = f"{listing(paths)} differ. Name one of them with --map retrieved=FIELD."
        return None, {"Retrieved ids left out": doubt}
    return found[0], {"Retrieved ids read": f"retrieved={paths[0]} ({found[0].unit.name}s)"}


def ranking_field(
    rows: RowFields,
    questions: dict[str, IndexEntry],
    units: tuple[Unit, ...],
    fields: Mapping[str, str],
) -> tuple[str, Fault | None]:
    """Return the field whose ids are to be scored in their order, and any doubt about it."""
    try:
        if name := fields.get("retrieved"):
            return _read_named(rows, name, questions, units).path, None
    except Unclear as doubt:
        return "", doubt
    found = _find_by_content(rows, questions, units)
    if not found:
        kinds = " or ".join(f"{unit.name}s" for unit in units)
        message = (
            f"No field lists the {kinds} that were retrieved, numbered as in the question file. "
            "A copy of the evidence does not count. Add each question's ids, best first, or name "
            "their field with --map retrieved=FIELD."
        )
        return "", Fault("retrieval_missing", message)
    longest = max(found, key=lambda one: sum(len(ids) for ids, _ in one.each_pass()))
    if all(_is_start_of(one, longest) for one in found):
        return longest.path, None
    options = {one.path: [show(next(iter(one.retrieved.values())))] for one in found}
    message = (
        "Several fields could be the retrieved ids, and they differ. "
        f"Pick one with --map retrieved=FIELD: {listing(options, 12)}."
    )
    return longest.path, Unclear("field_unclear", message, "retrieved", options)


def _is_start_of(short: Retrieval, long: Retrieval) -> bool:
    """Tell whether one field is the other cut short, as a top five is beside a top ten."""
    return all(
        ids == others[: len(ids)]
        for key, passes in short.retrieved.items()
        for ids, others in zip(passes, long.retrieved[key], strict=False)
    )


def _read_named(
    rows: RowFields, name: str, questions: dict[str, IndexEntry], units: tuple[Unit, ...]
) -> Retrieval:
    retrieval = read_retrieval(rows, rows.named("retrieved", name), questions, units)
    if retrieval is None or not _finds_evidence(retrieval):
        raise rows.question("retrieved", f"No row lists this benchmark's ids in {show(name)}.")
    if _is_copy(retrieval):
        raise rows.question("retrieved", f"{show(name)} has the evidence, not all that was found.")
    return retrieval


def _find_by_content(
    rows: RowFields, questions: dict[str, IndexEntry], units: tuple[Unit, ...]
) -> list[Retrieval]:
    """Return the fields that list the release's ids, and are no copy of the evidence.

    A perfect run's ids equal its evidence, so only a field's name can tell those two apart.
    """
    named: list[str] = []
    unnamed: list[str] = []
    for path, words in rows.own_fields():
        if words & _NOT_RETRIEVED:
            continue
        if words & _RETRIEVED:
            named.append(path)
        else:
            unnamed.append(path)
    for paths, is_retrieved in ((named, _finds_evidence), (unnamed, _looks_like_a_search)):
        lists = [path for path in paths if _has_lists(rows, path)][:_MOST_CANDIDATES]
        read = (read_retrieval(rows, path, questions, units) for path in lists)
        if found := [one for one in read if one and is_retrieved(one) and not _is_copy(one)]:
            return found
    return []


def _has_lists(rows: RowFields, path: str) -> bool:
    """Tell a list of ids from one id, such as that of the best hit, and from retrieved text."""
    sample = rows.items[:: max(1, len(rows.items) // _SAMPLED_QUESTIONS)]
    values = [value for item in sample for value in values_of(item, path)]
    return any(_ids_in(one) and (type(one) is not str or _is_list_cell(one)) for one in values)


def _is_list_cell(cell: str) -> bool:
    return cell.startswith("[") or len(_ID_IN_CELL.findall(cell)) > 1


def _finds_evidence(retrieval: Retrieval) -> bool:
    """A memory's own ids never equal the release's, and must not be read as finding nothing."""
    return any(ids & evidence for ids, evidence in retrieval.each_pass())


def _is_copy(retrieval: Retrieval) -> bool:
    """Tell whether a field repeats the evidence, or the part of it that was among the hits."""
    return field_names.has(retrieval.path, _EVIDENCE) and not _has_other_ids(retrieval)


def _has_other_ids(retrieval: Retrieval) -> bool:
    """Tell whether most lists go beyond the evidence. A copy with a few slips does not."""
    passes = retrieval.each_pass()
    return 2 * sum(bool(ids - evidence) for ids, evidence in passes) > len(passes)


def _looks_like_a_search(retrieval: Retrieval) -> bool:
    """The evidence has no other ids, and a whole history misses none. A search does both."""
    misses = any(evidence - ids for ids, evidence in retrieval.each_pass())
    return _finds_evidence(retrieval) and misses and _has_other_ids(retrieval)


def read_retrieval(
    rows: RowFields, path: str, questions: dict[str, IndexEntry], units: tuple[Unit, ...]
) -> Retrieval | None:
    """Read a field in the finest unit that fits most of its ids. Return None if none does."""
    written: dict[str, list[list[str]]] = {item.id: [] for item in rows.items}
    for item in rows.items:
        for value in values_of(item, path):
            if (ids := _ids_in(value)) is not None:
                written[item.id].append(ids)
            elif type(value) is list or str(value).startswith(("['", '["', "[{")):
                return None  # The row did retrieve something, so it must not count as empty.
    distinct = {one for passes in written.values() for ids in passes for one in ids}
    conversations = set(map(_conversation_in, questions)) - {""}
    homes = {one: home for one in distinct if (home := _conversation_in(one)) in conversations}
    for unit in units:
        spelled = {one: own for one in distinct if (own := unit.read(one))}
        if 2 * len(spelled) <= len(distinct):
            continue
        if any(map(unit.is_renumbered, spelled.values())):
            return None
        retrieved = {
            key: [_respelled(ids, spelled, homes, _conversation_in(key)) for ids in passes]
            for key, passes in written.items()
        }
        evidence = {
            key: frozenset(map(unit.read, questions[key]["evidence"]))
            for key in written
            if "evidence" in questions[key]
        }
        return Retrieval(path, unit, retrieved, evidence)
    return None


def _conversation_in(text: str) -> str:
    match = _CONVERSATION.search(text)
    return match[1] if match else ""


def _respelled(
    ids: list[str], spelled: dict[str, str], homes: dict[str, str], conversation: str
) -> list[str]:
    """Return the ids as the index spells them, each once. `homes` has each id's conversation.

    Every conversation has a `D1:3`, so an id from another conversation stays as it was written.
    """
    is_own = {one: homes.get(one, conversation) == conversation for one in ids}
    return list(dict.fromkeys(spelled.get(one, one) if is_own[one] else one for one in ids))


def _ids_in(value: Any) -> list[str] | None:
    """Read a list of ids, or a table's cell that has them. Return None for any other value."""
    if type(value) is str:
        ids = [one for one in _ID_IN_CELL.findall(value) if not _BESIDE_IDS.fullmatch(one)]
        # Retrieved text has ordinary words, and a blank cell does not say that nothing was found.
        is_list = bool(value) and "{" not in value and not any(map(str.isalpha, ids))
        return ids if is_list else None
    if type(value) is not list:
        return None
    # A hit that has no id still takes up its place.
    hits = [f"({place})" if one in (None, "") else one for place, one in enumerate(value, 1)]
    if any(type(hit) is not str or len(hit) > LONGEST_ID for hit in hits):
        return None
    several = (_ID_IN_CELL.findall(hit) if _SEVERAL_IDS.fullmatch(hit) else [hit] for hit in hits)
    return list(chain.from_iterable(several))
