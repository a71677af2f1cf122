"""`memboard release add` installs a release, and tells the operator what to know about it."""

from collections.abc import Callable
from pathlib import Path

from leaderboard.models import Disclosure, Origin, Release, Result
from leaderboard.questions.indexing import index_of
from leaderboard.releases.installing import install
from leaderboard.releases.official_runs import attach_official_runs, official_rows
from leaderboard.releases.retrieval import with_same_questions
from leaderboard.site import offered_benchmarks
from memboard.cli.invocation import operator_command
from validation.benchmark import Benchmark, OfficialRun
from validation.declared.declaration import parse
from validation.declared.reader import warning_about_gold
from validation.text import counted

Say = Callable[[str], None]  # prints a line

DISCLOSED: dict[str, str] = {
    Disclosure.ALL: "Its questions and their gold answers are public.",
    Disclosure.QUESTIONS: "Its questions are public, and their gold answers are private.",
    Disclosure.NOTHING: "Its questions and their gold answers are private.",
    Disclosure.UNSAID: "Its question pages show neither questions nor gold answers.",
}


def add(
    say: Say, benchmark: Benchmark, path: Path, name: str, synthetic: bool, public: str | None
) -> None:
    release = install(benchmark, path, name, synthetic, public)
    say(f"Installed {release} (SHA-256 {release.sha256}).")
    describe(say, release, was_asked=public is not None)
    if benchmark.declaration:
        questions = benchmark.engine().questions(index_of(release))
        if warning := warning_about_gold(parse(benchmark.declaration), questions):
            say(warning)
    if benchmark.official_runs and not release.is_synthetic:
        records = benchmark.official_runs()
        source = f"{records.source}, from the operator's checkout"
        attach_runs(say, release, list(records.read(path)), source)


def describe(say: Say, release: Release, was_asked: bool) -> None:
    """Say what is public and which rows it joins. `was_asked` means that --public was given."""
    say(DISCLOSED[release.disclosure])
    if not was_asked:
        other = Disclosure.NOTHING if release.shows_questions else Disclosure.ALL
        say("To change that (to all, questions or nothing):")
        say(f"  {_command('public', release, other.value)}")
    for each in with_same_questions(release):
        if each.benchmark not in offered_benchmarks():
            say(f"The site does not offer {each.spec.name} yet. Tick it in the admin, under Site.")
        elif each != release:
            say(f"Its questions also serve {each.spec.name}: {each.get_absolute_url()}")
    published = Result.objects.filter(scored_run__origin=Origin.PUBLISHED)
    if count := published.on_board(release.board_id).count():
        say(f"New submissions to it join its {counted(count, 'published row')}.")
    else:
        _advise_joining(say, release)
    if not release.is_current and not release.is_synthetic and not release.same_as_id:
        say("To make the benchmark's board open on it:")
        say(f"  {_command('current', release)}")


def _advise_joining(say: Say, release: Release) -> None:
    if not release.is_current:
        address = release.get_absolute_url()
        say(f"No published row belongs to it, so it has a board of its own: {address}")
    others = Release.objects.filter(benchmark=release.benchmark, is_synthetic=False)
    published = others.filter(runs__origin=Origin.PUBLISHED).first()
    if release.is_synthetic or published is None:
        return
    say(
        f"The published rows belong to “{published.name}”. If the two have the same questions "
        "and grading, rank them together:"
    )
    say(f"  {_command('equate', release, published.name)}")
    download = release.spec.download
    if download and download.sha256 == published.sha256 and not published.installed_at:
        say(f"To install “{published.name}” itself:")
        say(f"  {operator_command('release', 'fetch', release.benchmark)}")


def _command(action: str, release: Release, *words: str) -> str:
    return operator_command("release", action, release.benchmark, release.name, *words)


def attach_runs(say: Say, release: Release, runs: list[OfficialRun], source: str) -> None:
    if not runs:
        return
    if not official_rows(release).exists():
        say("Its official runs were not attached, since no official row belongs to it.")
        return
    attached = 0
    for attachment in attach_official_runs(release, runs, source):
        if attachment.result:
            attached += 1
            say(f"Attached {attachment.run} to {attachment.result.get_absolute_url()}")
        else:
            say(f"Not attached: {attachment.run}. {attachment.why_not}")
    say(f"Attached {attached} of {counted(len(runs), 'official run')}.")
