"""Two published rows are twins if they have the same cohort, memory system and run name."""

from collections import defaultdict

from leaderboard.models import Origin, Result
from leaderboard.spelling import spelling_key


def identity_of(result: Result) -> tuple[str, str, str]:
    run = result.scored_run
    return result.cohort_id, spelling_key(run.memory), spelling_key(run.run_name)


def find_twins() -> list[list[Result]]:
    """Return each group of listed published rows that are really one result."""
    listed = Result.objects.filter(is_listed=True, scored_run__origin=Origin.PUBLISHED)
    groups = defaultdict(list)
    for result in listed.for_display().order_by("created_at"):
        groups[identity_of(result)].append(result)
    return [group for group in groups.values() if len(group) > 1]
