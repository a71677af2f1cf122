"""Put published rows on the board, so that importing a row again never repeats it."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass, replace

from leaderboard.board_lock import board_locked
from leaderboard.cohorts.aliases import Names
from leaderboard.cohorts.assigning import cohort_for
from leaderboard.imports.reading import ImportFile
from leaderboard.imports.row_form import PublishedRow
from leaderboard.imports.twins import identity_of
from leaderboard.imports.values import fill, values_of, with_kept_values
from leaderboard.models import Description, Origin, Release, Result, Run, Trust, Visibility
from leaderboard.runs.detaching import Figures, drop_evidence
from leaderboard.runs.saving import add_public_run, save_run
from leaderboard.runs.scoring import add_result
from leaderboard.spelling import spelling_key
from validation.text import show

NEW = "new"
CHANGED = "changed"
UNCHANGED = "already here"
REMOVED = "left as removed"


@dataclass
class PlannedRow:
    line: int
    result: Result  # as it would be after the import
    kind: str
    overwritten: list[str]  # what a changed row loses
    drops_evidence: bool = False  # The attached evidence no longer fits the figures.

    @property
    def warning(self) -> str:
        result = self.result
        if self.kind == REMOVED:
            return "A maintainer removed this row. Restore it to change it or put it back."
        if self.drops_evidence:
            return "Its attached evidence is for the earlier figures, so it is detached."
        if result.cohort.is_subset or result.questions in (0, result.items):
            return ""
        counts = f"It is out of {result.items:,}, and the release has {result.questions:,}"
        return f"{counts}, so it has no rank." if result.is_partial else f"{counts}."


def plan_import(release: Release, file: ImportFile) -> list[PlannedRow]:
    """Return what an import would do. Two lines for one result add to the file's errors."""
    names = Names()
    stored = _published_on(release)
    by_identity = {identity_of(result): result for result in stored}
    # A maintainer's correction may have moved a row to another cohort since it was imported.
    by_import_key = {result.scored_run.import_key: result for result in stored}
    size = _size_of(release, stored)
    first_lines: dict[object, int] = {}
    planned = []
    for line, row in file.rows:
        new = _new_result(release, row, size, names)
        old = by_import_key.get(new.scored_run.import_key) or by_identity.get(identity_of(new))
        first = first_lines.setdefault(old or identity_of(new), line)
        if first != line:
            file.errors.append(
                f"Line {line}: it names the same result as line {first}. Give each a run_name."
            )
        if old:
            planned.append(_plan_change(line, row, old, names))
        else:
            planned.append(PlannedRow(line, new, NEW, []))
    return planned


def apply_import(
    release: Release, file: ImportFile, kinds: tuple[str, ...] = (NEW, CHANGED)
) -> list[PlannedRow]:
    """Import every line of the file, or none if the file has errors."""
    with board_locked():
        planned = plan_import(release, file)
        if file.errors:
            return planned
        names = Names()
        for row in planned:
            if row.kind in kinds:
                if row.drops_evidence:
                    drop_evidence(row.result.scored_run)
                save = add_public_run if row.kind == NEW else save_run
                save(row.result.scored_run, names)
    return planned


def _published_on(release: Release) -> list[Result]:
    """Return the board's published rows. Listed ones come last, to win over their repeats."""
    on_board = Result.objects.on_board(release.board_id)
    runs = Run.objects.filter(origin=Origin.PUBLISHED, results__in=on_board)
    runs = runs.prefetch_related("release", "results__release")
    results = [run.own_result for run in runs if run.own_result]
    return sorted(results, key=lambda result: result.is_listed)


def _size_of(release: Release, published: list[Result]) -> int:
    """Return the release's number of questions, or else its published rows' usual size, or 0."""
    sizes = Counter(result.questions or result.items for result in published)
    return release.questions.count() or max(sizes, key=sizes.__getitem__, default=0)


def _new_result(release: Release, row: PublishedRow, size: int, names: Names) -> Result:
    key = import_key(release.pk, row.description)
    run = Run(release=release, origin=Origin.PUBLISHED, import_key=key)
    result = add_result(run, release, Trust(row.trust))
    fill(result, row)
    result.questions = size
    result.cohort = cohort_for(result, names)
    return result


def _plan_change(line: int, row: PublishedRow, result: Result, names: Names) -> PlannedRow:
    run = result.scored_run
    if run.visibility == Visibility.REMOVED:
        return PlannedRow(line, result, REMOVED, [])
    # An import speaks of the published figures, which attached evidence may have replaced.
    shown = Figures.shown_by(result)
    published = Figures.published_for(result)
    published.put_on(result)
    before = values_of(result)
    # The row names this result, so its conditions are only another spelling of the stored ones.
    row = replace(row, description=replace(row.description, declared=run.declared))
    fill(result, with_kept_values(row, result))
    result.cohort = cohort_for(result, names)
    after = values_of(result)
    overwritten = [
        f"{name} {_in_words(old)} becomes {_in_words(after[name])}"
        for name, old in before.items()
        if old != after[name]
    ]
    has_same_figures = Figures.shown_by(result) == published
    if has_same_figures:
        shown.put_on(result)
    drops_evidence = bool(run.evidence_source) and not has_same_figures
    kind = CHANGED if overwritten else UNCHANGED
    return PlannedRow(line, result, kind, overwritten, drops_evidence)


def _in_words(value: object) -> str:
    if value is None or value == "":
        return "(none)"
    return show(round(value, 4) if isinstance(value, float) else value)


def import_key(release_id: int, description: Description) -> str:
    """Return the key of a row as first imported. It is stored, so a change needs a migration."""
    parts = {"memory": description.memory, "run_name": description.run_name}
    parts |= description.declared
    stated = {name: spelling_key(value) for name, value in parts.items() if value}
    return hashlib.sha256(json.dumps([release_id, stated], sort_keys=True).encode()).hexdigest()
