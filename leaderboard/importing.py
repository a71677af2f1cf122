"""Putting published figures on the board, once each."""

import hashlib
import json
from dataclasses import dataclass
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

from leaderboard.conditions import cohort_for
from leaderboard.figures import Figures, parse_rows
from leaderboard.models import Alias, Release, Result, Term, Trust
from leaderboard.names import Names, spelling_key
from leaderboard.placement import place, regroup
from leaderboard.revision import changing_board
from validation.benchmark import Benchmark, ReleaseError
from validation.text import show

NEW, CHANGED, UNCHANGED = "new", "changed", "already here"


@dataclass
class Change:
    line: int
    result: Result  # as it would be
    kind: str
    overwritten: list[str]  # what a changed row loses


def plan(release: Release, figures: Figures) -> list[Change]:
    """What importing would do. Two lines for the same result are added to the file's errors."""
    names, lines, changes = Names(), dict[str, int](), []
    stored = {result.import_key: result for result in release.results.exclude(import_key="")}
    for line, fields in figures.rows:
        key = _identity(release, fields)
        if lines.setdefault(key, line) != line:
            figures.errors.append(
                f"Line {line}: it names the same result as line {lines[key]}. Give each a run_name."
            )
        result = stored.get(key) or Result(release=release, import_key=key)
        before = {name: getattr(result, name) for name in fields} if key in stored else {}
        lost = [
            f"{name} {show(old)} becomes {show(fields[name])}"
            for name, old in before.items()
            if old != fields[name]
        ]
        for name, value in fields.items():
            setattr(result, name, value)
        result.harness_confirmed |= result.trust == Trust.OFFICIAL
        result.cohort = cohort_for(result, names)
        changes.append(
            Change(line, result, CHANGED if lost else UNCHANGED if before else NEW, lost)
        )
    return changes


def apply(
    release: Release, figures: Figures, kinds: tuple[str, ...] = (NEW, CHANGED)
) -> list[Change]:
    """Imports every line or, if the file has errors, none."""
    with changing_board():
        changes, names = plan(release, figures), Names()
        for change in changes if not figures.errors else ():
            if change.kind in kinds:
                place(change.result, names)
    return changes


def _identity(release: Release, fields: dict[str, Any]) -> str:
    """It is stored, so a change here or to `spelling_key` needs a migration: otherwise every row is imported again."""
    parts = {"memory": fields["memory"], "run_name": fields["run_name"], **fields["declared"]}
    stated = {name: spelling_key(value) for name, value in parts.items() if value}
    return hashlib.sha256(json.dumps([release.pk, stated], sort_keys=True).encode()).hexdigest()


def _reference_file(benchmark: Benchmark) -> Traversable:
    return resources.files("leaderboard") / "reference" / f"{benchmark.key}.json"


def published_hashes(benchmark: Benchmark) -> set[str]:
    """Of the releases that the shipped rows name."""
    file = _reference_file(benchmark)
    return (
        {release["sha256"] for release in json.loads(file.read_bytes())["releases"]}
        if file.is_file()
        else set()
    )


def load_reference(benchmark: Benchmark) -> None:
    """Adds the shipped names and rows that are not here yet. What maintainers have changed stays as it is."""
    if not (file := _reference_file(benchmark)).is_file():
        return
    try:
        _load(benchmark, json.loads(file.read_bytes()))
    except (KeyError, TypeError, ValueError) as error:
        raise ReleaseError(
            f"{file} is not as docs/adding-a-benchmark.md describes: {error!r}"
        ) from None


def _load(benchmark: Benchmark, reference: dict[str, Any]) -> None:
    with changing_board():
        if any([_add_term(**term) for term in reference["terms"]]):  # noqa: C419 (each must run)
            regroup()
        for published in reference["releases"]:
            rows = [group["common"] | row for group in published["groups"] for row in group["rows"]]
            figures = parse_rows(benchmark, enumerate(rows, 1))
            apply(
                _published_release(benchmark, published["name"], published["sha256"]),
                figures,
                (NEW,),
            )
            if figures.errors or figures.ignored:
                raise ValueError(figures.errors or f"unknown columns: {figures.ignored}")


def _add_term(vocabulary: str, name: str, label: str = "", aliases: tuple[str, ...] = ()) -> bool:
    if Names().find(vocabulary, name):
        return False
    term = Term.objects.create(vocabulary=vocabulary, name=name, label=label)
    Alias.objects.bulk_create(Alias(term=term, spelling=spelling) for spelling in aliases)
    return True


def _published_release(benchmark: Benchmark, name: str, sha256: str) -> Release:
    """A benchmark's first published release is its current one, until a maintainer chooses another."""
    releases = Release.objects.filter(benchmark=benchmark.key)
    defaults = {"name": name, "is_current": not releases.filter(is_current=True).exists()}
    identity = {"sha256": sha256} if sha256 else {"name": name}
    return Release.objects.get_or_create(benchmark=benchmark.key, **identity, defaults=defaults)[0]
