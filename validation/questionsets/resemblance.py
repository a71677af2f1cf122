"""This module tells whether two texts may be wordings of one question."""

import re

from validation.questionsets.values import folded

_RELATED_SHARE = 0.5
_NEARLY_SAME_SHARE = 0.85
_NUMBER = re.compile(r"\d+")


def are_related(text: str, other: str) -> bool:
    """Return whether much of the shorter text is also in the longer one."""
    shorter, longer = sorted((_trigrams(text), _trigrams(other)), key=len)
    return bool(shorter) and len(shorter & longer) >= _RELATED_SHARE * len(shorter)


def are_nearly_same(text: str, other: str) -> bool:
    """Return whether they differ by little more than a typing error, and in no number."""
    if _NUMBER.findall(text) != _NUMBER.findall(other):
        return False
    shorter, longer = sorted((_trigrams(text), _trigrams(other)), key=len)
    return bool(shorter) and len(shorter & longer) >= _NEARLY_SAME_SHARE * len(longer)


def _trigrams(text: str) -> set[str]:
    """Return each run of three characters. Words would not do, since Chinese has no spaces."""
    text = folded(text)
    return {text[start : start + 3] for start in range(len(text) - 2)}
