"""Installing and uninstalling releases, and finding them."""

import json
import re
import tempfile
import zlib
from pathlib import Path

from django.db.models import Count, Max, ProtectedError, Q
from django.utils import timezone

from leaderboard.importing import published_hashes
from leaderboard.models import Release, ReleaseIndex
from leaderboard.placement import link, regroup
from leaderboard.results import results_on
from leaderboard.revision import changing_board
from validation.benchmark import Benchmark, Index, ReleaseError
from validation.indexes import compile_release

DEMO_NAME = "demo"
SHORTEST_HASH = 8


def install(benchmark: Benchmark, path: Path, name: str, synthetic: bool = False) -> Release:
    """Published rows join it if they name its hash or, where their publishers gave none, if it takes their name."""
    if not re.fullmatch(r"\w[\w.+ -]{0,59}", name):
        raise ReleaseError("A release's name is up to 60 letters, digits, spaces and . + - _")
    sha256, index = compile_release(benchmark, path)
    with changing_board():
        releases = Release.objects.filter(benchmark=benchmark.key)
        release = (
            releases.filter(sha256=sha256).first() or releases.filter(sha256="", name=name).first()
        )
        release = release or Release(benchmark=benchmark.key)
        if release.installed_at and release.name != name:
            raise ReleaseError(f"This release is installed already, as “{release.name}”.")
        if other := releases.filter(name__iexact=name).exclude(pk=release.pk).first():
            found = f"“{other.name}” is the release with hash {other.sha256[:12]}, and this one has {sha256[:12]}."
            raise ReleaseError(f"{found} Get that very release, or choose another name.")
        if release.pk and not release.sha256:
            _require_same_size(release, benchmark.engine().count_items(index))
        release.name, release.installed_at = name, release.installed_at or timezone.now()
        if synthetic and not release.is_synthetic and release.pk:
            raise ReleaseError(
                f"“{release.name}” is here already as real data, so it cannot be labelled synthetic."
            )
        release.sha256, release.is_synthetic = sha256, release.is_synthetic or synthetic
        release.is_current |= (
            not release.is_synthetic and not releases.filter(is_current=True).exists()
        )
        release.save()
        ReleaseIndex(
            release=release, compressed_json=zlib.compress(json.dumps(index).encode())
        ).save()
    return release


def _require_same_size(published: Release, count: int) -> None:
    """With no hash to go by, the number of questions is all that can show a wrong file."""
    expected = published.results.aggregate(most=Max("items"))["most"]
    if expected not in (None, count):
        found = f"The published rows of “{published.name}” are out of {expected:,}, and this release has {count:,}."
        raise ReleaseError(f"{found} Get their question file, or choose another name.")


def uninstall(release: Release) -> None:
    """Undoes a mistaken `install`. Published rows and rejected uploads stay under its name, for the right file."""
    with changing_board():
        if release.is_demo:
            raise ReleaseError("The demo release is built in, and stays.")
        if release.results.exclude(archive_sha256="").exists():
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
            ReleaseIndex.objects.filter(release=release).delete()
            sha256 = release.sha256 if release.sha256 in published_hashes(release.spec) else ""
            Release.objects.filter(pk=release.pk).update(installed_at=None, sha256=sha256)


def install_demo(benchmark: Benchmark) -> None:
    taken = Release.objects.filter(Q(is_demo=True) | Q(name=DEMO_NAME), benchmark=benchmark.key)
    if benchmark.demo and not taken.exists():
        with tempfile.TemporaryDirectory() as folder, changing_board():
            benchmark.demo().write_release(Path(folder))
            release = install(benchmark, Path(folder), DEMO_NAME, synthetic=True)
            Release.objects.filter(pk=release.pk).update(is_demo=True)


def index_of(release: Release) -> Index:
    return json.loads(zlib.decompress(ReleaseIndex.objects.get(release=release).compressed_json))


def pick(releases: list[Release], name: str) -> Release | None:
    """By name or by the start of its hash; without a name, the current one."""
    name = name.strip().casefold()
    if not name:
        return next((release for release in releases if release.is_current), None)
    named = [release for release in releases if release.name.casefold() == name]
    hashed = [
        release
        for release in releases
        if len(name) >= SHORTEST_HASH and release.sha256.startswith(name)
    ]
    return next(iter(named + hashed), None)


def make_current(release: Release) -> None:
    if release.is_synthetic:
        raise ReleaseError("A synthetic release cannot be the current one.")
    with changing_board():
        Release.objects.filter(benchmark=release.benchmark).update(is_current=False)
        Release.objects.filter(pk=release.pk).update(is_current=True)


def declare_equivalent(releases: list[Release]) -> None:
    """Their results rank together from now on. Given one release alone, it stands by itself again."""
    if len({release.benchmark for release in releases}) > 1:
        raise ReleaseError("Releases of different benchmarks cannot be equivalent.")
    if len({release.is_synthetic for release in releases}) > 1:
        raise ReleaseError("Synthetic results never rank with real ones.")
    with changing_board():
        first, *others = sorted(releases, key=lambda release: (not release.is_current, release.pk))
        if others:
            boards = [release.board_id for release in others]
            joining = Release.objects.filter(Q(pk__in=boards) | Q(same_as__in=boards)).exclude(
                pk=first.board_id
            )
            joining.update(same_as=first.board_id)
            _link_twins(first.board_id)
        elif heirs := list(first.equivalents.order_by("pk")):
            first.equivalents.update(same_as=heirs[0])
            Release.objects.filter(pk=heirs[0].pk).update(same_as=None)
        else:
            Release.objects.filter(pk=first.pk).update(same_as=None)
        regroup()


def _link_twins(board_id: int) -> None:
    """An archive that was accepted on two of the releases keeps one row."""
    uploads = results_on(board_id).exclude(archive_sha256="")
    for twins in (
        uploads.values("archive_sha256", "run").annotate(count=Count("pk")).filter(count__gt=1)
    ):
        link(uploads.filter(archive_sha256=twins["archive_sha256"], run=twins["run"]))
