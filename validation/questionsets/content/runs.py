"""This module sorts an upload's judged parts into runs, and names each run.

Parts that cover different questions, or that agree, are one run. Where parts differ on a question,
what differs in their labels tells the runs apart.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from validation.findings import too_many
from validation.questionsets.content.parts import Part
from validation.questionsets.run import Item

Label = tuple[str, ...]
Tokens = frozenset[tuple[int, str]]  # These are a label's words, each with its depth.

MOST_RUNS = 200
_TOKEN = re.compile(r"[^\W_]+")


def agree(item: Item, other: Item) -> bool:
    """Return whether two items are the same row, perhaps with its answer cut short or left out."""
    if item.scores != other.scores:
        return False
    if item.answers == other.answers:
        return True
    pairs = zip(item.answers, other.answers, strict=False)
    return all(_is_start(own, theirs) or _is_start(theirs, own) for own, theirs in pairs)


def _is_start(short: str, long: str) -> bool:
    return short == long or not short or (len(short) >= 40 and long.startswith(short.rstrip(".…")))


def with_draws_apart(parts: list[Part]) -> list[Part]:
    """Make numbered parts separate runs, and not passes, if each drew its own questions.

    Parts that share no question are pieces of one run. An unfinished pass shares all of its own.
    """
    questions: dict[Label, dict[tuple[int, ...], set[str]]] = defaultdict(lambda: defaultdict(set))
    for part in parts:
        questions[part.label][part.pass_number].update(part.judged)
    for by_number in questions.values():
        largest = max(by_number.values(), key=len)
        if any(0 < len(own & largest) < len(own) / 2 for own in by_number.values()):
            return [replace(part, is_own_run=True) for part in parts]
    return parts


def sort_into_runs(parts: list[Part], with_file: bool) -> dict[str, list[Part]]:
    """Return each run's parts by name, or by "" for an only run. `with_file` adds files' names."""
    if not _has_rivals(parts):
        return {"": parts}
    parts = _without_excerpts(parts)
    keys = _keys(parts)
    distinct = sorted(set(keys.values()) - {frozenset()}, key=lambda key: (-len(key), sorted(key)))
    if len(distinct) > MOST_RUNS:
        raise too_many(f"{MOST_RUNS} runs")
    groups: dict[Tokens, list[Part]] = defaultdict(list)
    for part in parts:
        # A part that fewer runs have, such as the last conversation, goes by the others' keys.
        tokens = _tokens(part.label)
        groups[next((key for key in distinct if key <= tokens), frozenset())].append(part)
    runs: dict[str, list[Part]] = {}
    for key, members in groups.items():
        name = _name(key, members, with_file) if len(groups) > 1 else ""
        runs[f"{name} ({len(runs) + 1})" if name in runs else name] = members
    return runs


def _has_rivals(parts: list[Part]) -> bool:
    first: dict[str, tuple[Label, Item]] = {}
    for part in parts if len(parts) > 1 else ():
        for key, item in part.judged.items():
            label, earlier = first.setdefault(key, (part.label, item))
            if label != part.label and not agree(item, earlier):
                return True
    return False


def _without_excerpts(parts: list[Part]) -> list[Part]:
    """Drop the parts that only repeat some of a longer list, such as a list of the failures."""
    longest: dict[tuple[str, str], Part] = {}  # It is keyed by file and question.
    kept = set()
    for part in sorted(parts, key=lambda part: -len(part.judged)):
        whole = longest.get((part.file_name, next(iter(part.judged), "")))
        if whole is None or not _is_excerpt(part, whole):
            kept.add(id(part))
            for key in part.judged:
                longest.setdefault((part.file_name, key), part)
    return [part for part in parts if id(part) in kept]


def _is_excerpt(part: Part, whole: Part) -> bool:
    if len(part.judged) == len(whole.judged) or part.pass_number != whole.pass_number:
        return False
    items = whole.judged
    return all(key in items and agree(item, items[key]) for key, item in part.judged.items())


def _keys(parts: list[Part]) -> dict[Label, Tokens]:
    """Return, for each label, the words that set it apart from others with the same questions."""
    labels_by_question: dict[str, set[Label]] = defaultdict(set)
    for part in parts:
        for question in part.judged:
            labels_by_question[question].add(part.label)
    tokens = {part.label: _tokens(part.label) for part in parts}
    keys: dict[Label, Tokens] = dict.fromkeys(tokens, frozenset())
    for labels in set(map(frozenset, labels_by_question.values())):
        if len(labels) > MOST_RUNS:
            raise too_many(f"{MOST_RUNS} runs")
        shared = frozenset.intersection(*(tokens[label] for label in labels))
        for label in labels:
            keys[label] |= tokens[label] - shared
    return keys


def _tokens(label: Label) -> Tokens:
    found = ((depth, word) for depth, name in enumerate(label) for word in _TOKEN.findall(name))
    return frozenset(found)


def _name(key: Tokens, members: list[Part], with_file: bool) -> str:
    """Return a run's name, as FILE:KEY or as the pieces of its label that set it apart."""
    first = members[0]
    depths = sorted({depth for depth, _ in key}) or list(range(len(first.label)))
    if with_file and all(part.file_name == first.file_name for part in members):
        inner = [depth for depth in depths if depth > first.file_name.count("/")]
        return ":".join([first.file_name, *_names_at(inner, key, members)])
    return "/".join(_names_at(depths, key, members))


def _names_at(depths: list[int], key: Tokens, members: list[Part]) -> Iterable[str]:
    found = []
    for depth in depths:
        name = members[0].label[depth]
        if any(part.label[depth : depth + 1] != (name,) for part in members):
            name = "_".join(word for word in _TOKEN.findall(name) if (depth, word) in key)
        found.append(name)
    return dict.fromkeys(filter(None, found))
