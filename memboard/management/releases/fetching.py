"""`memboard release fetch` downloads and installs official releases, and their official runs."""

import os
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from leaderboard.models import Release, ReleaseFiles, Visibility
from leaderboard.releases.installing import disclose, install, require_free_name
from leaderboard.releases.official_runs import official_rows
from memboard.cli.invocation import operator_command
from memboard.downloads.addresses import require_usable
from memboard.downloads.official_runs import download_runs
from memboard.downloads.releases import official_release, require_download
from memboard.downloads.transfer import DownloadError, shown
from memboard.exits import CommandError
from memboard.management.releases.adding import Say, attach_runs, describe
from memboard.progress import tell
from validation.benchmark import Benchmark, OfficialRuns, ReleaseError
from validation.indexes import cache_folder
from validation.text import counted

NO_HASHES = "No hashes are published for them, so only their counts are checked."


@dataclass(frozen=True)
class Fetch:
    say: Say
    mirror: str
    public: str | None
    results: bool | None  # whether to download the official runs; None to ask

    def all_of(self, benchmarks: list[Benchmark]) -> None:
        """Fetch each of the benchmarks. One that fails does not stop the others."""
        require_usable(self.mirror)
        for benchmark in benchmarks:
            require_download(benchmark)
        failures = []
        for benchmark in benchmarks:
            try:
                release = self._install(benchmark)
            except (DownloadError, ReleaseError) as error:
                tell(str(error))
                failures.append(f"{benchmark.name} was not installed.")
                continue
            if benchmark.official_runs and not self._offer(release, benchmark.official_runs()):
                failures.append(f"{release} is installed, but not all its official runs arrived.")
        if failures:
            raise CommandError(" ".join([*failures, "It is safe to run the command again."]))

    def _install(self, benchmark: Benchmark) -> Release:
        download = require_download(benchmark)
        release = Release.objects.filter(benchmark=benchmark.key, sha256=download.sha256).first()
        if release and ReleaseFiles.objects.filter(release=release).exists():
            if self.public:
                disclose(release, self.public)
            self.say(f"{release} is installed already. Its licence is {download.licence}.")
        else:
            name = release.name if release else download.name
            if release is None:  # so that a taken name is refused before the download
                require_free_name(Release(benchmark=benchmark.key), name, download.sha256)
            path = official_release(benchmark, _cache(), self.mirror)
            release = install(benchmark, path, name, disclosure=self.public)
            self.say(f"Installed {release} (SHA-256 {release.sha256}).")
            self.say(f"Its licence is {download.licence}.")
        describe(self.say, release, was_asked=self.public is not None)
        return release

    def _offer(self, release: Release, runs: OfficialRuns) -> bool:
        """Offer to download the official runs, and return False only if a download failed."""
        rows = official_rows(release).filter(scored_run__visibility=Visibility.PUBLIC)
        if self.results is False or not rows.exists():
            return True
        if not rows.filter(scored_run__evidence_source="").exists():
            self.say("Its official runs are attached already.")
            return True
        noun = release.spec.item_noun
        self.say(f"The official runs' outcomes can be downloaded too, {noun} by {noun}.")
        self.say(NO_HASHES)
        if not (self.results or _agrees(f"Download {counted(len(runs.files), 'run')}?")):
            mirror = ["--mirror", shown(self.mirror)] if self.mirror else []
            command = operator_command("release", "fetch", release.benchmark, "--results", *mirror)
            self.say(f"To download them:\n  {command}")
            return True
        return self._attach(release, runs)

    def _attach(self, release: Release, runs: OfficialRuns) -> bool:
        origin = "from a mirror" if self.mirror else f"at commit {runs.commit[:8]}"
        with tempfile.TemporaryDirectory() as checkout:
            failures = download_runs(release.spec, runs, Path(checkout), self.mirror, _cache())
            records = list(runs.read(Path(checkout)))
        for failure in failures:
            tell(failure)
        attach_runs(self.say, release, records, f"{runs.source}, {origin}")
        return not failures


def _cache() -> Path:
    """Return the cache that `check` uses, or the data folder if that cache is not writable."""
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    return cache_folder() if os.access(cache_folder(), os.W_OK) else settings.DATA_DIR


def _agrees(question: str) -> bool:
    """Ask a yes-or-no question. Without a terminal, the answer is no."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False
