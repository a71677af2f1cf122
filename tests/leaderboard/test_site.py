"""A site of one's own: its name, its benchmarks, and closing and correcting releases."""

import datetime
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.models import Result, Site
from leaderboard.releases.equivalence import declare_equivalent
from leaderboard.releases.installing import install
from leaderboard.releases.lookup import make_current
from submissions.validation_worker import work_off_queue
from tests.support.portal import act, board, create, submit
from tests.support.recall import PROTOCOL, gold, install_recall, results, send, write_recall
from validation.benchmark import ReleaseError
from validation.declared import read_declaration

RELEASES = "leaderboard/release"
LOGO = b'<svg xmlns="http://www.w3.org/2000/svg"/>'


@pytest.fixture
def recall(db, tmp_path):
    return install_recall(tmp_path)


def set_up(maintainer, **fields):
    form = maintainer.get("/admin/leaderboard/site/")["Location"]
    return maintainer.post(form, {"name": "Recall <Board>", **fields})


def begin(release="v1"):
    return create(10, {"harness": PROTOCOL}, benchmark="recall", release=release)


def test_the_sites_name_words_and_logo_are_the_operators(recall, maintainer, client):
    result = send().result
    assert "Memboard" in client.get("/").text
    rules = "1. **One** run a day. <script>x</script> [a](javascript:x)"
    logo = SimpleUploadedFile("logo.svg", LOGO)
    set_up(maintainer, introduction="Ours.", rules=rules, contact="help@example.com", new_logo=logo)
    for path in ("/", "/submit/", "/feed.atom", result.get_absolute_url(), "/nowhere", "/admin/"):
        page = maintainer.get(path).text
        assert "Recall &lt;Board&gt;" in page, path
        assert "Memboard" not in page, path
    about = client.get("/about/").text
    assert "<strong>One</strong>" in about
    assert "<script>x" not in about
    assert 'href="javascript' not in about
    assert 'href="mailto:help@example.com"' in about
    assert client.get("/logo").content == LOGO
    assert "help@example.com" in create(10, benchmark="locomo").json()["detail"]
    set_up(maintainer, remove_logo="on")
    assert client.get("/logo").status_code == 404


@pytest.mark.parametrize(
    "fields",
    [
        {"contact": "javascript://x"},
        {"contact": "nobody"},
        {"new_logo": SimpleUploadedFile("logo.png", b"<html>")},
        {"new_logo": SimpleUploadedFile("logo.html", LOGO)},
        {"new_logo": SimpleUploadedFile("logo.svg", LOGO + bytes(300_000))},
    ],
)
def test_a_wrong_contact_or_logo_saves_nothing(maintainer, fields):
    assert set_up(maintainer, **fields).context["errors"]
    assert Site.objects.get().name == "Memboard"


def test_with_one_benchmark_its_board_is_the_home_page(release, recall, maintainer, client):
    dolphin = submit(memory="Flipper").result
    send(memory="Keeper")
    set_up(maintainer, benchmarks=["recall"])
    home = client.get("/").text
    assert "Rankings" in home
    assert "Keeper" in home
    for path in (
        "/",
        "/submit/",
        "/method/#coverage",
        "/memory/",
        "/feed.atom",
        "/api/v1/benchmarks",
    ):
        assert "/dolphinbench/" not in client.get(path).text, path
        assert "Flipper" not in client.get(path).text, path
    assert create(10).json()["code"] == "benchmark_unknown"
    assert client.get(dolphin.get_absolute_url()).status_code == 200
    assert "no longer takes runs" in client.get("/benchmarks/dolphinbench/").text


def test_an_empty_board_and_the_form_say_how_the_questions_get_here(db, client):
    for path in (
        "/benchmarks/locomo/",
        "/benchmarks/locomo/questions/",
        "/submit/?benchmark=locomo",
    ):
        assert "memboard release fetch locomo" in client.get(path).text, path
    page = client.get("/benchmarks/wirecat/").text
    assert "WireCatLabs" in page
    assert "memboard release add wirecat" in page


def test_removing_a_declaration_breaks_no_stored_row(recall, tmp_path, client, maintainer):
    receipt = send()
    shutil.rmtree(tmp_path / "v1")
    act(maintainer, "rerun", receipt.id)
    work_off_queue()
    assert [attempt["status"] for attempt in receipt.status()["attempts"]] == ["accepted"] * 2
    assert list(board("recall").values()) == [[("Recall", 1)]]
    assert client.get(receipt.result.get_absolute_url()).status_code == 200


def test_installing_a_changed_declaration_regroups_its_runs(recall, tmp_path):
    receipt = send()
    path = tmp_path / "v1/recall.toml"
    path.write_text(
        path.read_text().replace("[cohort_fields]", '[cohort_fields]\ntop_k = "Top {k}"')
    )
    install(*read_declaration(path), "v1")
    assert not receipt.result.is_ranked
    receipt.call("patch", body={"description": {"top_k": "5"}})
    assert receipt.result.is_ranked
    assert "top {k} 5" in receipt.result.cohort.label


def test_two_systems_may_both_match_every_gold(db, tmp_path):
    install_recall(tmp_path, scoring="exact match")
    perfect = "id,answer\n" + "".join(f"q{n},{gold(n)}\n" for n in range(60))
    send(perfect.encode(), memory="One")
    assert send(perfect.encode() + b"\n", memory="One").status()["duplicate"]
    assert not send(perfect.encode() + b"\n\n", memory="Two").status()["duplicate"]


def test_a_closed_release_keeps_its_board_and_names_its_successor(recall, tmp_path, maintainer):
    send()
    successor = install_recall(tmp_path, "v2", size=50)
    closing = {"on": "2020-01-31", "reason": "Its key leaked.", "successor": successor.pk}
    act(maintainer, "close", recall.pk, model=RELEASES, **closing)
    page = maintainer.get("/benchmarks/recall/").text
    assert "closed to new runs from 31 January 2020.</strong> Its key leaked." in page
    assert 'href="/benchmarks/recall/?release=v2"' in page
    assert board("recall")
    refusal = begin().json()
    assert refusal["code"] == "release_closed"
    assert "successor is “v2”" in refusal["detail"]
    assert maintainer.get("/submit/?benchmark=recall").context["releases"] == [successor]
    act(maintainer, "reopen", recall.pk, model=RELEASES)
    assert begin().status_code == 201


def test_a_release_takes_uploads_until_its_closing_day(recall, maintainer):
    later = datetime.date.today() + datetime.timedelta(days=2)
    act(maintainer, "close", recall.pk, model=RELEASES, on=later)
    assert begin().status_code == 201
    response = act(maintainer, "close", recall.pk, model=RELEASES, on=later, successor=recall.pk)
    assert "must be another of its releases" in response.text


def test_scoring_on_a_corrected_release_adds_results_and_changes_none(recall, tmp_path, maintainer):
    receipt = send()
    withdrawn = send(results(range(9)), memory="Gone")
    withdrawn.call("delete")

    def offers_rescoring(run):
        page = maintainer.get(f"/admin/submissions/submission/{run.id}/change/").text
        return "Score on a corrected release" in page

    assert not offers_rescoring(receipt)
    corrected = install_recall(tmp_path, "v2", size=50)
    assert offers_rescoring(receipt)
    assert not offers_rescoring(withdrawn)
    make_current(corrected)
    assert 'href="/benchmarks/recall/?release=v1"' in maintainer.get("/benchmarks/recall/").text
    before = (receipt.status(), Result.objects.values().get(pk=receipt.result.pk))
    for _ in range(2):
        act(maintainer, "rescore", receipt.id, withdrawn.id, release=corrected.pk)
        work_off_queue()
    assert (receipt.status(), Result.objects.values().get(pk=receipt.result.pk)) == before
    added = corrected.results.get()
    assert added.score == 80
    assert added.is_ranked
    assert "It was run on the release “v1”" in maintainer.get(added.get_absolute_url()).text
    assert (
        send(release="v2", data=results(size=50), memory="Again").status()["status"] == "accepted"
    )
    with pytest.raises(ReleaseError, match="rank twice"):
        declare_equivalent([recall, corrected])
    receipt.call("delete")
    assert not corrected.results.get(pk=added.pk).is_listed


def test_a_run_that_does_not_fit_the_corrected_release_keeps_its_row(recall, tmp_path, maintainer):
    receipt = send()
    path = write_recall(tmp_path / "v2")
    (path.parent / "questions.csv").write_text("id,question,answer,group\nx1,Who?,Kim,odd")
    act(maintainer, "rescore", receipt.id, release=install(*read_declaration(path), "v2").pk)
    work_off_queue()
    assert receipt.status()["status"] == "accepted"
    assert receipt.result.is_ranked
    assert "It could not be scored on Recall v2" in maintainer.get(receipt.path).text


def test_releases_that_are_scored_differently_cannot_rank_together(recall, tmp_path):
    by_f1 = install_recall(tmp_path, "v2", scoring="token F1", size=50)
    with pytest.raises(ReleaseError, match="scored in different ways"):
        declare_equivalent([recall, by_f1])
