"""The database refuses impossible rows, and the upgrade repairs those that it already holds."""

import pytest
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from leaderboard.models import Result, Run
from tests.support.portal import publish

BEFORE_THE_REPAIR = ("leaderboard", "0015_carry_reports")
KEPT = {"kept_private": True, "was_public": False}
# Each has the changes to a sound public run and to its result, and what the repair makes of them:
# the run's visibility, and whether its result is listed.
IMPOSSIBLE = {
    "ranked but not listed": ({}, {"is_listed": False}, ("public", False)),
    "ranked repeat": ({}, {"repeats": "removed"}, ("public", True)),
    "public and kept private": (KEPT, {}, ("private", False)),
    "held and kept private": (KEPT | {"visibility": "held"}, {}, ("private", False)),
    "removed and kept private": (KEPT | {"visibility": "removed"}, {}, ("withdrawn", False)),
    "private but not kept so": ({"visibility": "private"}, {}, ("private", False)),
    "private but shown": ({"visibility": "private", "kept_private": True}, {}, ("private", False)),
}


def spoil(runs, results, name):
    of_run, of_result, _ = IMPOSSIBLE[name]
    runs.filter(memory=name).update(**of_run)
    results.filter(scored_run__memory=name).update(**of_result)


@pytest.fixture
def sound_rows(release):
    publish(release, *({"memory": name, "passes": 30} for name in [*IMPOSSIBLE, "sound"]))


def test_database_refuses_each_impossible_row(sound_rows):
    for name in IMPOSSIBLE:
        with pytest.raises(IntegrityError), transaction.atomic():
            spoil(Run.objects, Result.objects, name)


@pytest.mark.django_db(transaction=True)
def test_upgrade_repairs_each_impossible_row_and_leaves_the_sound_one(sound_rows):
    old = MigrationExecutor(connection).migrate([BEFORE_THE_REPAIR]).apps
    try:
        runs = old.get_model("leaderboard", "Run").objects
        results = old.get_model("leaderboard", "Result").objects
        for name in IMPOSSIBLE:
            spoil(runs, results, name)
    finally:
        call_command("migrate", verbosity=0)
    for name, (_, _, repaired) in IMPOSSIBLE.items():
        result = Result.objects.get(scored_run__memory=name)
        assert (result.scored_run.visibility, result.is_listed) == repaired, name
        assert not result.is_ranked, name
    assert Result.objects.get(scored_run__memory="sound").is_ranked
