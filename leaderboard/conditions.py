"""A result's conditions, and the cohort that they make.

A maintainer's word beats the evidence, the evidence beats the form, and the form beats a named protocol.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from leaderboard.models import Cohort, Result, Term, Vocabulary
from leaderboard.names import Names, spelling_key
from validation.benchmark import Benchmark, CohortField
from validation.report import Problem

CONFLICT = "stated_differs"
CEILING = "It was handed the right evidence, so it is a ceiling and not a memory system."
Terms = dict[str, list[Term]]  # by cohort field; several if the run mixed them


def cohort_for(result: Result, names: Names) -> Cohort:
    """Unsaved."""
    release = result.release.same_as or result.release
    spec, protocol = release.spec, _protocol(result, names)
    terms = {
        field.key: _terms(names, field, _values(result, field, protocol))
        for field in spec.cohort_fields
    }
    keys = {key: _keys(values) for key, values in terms.items()}
    shown = {key: " and ".join(map(str, values)) for key, values in terms.items()}

    def has(key: str, value: str) -> bool:
        return keys[key] == [spelling_key(value)]

    def in_label(field: CohortField) -> bool:
        """What the protocol's name implies goes without saying, models aside."""
        implied = "" if field.vocabulary else protocol.get(field.key, field.absent * field.quiet)
        return bool(shown[field.key]) and not has(field.key, implied)

    is_ceiling = any(has(key, value) for key, value in spec.ceiling_when.items())
    why_apart = CEILING if is_ceiling else _why_apart(spec, terms)
    standing = Cohort.Standing.APART if why_apart else Cohort.Standing.RANKED
    if (
        spec.reference
        and not why_apart
        and all(has(key, value) for key, value in spec.reference.items())
    ):
        standing = Cohort.Standing.REFERENCE
    return Cohort(
        id=hashlib.sha256(json.dumps([release.pk, keys], sort_keys=True).encode()).hexdigest()[:16],
        release=release,
        conditions=shown,
        label="".join(
            field.phrase.format(shown[field.key]) for field in spec.cohort_fields if in_label(field)
        ),
        harness=" and ".join(term.name for term in terms["harness"]),
        model=" and ".join(term.name for term in terms.get("model", ())),
        model_label=shown.get("model", ""),
        standing=standing,
        why_apart=why_apart,
    )


def conflicts(result: Result, names: Names) -> list[dict[str, Any]]:
    """A public note for each condition that the file states otherwise than the form or its protocol does."""
    protocol, notes = _protocol(result, names), []
    for field in result.release.spec.cohort_fields:
        stated, seen = (
            result.declared.get(field.key) or protocol.get(field.key),
            result.observed.get(field.key),
        )
        if (
            stated
            and seen
            and _keys(_terms(names, field, [stated])) != _keys(_terms(names, field, seen))
        ):
            who = "The submitter states" if result.declared.get(field.key) else "The protocol has"
            message = f"{who} “{stated}”, but the file says “{' and '.join(seen)}”. The file sets the cohort."
            notes.append(asdict(Problem(CONFLICT, field.label, message)))
    return notes


def _protocol(result: Result, names: Names) -> Mapping[str, str]:
    harness = result.placed_harness or next(
        iter(result.observed.get("harness", ())), result.declared.get("harness", "")
    )
    wanted = names.canonical(Vocabulary.HARNESS, harness).name
    protocols = result.release.spec.protocols.items()
    return next(
        (
            fixed
            for name, fixed in protocols
            if names.canonical(Vocabulary.HARNESS, name).name == wanted
        ),
        {},
    )


def _values(result: Result, field: CohortField, protocol: Mapping[str, str]) -> list[str]:
    if field.vocabulary == Vocabulary.HARNESS and result.placed_harness:
        return [result.placed_harness]
    return result.observed.get(field.key) or [
        result.declared.get(field.key) or protocol.get(field.key, "")
    ]


def _terms(names: Names, field: CohortField, values: list[str]) -> list[Term]:
    terms = [
        names.canonical(field.vocabulary, value or field.absent)
        for value in values
        if value or field.absent
    ]
    return list({spelling_key(term.name): term for term in terms}.values())


def _keys(terms: list[Term]) -> list[str]:
    return sorted(spelling_key(term.name) for term in terms)


def _why_apart(spec: Benchmark, terms: Terms) -> str:
    if any(term.pk is None for term in terms["harness"]):
        return "It ran on a harness of its own."
    if mixed := [field.label.lower() for field in spec.cohort_fields if len(terms[field.key]) > 1]:
        return f"It mixes more than one {mixed[0]}."
    if unstated := [field.label.lower() for field in spec.cohort_fields if not terms[field.key]]:
        return f"It matches no other run, since this is not stated: {', '.join(unstated)}."
    return ""
