import pytest
from hypothesis import HealthCheck, settings

from tests.support import services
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


@pytest.fixture
def release(db, release_folder):
    """The demo's files, installed as a real release, with the shipped names and rows."""
    from leaderboard.imports.shipped import load_reference
    from leaderboard.releases.choosing import make_current
    from leaderboard.releases.installing import install
    from submissions.uploads.stores import part_store

    load_reference(DOLPHINBENCH)
    part_store().prepare()
    installed = install(DOLPHINBENCH, release_folder, "v1")
    make_current(installed)
    installed.refresh_from_db()
    return installed


@pytest.fixture
def maintainer(db):
    from django.contrib.auth.models import User

    from tests.support.portal import signed_in

    return signed_in(User.objects.create_superuser("maintainer", "maintainer@example.com"))


@pytest.fixture(scope="session")
def production_services():
    with services.production() as running:
        yield running
