"""A team that ends while it is uploading leaves no run without an owner."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from accounts.models import Team
from accounts.teams import leave, remove_member
from leaderboard.models import Run
from leaderboard.refusals import Refusal
from submissions.actions.by_team import move_into_team
from submissions.models import Submission
from submissions.owners import Owner
from submissions.uploads import protocol
from submissions.uploads.stores import part_store
from tests.support.recall import install_recall, results, send
from tests.support.services import eventually
from tests.support.teams import TeamAtWork


@pytest.fixture
def acme(db, tmp_path):
    install_recall(tmp_path)
    return TeamAtWork("Acme")


@pytest.mark.parametrize("change", [leave, remove_member])
def test_upload_is_refused_if_its_right_ends_after_the_request_began(acme, monkeypatch, change):
    store = type(part_store())
    begin = store.begin

    def begin_after_the_change(self, submission):
        change(Team.objects.get(), acme.user)
        return begin(self, submission)

    monkeypatch.setattr(store, "begin", begin_after_the_change)
    response = acme.create()
    assert response.status_code == 403
    assert "That team has ended" in response.json()["detail"]
    assert not Submission.objects.exists()


def test_run_is_not_moved_into_a_team_that_has_just_ended(acme):
    receipt = send()
    leave(Team.objects.get(), acme.user)
    with pytest.raises(Refusal, match="has ended"):
        move_into_team(receipt.submission, Owner(acme.team, member=acme.user))
    assert receipt.run.team is None


def test_unfinished_private_upload_is_withdrawn_with_its_team(acme):
    acme.create()
    leave(acme.team, acme.user)
    submission = Submission.objects.get()
    assert submission.upload == "expired"
    assert submission.submitted_run.visibility == "withdrawn"


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time.")
@pytest.mark.django_db(transaction=True)
def test_ending_waits_for_an_upload_that_is_being_saved_and_withdraws_it(acme, monkeypatch):
    def end_team():
        try:
            leave(Team.objects.get(), acme.user)
        finally:
            connection.close()

    def is_blocked():
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()[0]

    endings = []
    check_quotas = protocol.check_quotas

    def end_team_meanwhile(*arguments):
        check_quotas(*arguments)
        if connection.in_atomic_block:
            endings.append(thread.submit(end_team))
            eventually(lambda: endings[0].done() or is_blocked())

    monkeypatch.setattr(protocol, "check_quotas", end_team_meanwhile)
    with ThreadPoolExecutor(1) as thread:
        assert acme.create().status_code == 201
    endings[0].result()
    assert not Team.objects.exists()
    assert Submission.objects.get().submitted_run.visibility == "withdrawn"


def test_upgrade_withdraws_the_private_runs_that_were_left_with_no_team(acme):
    stored = acme.send()
    public = acme.send(results(range(9)), private=False)
    unfinished = acme.create().json()["id"]
    Run.objects.update(team=None)
    owned = acme.send(results(range(8)))
    migration = import_module("submissions.migrations.0014_withdraw_private_runs_without_team")
    migration.withdraw_runs(apps, None)
    assert stored.run.visibility == "withdrawn"
    assert stored.submission.events.last().text == "Its team has ended."
    assert Submission.objects.get(pk=unfinished).upload == "expired"
    assert public.run.visibility == "public"
    assert owned.run.visibility == "private"
