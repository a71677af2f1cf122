import gc
import inspect
import os
import sys

import pytest
from _pytest import runner
from hypothesis import HealthCheck, settings

from tests.support import services
from tests.support.databases import PreparedRows, copy_migrated, migrated_once
from tests.support.judge import StandIn
from validation.dolphinbench import DOLPHINBENCH, demo
from validation.indexes import compile_release

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Hundreds of processes are started, and each would compile the whole project again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(50_000)

# A test that names one of these, or whose fixtures do, starts a browser, a server or our portal.
SERVER_STARTERS = {"Stack", "stack_for", "production_services", "program", "upgraded"}

# Groups and folders, longest first, so that no worker is left with a long one at the end.
LONGEST = (
    "faults/production",
    "faults/embedded",
    "browser/test_submitting",
    "browser/",
    "compatibility/",
    "faults/",
    "submissions/",
    "memboard/",
    "leaderboard/",
)


def group_of(item):
    """A worker takes a whole file, or all the faults of one stack, which then share a portal."""
    folder = item.path.parent.name
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    kind = parameters.get("shared_stack") or parameters.get("kind")
    if folder == "faults" and kind in ("embedded", "production"):
        return f"faults/{kind}"
    return f"{folder}/{item.path.stem}"


def place_of(item):
    group = group_of(item)
    places = (place for place, start in enumerate(LONGEST) if group.startswith(start))
    return next(places, len(LONGEST)), group


def is_for_these_servers(item):
    """Divides the tests that have a variant for each stack or database between the two runs."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    if services.OTHER_SERVERS:
        return "embedded" not in parameters and "sqlite" not in parameters
    if item.get_closest_marker("repeated_on_other_servers"):
        return "production" not in parameters and "postgresql" not in parameters
    return True


def needs_server(item):
    """Says whether `make test` leaves this test to `make test-all`."""
    fixtures = item._fixtureinfo.name2fixturedefs
    functions = [item.function, *(each[-1].func for each in fixtures.values())]
    names = set(fixtures)
    for function in functions:
        plain = inspect.unwrap(function)
        names.update(plain.__globals__.keys() & plain.__code__.co_names)
    return not SERVER_STARTERS.isdisjoint(names)


def pytest_make_parametrize_id(val, argname):
    """Workers must agree on the ids, and a ZIP's or gzip's bytes hold the time of their making."""
    return argname if isinstance(val, bytes) else None


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.xdist_group(group_of(item)))
    if needs_server(item):
        item.add_marker(pytest.mark.needs_server)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    yield
    items[:] = sorted(filter(is_for_these_servers, items), key=place_of)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    """Runs each test in the usual way, but below a frame that reserves room for later frames.

    CPython keeps frames in 16 KiB blocks, and maps and unmaps one whenever a call crosses its edge.
    Django's deep calls do so thousands of times a second, which costs a tenth of the tests' time.
    """
    return runner.pytest_runtest_protocol(item, nextitem)


pytest_runtest_protocol.__code__ = pytest_runtest_protocol.__code__.replace(co_stacksize=2**16)


def pytest_collection_finish():
    """Spares the garbage collector from walking every imported module again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def django_db_setup(request):
    with migrated_once():
        request.getfixturevalue("django_db_setup")


@pytest.fixture
def migrated_folder(db, tmp_path):
    """A folder for `clean_environment`, whose site has its tables but has never been started."""
    copy_migrated(tmp_path / "data")
    return tmp_path


@pytest.fixture(autouse=True)
def no_transfer_is_running(monkeypatch):
    """Django's test client never closes a download that the test does not read."""
    monkeypatch.setattr("submissions.uploads.transfers._running", set())


@pytest.fixture(autouse=True)
def validator_in_process(request, monkeypatch):
    if not request.node.get_closest_marker("child_process"):
        from tests.support.validator import run_in_this_process

        monkeypatch.setattr("submissions.queue.child_process._run", run_in_this_process)


@pytest.fixture(scope="session")
def release_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    demo.write_release(folder)
    return folder


@pytest.fixture(scope="session")
def index(release_folder):
    return compile_release(DOLPHINBENCH, release_folder)[1]


@pytest.fixture
def run():
    """The two documents of a valid run that scores 48 of 60."""
    return demo.make_run((17, 15, 16), seed=1)


@pytest.fixture(scope="session")
def release_rows(release_folder):
    from leaderboard.imports.shipped import load_reference
    from leaderboard.releases.installing import install

    def fill():
        load_reference(DOLPHINBENCH)
        install(DOLPHINBENCH, release_folder, "v1")

    return PreparedRows(fill)


@pytest.fixture
def release(db, release_rows):
    """The demo's files, installed as a real release, with the shipped names and rows."""
    from leaderboard.models import Release
    from leaderboard.releases.lookup import make_current
    from submissions.uploads.stores import part_store

    release_rows.load()
    part_store().prepare()
    installed = Release.objects.get(benchmark=DOLPHINBENCH.key, name="v1")
    make_current(installed)
    installed.refresh_from_db()
    return installed


@pytest.fixture(scope="session")
def recall_rows(tmp_path_factory):
    from tests.support.recall import install_recall

    return PreparedRows(lambda: install_recall(tmp_path_factory.mktemp("recall")))


@pytest.fixture
def recall(db, recall_rows):
    """The release "v1" of a made-up declared benchmark. tests/support/recall.py makes its runs."""
    from leaderboard.board_lock import changing_board
    from leaderboard.models import Release

    with changing_board():
        recall_rows.load()
    return Release.objects.get(benchmark="recall", name="v1")


@pytest.fixture
def acme(db):
    from tests.support.teams import TeamAtWork

    return TeamAtWork("Acme")


@pytest.fixture
def judge(db, settings, monkeypatch):
    """A stand-in on loopback, as the site judge."""
    # The stand-in has no TLS, and each new client would take 50 ms to load the certificates.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", os.devnull)
    with StandIn() as stand_in:
        stand_in.use(settings)
        yield stand_in


@pytest.fixture
def maintainer(db):
    from django.contrib.auth.models import User

    from tests.support.portal import signed_in

    return signed_in(User.objects.create_superuser("maintainer", "maintainer@example.com"))


@pytest.fixture(scope="session")
def production_services():
    with services.production() as running:
        yield running
