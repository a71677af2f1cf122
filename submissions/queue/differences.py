"""Says in words how one validation's report differs from the one before it."""

from collections.abc import Iterator, Mapping

from submissions.models.attempt import StoredReport
from validation.report import ProblemJson
from validation.text import show

MOST_NAMED = 8


def difference(before: StoredReport, after: StoredReport) -> str:
    """Describe what changed between the reports, or return an empty string if nothing did."""
    changes = []
    if before["status"] != after["status"]:
        changes.append(f"{before['status']} became {after['status']}")
    if before["summary"] and after["summary"]:
        changes += sorted(_changes(before["summary"], after["summary"]), key=_score_first)
        changes += _changes(before["conditions"], after["conditions"])
    changes += _code_changes("problem", before["problems"], after["problems"])
    changes += _code_changes("note", before["notes"], after["notes"])
    if len(changes) > MOST_NAMED:
        changes[MOST_NAMED:] = [f"and {len(changes) - MOST_NAMED} more"]
    return "; ".join(changes)


def _changes(old: Mapping[str, object], new: Mapping[str, object], at: str = "") -> Iterator[str]:
    for key in {**old, **new}:
        was = old.get(key)
        now = new.get(key)
        name = f"{at}{key.replace('_', ' ')}"
        if isinstance(was, dict) and isinstance(now, dict):
            yield from _changes(was, now, f"{name}: ")
        elif was != now:
            yield f"{name} {_in_words(was)} became {_in_words(now)}"


def _score_first(change: str) -> tuple[bool, bool]:
    return not change.startswith("score "), ":" in change


def _in_words(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, list):
        value = " and ".join(map(str, value))
    return "(none)" if value is None else show(value)


def _code_changes(kind: str, before: list[ProblemJson], after: list[ProblemJson]) -> list[str]:
    old = {entry["code"] for entry in before}
    new = {entry["code"] for entry in after}
    added = [f"new {kind} {code}" for code in sorted(new - old)]
    return added + [f"{kind} {code} is gone" for code in sorted(old - new)]
