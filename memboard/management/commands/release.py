from pathlib import Path
from typing import Any

from django.conf import settings

from leaderboard.models import Release
from leaderboard.questions.error_files import read_findings
from leaderboard.questions.known_errors import install_errors
from leaderboard.refusals import Refusal
from leaderboard.releases.equivalence import declare_equivalent
from leaderboard.releases.installing import disclose
from leaderboard.releases.lookup import make_current, pick
from leaderboard.tables.freezing import freeze
from memboard.cli.benchmarks import benchmark_and_release
from memboard.installation import prepare_database
from memboard.management.base import OperatorCommand, command_error
from memboard.management.releases.adding import DISCLOSED, add
from memboard.management.releases.evidence import attach_evidence, detach_evidence
from memboard.management.releases.fetching import Fetch
from submissions.actions.uninstalling import uninstall_release
from validation.registry import BENCHMARKS
from validation.text import counted, printable

Options = dict[str, Any]  # as `memboard.cli.release_arguments` names them


class Command(OperatorCommand):
    def handle(self, *, action: str, **options: Any) -> None:
        prepare_database()
        getattr(self, f"_{action}")(options)

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()  # so that a log has it in order with the progress on standard error

    def _fetch(self, options: Options) -> None:
        fetch = Fetch(self._say, options["mirror"], options["public"], options["results"])
        keys = [BENCHMARKS[key].uses_questions_of or key for key in options["benchmarks"]]
        fetch.all_of([BENCHMARKS[key] for key in dict.fromkeys(keys)])

    def _add(self, options: Options) -> None:
        benchmark, path = benchmark_and_release(options["benchmark"], Path(options["path"]))
        public = options.get("public")
        add(self._say, benchmark, Path(path), options["name"], options["synthetic"], public)

    def _list(self, options: Options) -> None:
        for release in Release.objects.all():
            marks = ["installed" if release.installed_at else "not installed"]
            if release.is_current:
                marks.append("current")
            if release.is_synthetic:
                marks.append("synthetic")
            if release.closed_on:
                marks.append(f"closed from {release.closed_on}")
            if release.same_as:
                marks.append(f"ranks with {release.same_as.name}")
            if release.installed_at:
                marks.append(f"public: {release.disclosure or 'not said'}")
            columns = f"{release.benchmark:<21} {release.name:<16} {release.sha256[:12]:<13}"
            self._say(f"{columns} {', '.join(marks)}")

    def _current(self, options: Options) -> None:
        release = _named(options["benchmark"], options["name"])
        make_current(release)
        self._say(f"The board of {release.spec.name} opens on “{release.name}”.")
        if not release.installed_at:
            self._say("It is not installed, so it takes no uploads.")

    def _equate(self, options: Options) -> None:
        release = _named(options["benchmark"], options["name"])
        other = _named(options["benchmark"], options["other"])
        if release == other:
            raise command_error(f"Both are {release}. Name two releases.")
        declare_equivalent([release, other])
        self._say(f"The results of {release} and {other} rank together.")
        self._say("To undo that, choose one alone under “Declare equivalent” in the admin.")

    def _public(self, options: Options) -> None:
        release = _named(options["benchmark"], options["name"])
        disclose(release, options["public"])
        self._say(f"{release}: {DISCLOSED[release.disclosure]}")

    def _freeze(self, options: Options) -> None:
        release = _named(options["benchmark"], options["name"])
        try:
            snapshot = freeze(release, options["snapshot"])
        except Refusal as refusal:
            raise command_error(refusal.message) from None
        self._say(f"Froze the board of {release} as “{snapshot}”. Its permanent page is:")
        self._say(f"{settings.PUBLIC_URL}{snapshot.get_absolute_url()}")

    def _errors(self, options: Options) -> None:
        release = _named(options["benchmark"], options["name"])
        if not release.installed_at:
            raise command_error(f"{release} is not installed. Install its questions first.")
        installed = install_errors(release, read_findings(options["file"], options["source"]))
        self._say(f"{release} now has {counted(installed.findings, 'known error')}.")
        if installed.spoiling:
            spoiled = counted(installed.spoiling, "question")
            self._say(f"Results also give their score without the {spoiled} whose gold is wrong.")
        if installed.unscored:
            self._say(f"Left out, as outside the score: {counted(installed.unscored, 'question')}.")

    def _attach(self, options: Options) -> None:
        attach_evidence(
            self._say,
            options["result_id"],
            options["file"],
            options["source"],
            options["run"],
            dict(options["map"]),
        )

    def _detach(self, options: Options) -> None:
        detach_evidence(self._say, options["result_id"])

    def _remove(self, options: Options) -> None:
        benchmark = options["benchmark"]
        name = options["name"]
        installed = Release.objects.filter(benchmark=benchmark).exclude(installed_at=None)
        release = installed.filter(name__iexact=name).first()
        if release is None:
            raise command_error(
                f"No release “{name}” is installed for {benchmark}. See memboard release list."
            )
        uninstall_release(release)
        self._say(f"Uninstalled {release}.")


def _named(benchmark: str, name: str) -> Release:
    releases = list(Release.objects.filter(benchmark=benchmark))
    release = pick(releases, name) if name.strip() else None
    if release is None:
        names = ", ".join(each.name for each in releases) or "none"
        raise command_error(f"{benchmark} has no release “{printable(name)}”. It has: {names}.")
    return release
