"""This module tells whether retrieval or the reader is to blame for a wrong answer."""

from validation.questionsets.recorded.retrieved import Retrieval

_WITH_ALL = "Wrong with all evidence retrieved"
_WITH_SOME = "Wrong with some evidence retrieved"
_WITH_NONE = "Wrong with no evidence retrieved"
_WITHOUT_ANY = "Wrong on a question that has no evidence"


def why_wrong(retrieval: Retrieval, key: str) -> str:
    """Return the kind of failure of a wrong answer to this question.

    It is an empty string if the question's rows list no ids, or if its passes differ in kind.
    """
    evidence = retrieval.evidence.get(key)
    if evidence is None:
        return ""
    if not evidence:
        return _WITHOUT_ANY
    kinds = {_kind(evidence, set(ids)) for ids in retrieval.retrieved[key]}
    return kinds.pop() if len(kinds) == 1 else ""


def _kind(evidence: frozenset[str], retrieved: set[str]) -> str:
    if evidence <= retrieved:
        return _WITH_ALL
    return _WITH_SOME if evidence & retrieved else _WITH_NONE
