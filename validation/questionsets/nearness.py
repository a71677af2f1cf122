"""This module tells from their paths which of a ZIP's files belong together."""

import re
from collections.abc import Sequence

Nearness = tuple[int, int]  # A greater value is nearer.

_WORD = re.compile(r"[^\W_]+")


def nearness(path: str, other: str) -> Nearness:
    """Return how many leading steps two paths share, and then how many words."""
    steps = shared_start(path.split("/"), other.split("/"))
    return steps, len(_words(path) & _words(other))


def shared_start(steps: Sequence[str], others: Sequence[str]) -> int:
    pairs = enumerate(zip(steps, others, strict=False))
    return next((at for at, (own, other) in pairs if own != other), min(len(steps), len(others)))


def folder_of(path: str) -> str:
    """Return the path's folder, with its last slash."""
    return path[: path.rfind("/") + 1]


def belongs_with(path: str, owner: str, rivals: list[str]) -> bool:
    """Return whether a file, such as a manifest, lies nearer to `owner` than to any rival."""
    shorter, longer = sorted((folder_of(path), folder_of(owner)), key=len)
    if not longer.startswith(shorter):
        return False
    own = nearness(path, owner)
    return all(nearness(path, rival) < own for rival in rivals)


def _words(path: str) -> set[str]:
    """Return the path's words, without file endings."""
    return set(_WORD.findall(path.lower())) - {"json", "jsonl", "csv", "gz"}
