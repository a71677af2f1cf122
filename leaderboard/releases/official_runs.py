"""Attach the outcomes of a benchmark's official runs to the official rows with the same counts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from leaderboard.board_lock import board_locked
from leaderboard.cohorts.aliases import Names
from leaderboard.models import Origin, Release, Result, Trust
from leaderboard.questions.known_errors import set_score_without_errors
from leaderboard.releases.attaching import name_source, why_nothing_attaches
from leaderboard.runs.outcomes import store_outcomes
from leaderboard.runs.saving import editing_run
from leaderboard.spelling import spelling_key
from validation.benchmark import OfficialRun
from validation.report import ItemOutcome
from validation.text import listing


@dataclass(frozen=True)
class Attachment:
    """Says which row an official run was attached to, or why it was not attached."""

    run: str
    result: Result | None = None
    why_not: str = ""


def official_rows(release: Release) -> QuerySet[Result]:
    """Return the official rows of the release and of its equivalents."""
    rows = Result.objects.on_board(release.board_id).select_related("scored_run", "release")
    return rows.filter(trust=Trust.OFFICIAL, scored_run__origin=Origin.PUBLISHED)


def attach_official_runs(
    release: Release, runs: Iterable[OfficialRun], source: str
) -> Iterator[Attachment]:
    """Attach each run in its own transaction, so that no file is read under the board's lock."""
    for run in runs:
        with board_locked():
            attachment = _attach(release, run, source)
        yield attachment


def _attach(release: Release, run: OfficialRun, source: str) -> Attachment:
    if run.fault:
        return Attachment(run.name, why_not=run.fault)
    names = Names()
    described = " / ".join([run.memory, *run.conditions.values()])
    why_not = f"No official row is for {described}."
    for row in official_rows(release).order_by("-is_listed", "created_at"):
        if not _is_row_of(run, row, names):
            continue
        why_not = why_nothing_attaches(row) or _other_items(row, run) or _other_counts(row, run)
        if not why_not:
            with editing_run(row.scored_run_id) as stored:
                name_source(stored, source)
                for result in stored.all_results:
                    if result.pk == row.pk:
                        set_score_without_errors(result, run.outcomes)
                        store_outcomes(result, run.outcomes)
            return Attachment(run.name, row)
    return Attachment(run.name, why_not=why_not)


def _is_row_of(run: OfficialRun, row: Result, names: Names) -> bool:
    """Return whether the row has the run's memory system and conditions, under any alias."""
    if spelling_key(run.memory) != row.scored_run.memory_key:
        return False
    for field in row.release.spec.cohort_fields:
        if field.key in run.conditions:
            published = row.scored_run.declared.get(field.key) or field.absent
            ours = names.canonical(field.vocabulary, published)
            theirs = names.canonical(field.vocabulary, run.conditions[field.key])
            if spelling_key(ours.name) != spelling_key(theirs.name):
                return False
    return True


def _other_items(row: Result, run: OfficialRun) -> str:
    """Say how the run's items differ from the release's, or return an empty string."""
    nouns = f"{row.release.spec.item_noun}s"
    expected = Counter(row.release.questions.values_list("key", flat=True))
    found = Counter(outcome.id for outcome in run.outcomes)
    if missing := expected - found:
        return f"It lacks some of the release's {nouns}: {listing(missing, 3)}."
    if surplus := found - expected:
        return f"It repeats {nouns}, or has some that the release lacks: {listing(surplus, 3)}."
    return ""


def _other_counts(row: Result, run: OfficialRun) -> str:
    """Say how the run's passes differ from the published ones, or return an empty string."""
    if len(run.outcomes) != row.items:
        return f"It is out of {len(run.outcomes):,}, and the published figure of {row.items:,}."
    differences = []
    published = round(row.score * row.items / 100)
    if _passes(run.outcomes) != published:
        found = f"{_passes(run.outcomes):,} of {len(run.outcomes):,}"
        differences.append(f"{found} in all, against {published:,} of {row.items:,}")
    for group, rate in row.metrics.items():
        members = [outcome for outcome in run.outcomes if outcome.group == group]
        published = round(rate * len(members) / 100)
        if _passes(members) != published:
            differences.append(f"{_passes(members):,} for {group}, against {published:,}")
    if not differences:
        return ""
    return f"Its passes differ from the published ones: {'; '.join(differences)}."


def _passes(outcomes: list[ItemOutcome]) -> int:
    return sum(outcome.score == 1 for outcome in outcomes)
