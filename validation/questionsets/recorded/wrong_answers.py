"""This module tells whether retrieval or the reader is to blame for a wrong answer."""

from validation.questionsets.recorded.retrieved import Retrieval
from validation.report import BY_EVIDENCE


def why_wrong(retrieval: Retrieval, key: str) -> str:
    """Return the kind of failure of a wrong answer to this question.

    It is an empty string if the question's rows list no ids, or if its passes differ in kind.
    """
    evidence = retrieval.evidence.get(key)
    if evidence is None:
        return ""
    if not evidence:
        return BY_EVIDENCE["unneeded"]
    kinds = {_kind(evidence, set(ids)) for ids in retrieval.retrieved[key]}
    return kinds.pop() if len(kinds) == 1 else ""


def _kind(evidence: frozenset[str], retrieved: set[str]) -> str:
    if evidence <= retrieved:
        return BY_EVIDENCE["all"]
    return BY_EVIDENCE["some" if evidence & retrieved else "none"]
