"""Load the published rows and known names that come with Memboard, one file for each benchmark."""

import json
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

from leaderboard.board_lock import board_locked, expire_pages
from leaderboard.cohorts.aliases import Names
from leaderboard.imports.applying import NEW, apply_import
from leaderboard.imports.reading import check_rows
from leaderboard.models import Alias, Release, Term
from leaderboard.runs.saving import regroup
from validation.benchmark import Benchmark, ReleaseError


def _reference_file(benchmark: Benchmark) -> Traversable:
    return resources.files("leaderboard.imports") / "reference" / f"{benchmark.key}.json"


def published_hashes(benchmark: Benchmark) -> set[str]:
    """Return the SHA-256 of each release that the shipped rows name."""
    file = _reference_file(benchmark)
    if not file.is_file():
        return set()
    return {release["sha256"] for release in json.loads(file.read_bytes())["releases"]}


def load_reference(benchmark: Benchmark) -> None:
    """Add the shipped names and rows that are missing, and keep what maintainers changed."""
    file = _reference_file(benchmark)
    if not file.is_file():
        return
    try:
        reference = json.loads(file.read_bytes())
        with board_locked():
            _add_terms(reference["terms"])
            for published in reference["releases"]:
                release = _published_release(benchmark, published["name"], published["sha256"])
                _add_rows(release, published["groups"])
    except (KeyError, TypeError, ValueError) as error:
        message = f"{file} is not as docs/benchmarks-in-python.md describes: {error!r}"
        raise ReleaseError(message) from None


def _add_terms(entries: list[dict[str, Any]]) -> None:
    names = Names()
    missing = [entry for entry in entries if not names.find(entry["vocabulary"], entry["name"])]
    for entry in missing:
        _add_term(**entry)
    if missing:
        regroup()


def _add_term(vocabulary: str, name: str, label: str = "", aliases: tuple[str, ...] = ()) -> None:
    term = Term.objects.create(vocabulary=vocabulary, name=name, label=label)
    Alias.objects.bulk_create(Alias(term=term, spelling=spelling) for spelling in aliases)


def _published_release(benchmark: Benchmark, name: str, sha256: str) -> Release:
    """Find or create the release. It becomes current if the benchmark has no current one."""
    releases = Release.objects.filter(benchmark=benchmark.key)
    same = releases.filter(sha256=sha256) if sha256 else releases.filter(name=name)
    if release := same.first():
        return release
    expire_pages()
    is_current = not releases.filter(is_current=True).exists()
    return releases.create(benchmark=benchmark.key, name=name, sha256=sha256, is_current=is_current)


def _add_rows(release: Release, groups: list[dict[str, Any]]) -> None:
    rows = [group["common"] | row for group in groups for row in group["rows"]]
    file = check_rows(release.spec, enumerate(rows, 1))
    apply_import(release, file, kinds=(NEW,))
    if file.errors or file.ignored:
        raise ValueError(file.errors or f"unknown columns: {file.ignored}")
