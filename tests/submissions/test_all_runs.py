"""One upload, stored once, gives a row to every system in its file."""

from pathlib import Path
from unittest import mock

import pytest
from django.test import Client

from leaderboard.releases.installing import install
from submissions import sweep
from submissions.actions import by_maintainer, by_submitter, by_team
from submissions.editing import SUBMITTER
from submissions.models import Event
from submissions.owners import Owner
from submissions.queue.all_runs import MOST_RUNS
from submissions.uploads.budget import bytes_left
from submissions.uploads.stores import part_store
from submissions.validation_worker import work_off_queue
from tests.support.portal import submit
from tests.support.recall import ranks, results, send, send_all
from tests.support.services import unavailable
from validation.registry import BENCHMARKS

SHARED = Path(__file__).parents[3] / "shared/data/question-sets"
FILES = {"emu.csv": results(range(30), voice="Emu"), "yak.csv": results(range(45), voice="Yak")}


@pytest.fixture
def both(recall):
    return send_all(FILES)


def test_five_real_systems_become_five_ranked_rows(db, client):
    if not SHARED.is_dir():
        unavailable("The real result files are not in ../shared.")
    part_store().prepare()
    release = install(BENCHMARKS["locomo"], SHARED / "locomo/locomo10.json", "real")
    data = (SHARED / "study/five-systems.zip").read_bytes()
    receipt = submit(data, {"benchmark": "locomo", "release": release.name}, harness="Our own")
    assert "Score all 5 systems" in client.get(receipt.path).text
    for _ in range(2):  # A double click changes nothing.
        client.post(receipt.path, {"action": "choose", "choose_all_runs": "yes"})
    work_off_queue()
    cohorts = client.get("/api/v1/benchmarks/locomo/results", {"release": release.name}).json()
    [rows] = [cohort["rows"] for cohort in cohorts["cohorts"] if cohort["study_by"]]
    assert [round(row["score"], 1) for row in rows] == [86.2, 84.5, 80.5, 65.4, 61.4]
    assert [row["rank"] for row in rows] == [1, 2, 3, 4, 5]
    assert [row["memory"] for row in rows] == ["rag", "engram", "bm25", "supermemory", "mem0"]


def test_file_counts_once_against_quota_and_storage(both, settings):
    assert bytes_left() == settings.STORAGE_BYTES - both[0].submission.size
    settings.UPLOADS_PER_DAY = 2
    assert send().result


def test_same_file_again_adds_no_row(both):
    assert all(each.status()["duplicate"] for each in send_all(FILES))
    assert ranks() == [("yak", 1), ("emu", 2)]


def test_one_receipt_corrects_a_name_and_withdraws_all_or_none(both, client):
    assert both[1].path in client.get(both[0].path).text
    both[1].call("patch", body={"description": {"memory": "Yak 2"}})
    assert ranks() == [("Yak 2", 1), ("emu", 2)]
    assert "Withdraw them all" in client.get(both[0].path).text
    with mock.patch.object(Event, "save", side_effect=[None, OSError]), pytest.raises(OSError):
        by_submitter.withdraw_all(both[0].submission)
    assert len(ranks()) == 2
    client.post(f"{both[0].path}withdraw-all")
    assert ranks() == []
    assert "Withdraw them all" not in client.get(both[0].path).text


def test_file_is_kept_until_its_last_run_is_withdrawn(both, settings):
    settings.RETENTION_DAYS = 0
    for receipt, is_kept in zip(both, (True, False), strict=True):
        by_submitter.withdraw(receipt.submission)
        sweep.purge_archives()
        sweep.free_storage()
        assert [each.submission.has_archive for each in both] == [is_kept, is_kept]


def test_file_is_public_only_once_every_run_shares_it(both):
    address = f"/results/{both[0].result.pk}/archive"
    by_submitter.share_evidence(both[0].submission, True)
    assert Client().get(address).status_code == 404
    by_submitter.share_evidence(both[1].submission, True)
    assert Client().get(address).getvalue().startswith(b"PK")


def test_study_moves_into_a_team_whole(both, acme):
    by_team.move_into_team(both[1].submission, Owner(acme.team, acme.user))
    assert ranks() == [("yak", 1), ("emu", 2)]
    assert both[0].run.team == acme.team


def test_new_receipt_ends_the_old_link_for_every_run(both, client):
    by_maintainer.replace_receipt(both[0].submission, SUBMITTER)
    assert client.get(both[1].path).status_code == 404


def test_file_with_too_many_runs_says_why_one_must_be_chosen(recall, client):
    files = {f"s{n}.csv": results(range(n), voice=f"S{n}") for n in range(MOST_RUNS + 1)}
    [receipt] = send_all(files)
    why = f"The file holds more than {MOST_RUNS} runs"
    assert why in receipt.status()["message"]
    page = client.get(receipt.path).text
    assert why in page
    assert "Score all" not in page


def press(client, receipt, action, **changes):
    return client.post(receipt.path, {"action": action, **changes}, follow=True).text


@pytest.mark.parametrize("change", [{"harness": "Another"}, {"model": "reader-2"}])
def test_change_that_would_split_a_study_is_saved_only_after_a_warning(both, client, change):
    assert "would leave its study" in press(client, both[0], "correct", **change)
    assert ranks() == [("yak", 1), ("emu", 2)]
    press(client, both[0], "correct_one", **change)
    assert [rank for _, rank in ranks()] == [None, None]


def test_change_that_keeps_a_study_whole_needs_no_warning(both, client):
    press(client, both[0], "correct", memory="Emu 2", harness="our OWN")
    assert ranks() == [("yak", 1), ("Emu 2", 2)]


def test_conditions_can_be_changed_for_the_whole_upload(both, client):
    press(client, both[0], "correct_all", memory="Emu 2", harness="Another")
    assert ranks() == [("yak", 1), ("Emu 2", 2)]
    assert both[1].run.declared_harness == "Another"


def test_sharing_one_system_says_that_the_file_is_still_private(both, client):
    assert "only once you share their evidence too" in press(client, both[0], "share")
    assert "Anyone can now download the file" in press(client, both[1], "share")
