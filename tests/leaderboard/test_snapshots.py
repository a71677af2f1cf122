"""A snapshot stays as it was taken, except for what must be said of a run or taken down."""

import io
from pathlib import Path

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client

from accounts.teams import leave
from leaderboard.claims import disputes, name_claims
from leaderboard.models import Dispute, NameClaim, Snapshot, Term
from leaderboard.refusals import Refusal
from leaderboard.tables.freezing import freeze
from submissions.actions import by_submitter
from submissions.judging.worker import work_off_judgings
from submissions.validation_worker import work_off_queue
from tests.support.exports import csv_rows, downloads, links, markdown_rows
from tests.support.portal import act, board
from tests.support.recall import install_recall, results, send
from tests.support.runs import archive
from tests.support.stack import Stack

PAGE = "/benchmarks/recall/snapshots/paper-v1-0/"
API = "/api/v1/benchmarks/recall/snapshots/paper-v1-0"
NAME = "Paper v1.0"


def everything():
    """Return the text of the snapshot's page, and of each export to which it links."""
    labels = ("LaTeX", "Markdown", "CSV", "JSON")
    return [Client().get(PAGE).text, *(text for each in labels for text in downloads(PAGE, each))]


def api_rows():
    return [row for cohort in Client().get(API).json()["cohorts"] for row in cohort["rows"]]


@pytest.fixture
def zebra(recall):
    """Freeze a board of two runs, and return the receipt of the better one."""
    receipt = send(results(range(47), voice="Z"), memory="Zebra")
    send(results(range(30), voice="E"), memory="Emu")
    freeze(recall, NAME)
    return receipt


def test_a_snapshots_page_has_its_date_hash_and_bibtex_and_the_board_links_to_it(zebra, recall):
    page = Client().get(PAGE).text
    today = Snapshot.objects.get().taken_at
    assert f"{today.day} {today:%B %Y}" in page
    assert recall.sha256 in page
    assert "@misc{recall-paper-v1-0," in page
    assert links("/benchmarks/recall/", NAME) == [PAGE]
    [listed] = Client().get("/api/v1/benchmarks/recall/snapshots").json()
    assert listed["url"].endswith(PAGE)


def test_a_later_panel_leaves_out_a_row_that_has_no_figure_in_it(zebra, maintainer, monkeypatch):
    monkeypatch.setattr("leaderboard.pages.snapshots._COLUMNS_PER_PANEL", 2)
    act(maintainer, "remove", zebra.id)
    page = Client().get(PAGE).text
    assert page.count(">Emu</a>") > 1
    assert page.count(">Removed run</a>") == 1


def test_a_new_snapshot_has_the_live_boards_figures(zebra):
    live = "/benchmarks/recall/"
    frozen_table, live_table = (downloads(page, "Markdown")[0] for page in (PAGE, live))
    assert markdown_rows(frozen_table) == markdown_rows(live_table)
    frozen_csv, live_csv = (csv_rows(downloads(page, "CSV")[0]) for page in (PAGE, live))
    assert frozen_csv == [row | {"since": ""} for row in live_csv]
    [cohort] = Client().get("/api/v1/benchmarks/recall/results").json()["cohorts"]
    for frozen, row in zip(api_rows(), cohort["rows"], strict=True):
        shared = frozen.keys() - {"cohort", "since", "caveats"}
        assert {key: frozen[key] for key in shared} == {key: row[key] for key in shared}


def test_uploads_reruns_renamings_and_merges_change_nothing(recall, maintainer):
    receipt = send(memory="Zebra")
    send(results(voice="E"), memory="Emu", model="reader-2")
    freeze(recall, NAME)
    before = everything()
    send(results(range(59), voice="New"), memory="Newcomer")
    act(maintainer, "rerun", receipt.id)
    work_off_queue()
    act(maintainer, "verify", receipt.id)
    receipt.call("patch", body={"description": {"memory": "Renamed"}})
    models = [Term.objects.get_or_create(vocabulary="model", name=f"reader-{n}")[0] for n in (1, 2)]
    keys = [term.pk for term in models]
    act(maintainer, "merge_terms", *keys, model="leaderboard/term", keep=keys[1])
    assert receipt.submission.attempts.count() == 2
    [merged] = board("recall").values()
    assert dict(merged) == {"Newcomer": 1, "Renamed": 2, "Emu": 2}
    assert everything() == before


def test_exports_are_byte_for_byte_the_same_after_an_upload_a_rerun_and_a_restart(tmp_path):
    with Stack(tmp_path) as stack:
        first = stack.upload(archive(seed=1), "First")
        stack.settled(first)
        stack.run("release", "freeze", "dolphinbench", "demo", "Paper")
        page = "/benchmarks/dolphinbench/snapshots/paper"
        [cohort] = stack.http.get(f"/api/v1{page}").json()["cohorts"]
        paths = [f"{page}/{cohort['id']}.{ending}" for ending in ("tex", "md")]
        paths += [f"/api/v1{page}", f"/api/v1{page}/results.csv"]

        def exports():
            return [stack.http.get(path).raise_for_status().content for path in paths]

        before = exports()
        stack.settled(stack.upload(archive(seed=2), "Second"))
        assert len(stack.rows()) == 2
        assert exports() == before
        stack.run("revalidate", "--all")
        stack.settled(first, attempts=2)
        assert exports() == before
        stack.stop()
        stack.start()
        assert exports() == before


def test_private_and_held_runs_and_the_gold_are_never_stored(recall, acme, settings):
    send(memory="Public")
    acme.send(results(voice="P"), memory="Secret one")
    settings.HOLD_FOR_REVIEW = True
    send(results(voice="H"), memory="Secret two")
    stored = freeze(recall, NAME).tables
    assert "Public" in stored
    assert "Secret" not in stored
    assert "zeb" not in stored  # Every gold answer starts so.


def test_each_judges_view_is_frozen_in_tables_of_its_own(recall, judge):
    send(results(range(30), credited=range(33)), harness="A rig")
    work_off_judgings()
    freeze(recall, NAME)
    scores = [markdown_rows(text)[0]["Score"] for text in downloads(PAGE, "Markdown")]
    assert scores == ["50.0", "55.0"]


def test_a_withdrawn_run_keeps_its_row_with_a_mark(zebra):
    by_submitter.withdraw(zebra.submission)
    for text in everything():
        assert "Zebra" in text
        assert "78.3" in text
        assert "since withdrawn" in text


def test_only_an_upheld_report_marks_a_row_and_only_while_it_stands(zebra):
    before = everything()
    report = disputes.report(zebra.run, User.objects.create_user("reader"), "A reason")
    assert everything() == before
    disputes.decide(report, Dispute.State.UPHELD)
    assert all("since disputed" in text and "78.3" in text for text in everything())
    freeze(zebra.run.release, "Later")
    disputes.decide(report, Dispute.State.DISMISSED)
    assert everything() == before
    assert "no longer disputed" in Client().get("/benchmarks/recall/snapshots/later/").text


def test_a_removed_run_loses_its_name_and_figures_until_it_is_restored(zebra, maintainer):
    before = everything()
    act(maintainer, "remove", zebra.id)
    for text in everything():
        assert "Zebra" not in text
        assert "78.3" not in text
        assert "removed" in text.lower()
    assert [(row["memory"], row["rank"]) for row in api_rows()] == [(None, None), ("Emu", 2)]
    act(maintainer, "restore", zebra.id)
    assert everything() == before


def test_no_lift_label_or_condition_gives_a_removed_run_away(recall, acme, maintainer):
    claim = acme.team.claims.create(memory="Zebra", evidence="A test")
    name_claims.decide(claim, NameClaim.State.GRANTED, "A test")
    runs = {
        name: acme.send(results(range(right), voice=name), False, memory=name, harness="Rig")
        for name, right in (("Zebra", 47), ("RAG", 30), ("Emu", 40))
    }
    alone = send(results(voice="A"), memory="Alone", harness="Rude words")
    own_cohort = send(results(voice="O"), memory="Own", model="rude-model")
    freeze(recall, NAME)
    for secret in ("makers of Zebra", "+16.7", "Rude words", "rude-model"):
        assert secret in everything()[0]
    act(maintainer, "remove", runs["Zebra"].id, runs["RAG"].id, alone.id, own_cohort.id)
    for secret in ("Zebra", "+16.7", "Rude words", "rude-model"):
        assert not any(secret in text for text in everything()), secret


def test_a_maintainer_can_remove_a_run_that_its_author_has_withdrawn(zebra, maintainer):
    def change(action, result_id=zebra.result.pk):
        key = Snapshot.objects.get().pk
        return act(maintainer, action, key, model="leaderboard/snapshot", result_id=result_id).text

    assert "not withdrawn" in change("remove_row")
    by_submitter.withdraw(zebra.submission)
    withdrawn = everything()
    assert "no result with that id" in change("remove_row", "0123")
    change("remove_row")
    assert not any("Zebra" in text for text in everything())
    change("restore_row")
    assert everything() == withdrawn


def test_the_end_of_a_team_changes_nothing(recall, acme):
    for name in ("Yak", "Emu"):
        acme.send(results(voice=name), False, memory=name, harness="Rig")
    freeze(recall, NAME)
    before = everything()
    leave(acme.team, acme.user)
    assert "which has ended" in "".join(board("recall"))
    assert everything() == before


def test_a_name_is_taken_once_however_it_is_spelt(zebra, maintainer, tmp_path):
    other = install_recall(tmp_path, "v2", size=59)
    send(results(size=59), "v2")
    page = act(maintainer, "freeze", other.pk, model="leaderboard/release", name=" paper  V1-0")
    assert "A snapshot never changes, so choose another name" in page.text
    assert Snapshot.objects.count() == 1
    act(maintainer, "freeze", other.pk, model="leaderboard/release", name="Paper v10")
    assert "/snapshots/paper-v10/: A test" in LogEntry.objects.get().change_message


@pytest.mark.parametrize("name", ["", "记忆", "x" * 61, "a\0b"])
def test_a_name_that_makes_no_address_is_refused(recall, name):
    with pytest.raises(Refusal, match="A snapshot's name has"):
        freeze(recall, name)


@pytest.mark.parametrize("path", ["recall/snapshots/a%00", "a%00/snapshots/a/results.csv"])
def test_an_address_with_a_nul_is_a_plain_404(recall, client, path):
    """PostgreSQL refuses a query that holds this character."""
    assert client.get(f"/api/v1/benchmarks/{path}").status_code == 404


def test_the_command_refuses_an_empty_board_and_prints_a_snapshots_address(recall, monkeypatch):
    monkeypatch.setattr("memboard.management.commands.release.prepare_database", lambda: None)
    with pytest.raises(CommandError, match="has no result"):
        call_command("release", "freeze", "recall", "v1", NAME)
    send()
    printed = io.StringIO()
    call_command("release", "freeze", "recall", "v1", NAME, stdout=printed)
    assert printed.getvalue().endswith(f"{PAGE}\n")


def test_a_snapshot_in_the_first_stored_form_still_opens(recall):
    stored = Path(__file__).with_name("first_snapshot.json").read_text("utf-8")
    Snapshot.objects.create(
        release=recall, benchmark="recall", name=NAME, slug="paper-v1-0", tables=stored
    )
    assert all("Zebra" in text and "78.3" in text for text in everything())
