"""Tell apart results that have the same name."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from leaderboard.models import Result

# The first of these on which all the namesakes differ is shown.
TELLTALES: tuple[Callable[[Result], str], ...] = (
    lambda result: result.scored_run.key_in_archive,
    lambda result: result.trust,
    lambda result: f"{result.created_at.day} {result.created_at:%b %Y}",
    lambda result: f"id {result.pk[:6]}",
)


def details_that_tell_apart(
    results: Iterable[Result], across_cohorts: bool = False
) -> dict[str, str]:
    """Map each result's id to its run name and key, plus a further detail if those clash."""
    namesakes = defaultdict(list)
    for result in results:
        cohort = "" if across_cohorts else result.cohort_id
        namesakes[cohort, result.scored_run.memory_key, _own_details(result)].append(result)
    details = {}
    for group in namesakes.values():
        for result, telltale in zip(group, _telltales(group), strict=True):
            details[result.pk] = ", ".join(filter(None, [*_own_details(result), telltale]))
    return details


def _own_details(result: Result) -> tuple[str, str]:
    """A study's rows often come from one file, whose keys mostly repeat the systems' names."""
    run = result.scored_run
    return run.run_name, "" if result.cohort.is_study else run.key_in_archive


def _telltales(namesakes: list[Result]) -> list[str]:
    if len(namesakes) == 1:
        return [""]
    for telltale in TELLTALES:
        values = [telltale(result) for result in namesakes]
        if len(set(values)) == len(values):
            break
    return values
