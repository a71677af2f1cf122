from pathlib import Path
from typing import Any

from django.core.management import CommandError

from leaderboard.models import Origin, Release
from leaderboard.releases.installing import install
from memboard.cli.exits import COULD_NOT_TELL
from memboard.installation import prepare_database
from memboard.management.base import OperatorCommand
from submissions.actions.uninstalling import uninstall_release
from validation.registry import BENCHMARKS
from validation.text import counted


class Command(OperatorCommand):
    def handle(self, *, action: str, **options: Any) -> None:
        prepare_database()
        if action == "add":
            self._add(options["benchmark"], options["path"], options["name"], options["synthetic"])
        elif action == "remove":
            self._remove(options["benchmark"], options["name"])
        else:
            self._list()

    def _add(self, benchmark: str, path: Path, name: str, synthetic: bool) -> None:
        release = install(BENCHMARKS[benchmark], path, name, synthetic)
        self.stdout.write(f"Installed {release} (SHA-256 {release.sha256}).")
        if published := release.runs.filter(origin=Origin.PUBLISHED).count():
            rows = counted(published, "published row")
            self.stdout.write(f"New submissions to it join its {rows}.")
        elif not release.is_current:
            self.stdout.write(
                "No published row belongs to it, so it has a board of its own: "
                f"{release.get_absolute_url()}"
            )

    def _list(self) -> None:
        for release in Release.objects.all():
            marks = ["installed" if release.installed_at else "not installed"]
            if release.is_current:
                marks.append("current")
            if release.is_synthetic:
                marks.append("synthetic")
            columns = f"{release.benchmark:<13} {release.name:<16} {release.sha256[:12]:<13}"
            self.stdout.write(f"{columns} {', '.join(marks)}")

    def _remove(self, benchmark: str, name: str) -> None:
        installed = Release.objects.filter(benchmark=benchmark).exclude(installed_at=None)
        release = installed.filter(name__iexact=name).first()
        if release is None:
            raise CommandError(
                f"No release “{name}” is installed for {benchmark}. See memboard release list.",
                returncode=COULD_NOT_TELL,
            )
        uninstall_release(release)
        self.stdout.write(f"Uninstalled {release}.")
