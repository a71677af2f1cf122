"""Install and uninstall releases."""

import re
import tempfile
from pathlib import Path

from django.db.models import Max, ProtectedError, Q
from django.utils import timezone

from leaderboard.board_lock import changing_board
from leaderboard.cohorts.aliases import Names
from leaderboard.imports.shipped import published_hashes
from leaderboard.models import (
    Disclosure,
    Origin,
    Release,
    ReleaseFiles,
    ReleaseIndex,
    Term,
    Vocabulary,
)
from leaderboard.questions.indexing import store_index
from leaderboard.releases.retrieval import open_retrieval_board, with_same_questions
from leaderboard.runs.detaching import detach_all
from leaderboard.runs.saving import regroup
from validation.benchmark import Benchmark, ReleaseError
from validation.indexes import compile_release
from validation.registry import BENCHMARKS
from validation.release_files import pack_release

DEMO_NAME = "demo"


def install(
    benchmark: Benchmark,
    path: Path,
    name: str,
    synthetic: bool = False,
    disclosure: str | None = None,
) -> Release:
    """Install a release, or fill in one that so far has only published rows.

    Such a release is matched by its hash or, if it has none, by its name. Without a `disclosure`, a
    new release inherits its benchmark's strictest, and any other keeps its own. A retrieval
    benchmark's release is installed together with that of the benchmark that has the questions.
    """
    benchmark = BENCHMARKS.get(benchmark.uses_questions_of, benchmark)
    if not re.fullmatch(r"\w[\w.+ -]{0,59}", name):
        raise ReleaseError("A release's name is up to 60 letters, digits, spaces and . + - _")
    sha256, index = compile_release(benchmark, path)
    packed = pack_release(benchmark, path)
    with changing_board():
        releases = Release.objects.filter(benchmark=benchmark.key)
        release = (
            releases.filter(sha256=sha256).first()
            or releases.filter(sha256="", name=name).first()
            or Release(benchmark=benchmark.key)
        )
        require_free_name(release, name, sha256)
        if release.pk and not release.sha256:
            _require_same_size(release, benchmark.engine().count_items(index))
        if release.pk and synthetic and not release.is_synthetic:
            raise ReleaseError(
                f"“{name}” is here already as real data, so it cannot be labelled synthetic."
            )
        release.name = name
        release.sha256 = sha256
        release.declaration = benchmark.declaration
        release.is_synthetic = release.is_synthetic or synthetic
        if disclosure:
            release.disclosure = disclosure
        elif not release.installed_at and release.disclosure == Disclosure.UNSAID:
            release.disclosure = _inherited(release)
        release.installed_at = release.installed_at or timezone.now()
        if not release.is_synthetic and not releases.filter(is_current=True).exists():
            release.is_current = True
        release.save()
        ReleaseFiles(release=release, packed=packed).save()
        store_index(release, index)
        open_retrieval_board(release)
        if benchmark.declaration:
            _follow_declaration(benchmark)
    return release


def _inherited(release: Release) -> Disclosure:
    """Return the benchmark's strictest disclosure, as its releases share most of their gold."""
    others = Release.objects.filter(benchmark=release.benchmark, is_synthetic=release.is_synthetic)
    used = set(others.exclude(installed_at=None).values_list("disclosure", flat=True))
    strictest_first = (Disclosure.NOTHING, Disclosure.QUESTIONS, Disclosure.UNSAID)
    return next((each for each in strictest_first if each in used), Disclosure.ALL)


def _follow_declaration(benchmark: Benchmark) -> None:
    """Add the declared protocols as known harnesses, and regroup under the declared fields."""
    for protocol in benchmark.protocols:
        if not Names().find(Vocabulary.HARNESS, protocol):
            Term.objects.create(vocabulary=Vocabulary.HARNESS, name=protocol)
    regroup()


def require_free_name(release: Release, name: str, sha256: str) -> None:
    if release.installed_at and release.name != name:
        raise ReleaseError(f"This release is installed already, as “{release.name}”.")
    namesakes = Release.objects.filter(benchmark=release.benchmark, name__iexact=name)
    if other := namesakes.exclude(pk=release.pk).first():
        raise ReleaseError(
            f"“{other.name}” is the release with hash {other.sha256[:12]}, and this one has "
            f"{sha256[:12]}. Get that very release, or choose another name."
        )


def _require_same_size(published: Release, count: int) -> None:
    """Refuse a file with another number of questions, the only check left without a hash."""
    expected = published.results.aggregate(most=Max("items"))["most"]
    if expected not in (None, count):
        raise ReleaseError(
            f"The published rows of “{published.name}” are out of {expected:,}, and this release "
            f"has {count:,}. Get their question file, or choose another name."
        )


def disclose(release: Release, disclosure: str) -> None:
    """Set what the public may read of the release, on every board that has its questions."""
    release.disclosure = Disclosure(disclosure)
    with changing_board():
        with_same_questions(release).update(disclosure=release.disclosure)


def uninstall(release: Release) -> None:
    """Undo a mistaken `install`. Published rows and rejected uploads stay under its name."""
    with changing_board():
        if source := BENCHMARKS.get(release.spec.uses_questions_of):
            raise ReleaseError(
                f"{release} is installed and uninstalled with {source.name}'s questions. "
                "To hide its board, untick it in the admin, under Site."
            )
        for each in with_same_questions(release):
            _uninstall_one(each)


def _uninstall_one(release: Release) -> None:
    if release.is_demo:
        raise ReleaseError("The demo release is built in, and stays.")
    if release.results.filter(scored_run__origin=Origin.UPLOADED).exists():
        raise ReleaseError(
            f"Runs have been accepted on {release}, so it stays. Make another release current."
        )
    if release.same_as_id or release.equivalents.exists():
        raise ReleaseError(
            f"{release} is equivalent to another release. Set it apart in the admin first."
        )
    try:
        release.delete()
    except ProtectedError:
        _keep_only_its_name(release)


def _keep_only_its_name(release: Release) -> None:
    detach_all(release)
    ReleaseIndex.objects.filter(release=release).delete()
    ReleaseFiles.objects.filter(release=release).delete()
    release.questions.all().delete()
    sha256 = release.sha256 if release.sha256 in published_hashes(release.spec) else ""
    Release.objects.filter(pk=release.pk).update(installed_at=None, sha256=sha256)


def install_demo(benchmark: Benchmark) -> None:
    taken = Release.objects.filter(Q(is_demo=True) | Q(name=DEMO_NAME), benchmark=benchmark.key)
    for older in taken.filter(is_demo=True, disclosure=Disclosure.UNSAID):
        disclose(older, Disclosure.ALL)
    if not benchmark.demo or taken.exists():
        return
    with tempfile.TemporaryDirectory() as folder, changing_board():
        benchmark.demo().write_release(Path(folder))
        release = install(benchmark, Path(folder), DEMO_NAME, synthetic=True)
        Release.objects.filter(pk=release.pk).update(is_demo=True)
