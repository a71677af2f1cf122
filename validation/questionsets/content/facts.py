"""This module reads what a file says about its run as a whole, such as the judge's model."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from validation.questionsets import field_names
from validation.questionsets.content.parts import Part
from validation.questionsets.run import Run
from validation.questionsets.values import Row, as_score

MOST_FACTS = 200  # No more members of one object are read.
_SETTINGS = field_names.vocabulary(
    "config configuration metadata meta setting arg args param parameter info model llm judge "
    "reader answerer protocol experiment summary dataset"
)
_READER = field_names.vocabulary(
    "answer answerer answering reader generation generator gen qa response responder"
)
_MODEL = frozenset(("model", "llm"))
_MODEL_NAME = re.compile(r"[\w./:@+-]{1,100}")
_DATASET = frozenset(("dataset", "split", "variant", "data"))
_ORACLE = re.compile(r"(?<![a-z])oracle(?![a-z])", re.I)


def says_oracle(text: str) -> bool:
    return bool(_ORACLE.search(text[:1000]))


def add_facts(run: Run, parts: list[Part], beside: list[Row]) -> None:
    """Add the models that the file names, and any mention of an oracle, to the run.

    `beside` has the contents of the run's files that hold no rows, such as a summary.
    """
    objects = {id(one): one for part in parts for one in part.spot.around}
    facts = [fact for one in (*objects.values(), *beside) for fact in _facts_in(one)]
    facts += _row_facts(parts)
    for role in ("model", "judge"):
        run.conditions[role] = _model(role, facts)
    for path, value in facts:
        own = field_names.words(field_names.leaf(path))
        if path == "metadata.answer_prompt":
            run.conditions["reader_prompt"] = value
        elif own == ("oracle",) and value is True:
            run.ceiling = True
        elif type(value) is str and says_oracle(value):
            run.mentions_oracle = True
            run.ran_on_oracle |= bool(own) and own[0] in _DATASET
        elif value is True and "oracle" in own:
            run.mentions_oracle = True


def add_claims(run: Run, document: Row) -> None:
    """Add the score and the count of questions that the file's top level claims to the run."""
    run.claimed = document.get("accuracy")
    if type(run.claimed) in (int, float) and run.claimed > 1:
        run.claimed_scale = 100
    run.claimed_items = document.get("total_questions", document.get("total_queries"))


def _facts_in(members: Row, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the texts and flags of an object and its settings. Others may be of other runs."""
    for key, value in islice(members.items(), MOST_FACTS):
        if type(value) in (str, bool):
            yield prefix + key[:100], value
        elif type(value) is dict and prefix.count(".") < 2 and field_names.head(key) in _SETTINGS:
            yield from _facts_in(value, f"{prefix}{key[:100]}.")


def _row_facts(parts: list[Part]) -> list[tuple[str, Any]]:
    facts: dict[tuple[str, Any], None] = {}
    telling: dict[int, list[str]] = {}  # These are the fields about the run, for each sheet.
    for part in parts:
        if id(part.sheet) not in telling:
            telling[id(part.sheet)] = list(filter(_is_about_run, part.sheet.columns))
        for path in telling[id(part.sheet)]:
            values = (entry.row.get(path) for entry in part.entries)
            facts |= {(path, value): None for value in values if type(value) is str}
    return list(facts)


def _is_about_run(path: str) -> bool:
    return bool(_role_of(path)) or field_names.head(path) in _DATASET


def _role_of(path: str) -> str:
    """Return "model" or "judge" if the field names that model. A bare `model` could be either."""
    own = [word for word in field_names.words(path) if word not in ("name", "id")]
    if not own or not {"embedding", "embed", "memory", "extraction"}.isdisjoint(own):
        return ""
    if own[-1] in ("judge", "grader", "evaluator"):
        return "judge"
    if own[-1] in ("answerer", "reader"):
        return "model"
    if own[-1] in _MODEL and len(own) > 1:
        if own[-2] in field_names.JUDGE or own[-3:-1] == ["autoeval", "label"]:
            # `eval_model` is as often the model that is evaluated.
            return "" if own[-2] in ("eval", "evaluation") else "judge"
        return "model" if own[-2] in _READER else ""
    return "model" if own[-2:-1] == ["model"] and own[-1] in _READER else ""


def _model(role: str, facts: list[tuple[str, Any]]) -> tuple[str, ...]:
    """Return the models that the facts name for this role, or none if two fields disagree."""
    by_path = defaultdict(set)
    for path, value in facts:
        if type(value) is str and _role_of(path) == role and _is_model_name(path, value):
            by_path[path].add(value.strip())
    stated = {tuple(sorted(values)) for values in by_path.values()}
    return stated.pop() if len(stated) == 1 else ()


def _is_model_name(path: str, value: str) -> bool:
    if field_names.has(field_names.leaf(path), _MODEL):
        return bool(value.strip())
    has_version = any(map(str.isdigit, value[:100])) and any(map(str.isalpha, value[:100]))
    return has_version and as_score(value) is None and bool(_MODEL_NAME.fullmatch(value))
