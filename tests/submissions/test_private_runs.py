"""A team's runs: keeping them private, comparing them, and publishing one."""

import html
import re
from urllib.parse import urldefrag, urljoin, urlsplit

import pytest
from django.test import Client

from accounts.teams import leave, remove_member
from leaderboard.board_lock import changing_board, current_revision
from leaderboard.models import Run
from submissions.sweep import purge_archives
from tests.accounts.people import member
from tests.support.portal import API, act, board, create
from tests.support.recall import PROTOCOL, install_recall, results, send
from tests.support.teams import TeamAtWork

CSRF_TOKEN = re.compile(rb'(csrfmiddlewaretoken" value|data-csrf)="\w+"')


@pytest.fixture(autouse=True)
def recall(db, tmp_path):
    return install_recall(tmp_path, size=60)


@pytest.fixture
def acme():
    return TeamAtWork("Acme")


def ranks():
    return [row for rows in board("recall").values() for row in rows]


def crawl(starts):
    """Every address that an outsider can reach by links, with what it gives."""
    client = Client()
    pages = {}
    waiting = list(starts)
    while waiting:
        address = waiting.pop()
        if address in pages:
            continue
        response = client.get(address)
        body = CSRF_TOKEN.sub(b"", response.getvalue())
        pages[address] = (response.status_code, body)
        for link in re.findall(r'(?:href|src)="([^"]*)"', body.decode(errors="replace")):
            target = urlsplit(urldefrag(urljoin(address, html.unescape(link))).url)
            is_ours = not target.netloc and not target.path.startswith("/static/")
            is_repeat = target.query.count("=") > 1 or re.search(r"/q([1-9]\d|[2-9])$", target.path)
            if is_ours and not is_repeat and ("recall" in address or "?" not in link):
                waiting.append(target.geturl())
    return pages


def test_a_private_run_changes_nothing_that_an_outsider_can_see(acme, client):
    public = acme.send(results(voice="Public"), private=False, memory="Acme")
    client.post(public.path, {"action": "share"})
    rows = "/api/v1/benchmarks/recall/results"
    starts = [
        "/",
        "/feed.atom",
        "/api/v1/benchmarks",
        rows,
        f"{rows}?judge=site",
        f"/api/v1/results/{public.result.pk}",
        f"/compare/?a={public.result.pk}",
        "/memory/secret/",
        "/submit/?benchmark=recall",
        "/submit/harness?name=Secret+harness",
    ]
    before = crawl(starts)
    revision = current_revision()

    acme.send(results(range(60)), memory="Acme", model="READER-1", replaces=public.id)
    acme.send(results(credited=range(41), voice="Public"), memory="Secret", model="secret-model")
    acme.send(results(range(0), credited=range(60)), harness="Secret harness").call("delete")
    assert current_revision() == revision
    with changing_board():  # so that no page comes from the cache
        pass
    after = crawl(starts)
    assert after.keys() == before.keys()
    assert [address for address in before if before[address] != after[address]] == []
    reached = {urlsplit(address).path for address in before}
    assert {"/memory/", "/benchmarks/recall/questions/q1", f"{rows}.csv"} <= reached


def test_a_private_run_blocks_nobodys_upload_and_is_no_duplicate(acme):
    private = acme.send()
    public = send(memory="Somebody else")
    assert not public.status()["duplicate"]
    assert [note["code"] for note in public.status()["notes"]] == []
    assert acme.send().result.score == public.result.score
    assert "submitted for the board already" in acme.publish(private).text
    assert ranks() == [("Somebody else", 1)]


@pytest.mark.child_process
def test_a_maintainer_sees_a_private_run_only_while_it_is_stuck(acme, maintainer, settings):
    accepted = acme.send(memory="Secret")
    accepted.call("delete")
    settings.VALIDATOR_MEMORY_BYTES = 1 << 20
    settings.RETRIES = 0
    failed = acme.send(results(range(5)), memory="Stuck")
    assert failed.status()["status"] == "failed"
    for path in ("/admin/", "/admin/submissions/submission/", "/admin/leaderboard/result/"):
        assert "Secret" not in maintainer.get(path).text
    assert "Stuck" in maintainer.get("/admin/").text
    act(maintainer, "remove", failed.id)
    assert failed.run.is_private


def test_a_private_run_shows_the_rank_that_it_would_have_and_compares(acme, client):
    public = send(results(range(50), voice="Rival"), memory="Rival")
    first = acme.send(results(range(10)), run_name="week 1")
    second = acme.send(results(range(40)), run_name="week 2")
    assert "would be</span> 2 <span>of 2" in acme.browser.get(second.page).text
    for other, sentence in ((first, "week 2) scores 50.0 points above"), (public, "Rival scores")):
        query = {"r": [second.result.pk, other.result.pk]}
        assert sentence in acme.browser.get("/runs/compare/", query).text
        assert TeamAtWork(sentence).browser.get("/runs/compare/", query).status_code == 404
        assert client.get("/compare/", query).status_code == 404
    assert "Tick two of your runs" in acme.browser.get("/runs/compare/").text
    [history] = acme.browser.get("/runs/").context["histories"]
    assert [round(dot.result.score) for dot in history.lines[0].dots] == [17, 67]


def test_the_chart_of_our_runs_joins_only_the_runs_of_one_memory_system(acme):
    for right, memory in ((10, "Alpha"), (20, "Beta"), (30, "alpha")):
        acme.send(results(range(right)), memory=memory)
    [history] = acme.browser.get("/runs/").context["histories"]
    scores = [[round(dot.result.score) for dot in line.dots] for line in history.lines]
    assert scores == [[17, 50], [33]]
    assert history.lines[1].label.startswith("Beta: ")


def test_publishing_takes_the_teams_row_and_says_how_many_tries_came_before(acme, client):
    earlier = acme.send(results(range(10)), private=False, memory="Old")
    acme.send(results(range(20))).call("delete")
    acme.send(results(range(20)))
    acme.send(results(range(5), size=6))
    best = acme.send(memory="New")
    assert "<b>2 other full runs</b>" in acme.browser.get(best.page).text
    assert "has now scored 2" in acme.publish(best, tries=1).text
    assert best.run.is_private
    acme.publish(best, tries=2, replaces=earlier.id)
    assert ranks() == [("New", 1)]
    assert "after 2 other runs" in client.get("/benchmarks/recall/").text
    assert earlier.run.earlier_tries == 0
    assert "It is public already" in acme.publish(best, tries=2).text


def test_a_team_cannot_take_anothers_row(acme):
    theirs = TeamAtWork("Rival").send(results(range(9)), private=False, memory="Rival")
    assert acme.publish(acme.send(), replaces=theirs.id).status_code == 400
    assert acme.create(description={"replaces": theirs.id}).status_code == 400
    assert ranks() == [("Rival", 1)]


def test_publishing_goes_through_review_and_not_past_a_closing(acme, recall, settings, maintainer):
    first, second = acme.send(), acme.send(results(range(9)))
    settings.HOLD_FOR_REVIEW = True
    assert first.call("post", "/publish", {}).json()["visibility"] == "held"
    act(maintainer, "close", recall.pk, model="leaderboard/release", on="2020-01-01")
    assert "closed on 2020-01-01" in second.call("post", "/publish", {}).json()["detail"]


def test_a_token_that_does_not_work_never_makes_a_public_run(acme):
    assert create(10, benchmark="recall", private=True).status_code == 401
    acme.team.tokens.revoke()
    assert acme.create(private=False).json()["code"] == "token_invalid"
    assert not Run.objects.exists()


def test_the_form_uploads_for_a_team_only_from_a_members_own_page(acme):
    body = {
        "benchmark": "recall",
        "release": "v1",
        "size": 10,
        "team": acme.team.pk,
        "private": True,
    }
    body["description"] = {"memory": "M", "harness": PROTOCOL}
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(acme.user)
    token = str(strict.get("/submit/?benchmark=recall").context["csrf_token"])
    for caller in (Client(), TeamAtWork("Rival").browser, strict):
        assert caller.post(API, body, "application/json").status_code == 403
    assert (
        strict.post(API, body, "application/json", headers={"X-CSRFToken": token}).status_code
        == 201
    )
    assert Run.objects.get().is_private


def test_more_teams_do_not_multiply_an_addresss_quota(acme, settings):
    settings.UPLOADS_PER_DAY = 2
    assert [acme.create().status_code for _ in range(2)] == [201, 201]
    assert "Your team has" in acme.create(address="192.0.2.1").json()["detail"]
    assert "Your address has" in TeamAtWork("Another").create().json()["detail"]
    acme.team.uploads_per_day = 3
    acme.team.save()
    assert [acme.create().status_code for _ in range(2)] == [201, 429]


def test_an_old_receipt_moves_its_run_into_a_team_for_good(acme, client):
    receipt = send()
    mover = member("mover", acme.team)
    move = {"action": "move", "team": acme.team.pk}
    assert client.post(receipt.path, move).status_code == 400
    assert [mover.client.post(receipt.path, move).status_code for _ in range(2)] == [302, 302]
    rival = TeamAtWork("Rival")
    assert rival.browser.post(receipt.path, {**move, "team": rival.team.pk}).status_code == 400
    assert [run["id"] for run in acme.api.get("/api/v1/runs").json()["runs"]] == [receipt.id]
    assert client.get(receipt.path).status_code == 200
    remove_member(acme.team, mover)
    assert client.get(receipt.path).status_code == 404
    assert acme.browser.get(f"/runs/{receipt.id}/").status_code == 200


def test_when_a_team_ends_its_public_runs_stay_and_its_private_ones_go(acme, client):
    public = acme.send(private=False)
    private = acme.send(results(range(9)))
    former = member("former", acme.team)
    theirs = send(results(range(8)), memory="Moved")
    former.client.post(theirs.path, {"action": "move", "team": acme.team.pk})
    remove_member(acme.team, former)
    leave(acme.team, acme.user)
    assert ranks() == [("Recall", 1), ("Moved", 2)]
    assert private.run.visibility == "withdrawn"
    assert client.get(f"/results/{private.result.pk}/").status_code == 404
    assert client.get(public.path).status_code == 200
    assert client.get(theirs.path).status_code == 404


def test_the_gate_fails_only_a_run_that_is_worse_by_more_than_noise(acme):
    first = acme.send(results(range(40)))
    assert acme.gate(first)["baseline"] is None
    assert "first run" in acme.gate(first)["sentence"]
    acme.send(results(range(60)), model="reader-2")
    TeamAtWork("Rival").send(results(range(59)), private=False)
    acme.send(results(range(58))).call("delete")
    noise = acme.send(results(range(2, 41)))
    verdict = acme.gate(noise)
    assert verdict["baseline"]["id"] == first.result.pk
    assert not verdict["worse"]
    assert verdict["regressed"] == ["q0", "q1"]
    assert verdict["improved"] == ["q40"]
    worse = acme.send(results(range(2, 30)))
    assert acme.gate(worse)["worse"]
    assert acme.gate(worse, first.id)["difference"] == pytest.approx(-20)
    assert not acme.gate(first, worse.id)["worse"]


def test_the_gate_compares_only_with_what_the_caller_may_see(acme):
    secret = TeamAtWork("Rival").send()
    own = acme.send(results(range(9)))
    subset = acme.send(results(size=6))
    for key in (secret.id, secret.result.pk, "x\0"):
        assert acme.gate(own, key)["code"] == "baseline_unknown"
    assert subset.call("get", f"/comparison?with={own.result.pk}").status_code == 404


def test_a_private_upload_is_kept_as_long_as_a_public_one(acme, settings):
    accepted = acme.send()
    rejected = acme.send(b"id,verdict\nnone,true\n")
    settings.RETENTION_DAYS = 0
    purge_archives()
    assert accepted.submission.has_archive
    assert not rejected.submission.has_archive


def test_our_runs_tells_a_choice_from_a_rejection(acme):
    lines = [f"q{n},{n % 2 == 0},{n % 3 == 0}" for n in range(60)]
    acme.send("\n".join(["id,first_judge,second_judge", *lines]).encode())
    page = acme.browser.get("/runs/").text
    assert "needs a choice" in page
    assert "rejected" not in page


def test_readiness_does_not_show_the_size_of_a_private_upload(acme, client):
    acme.send()
    before = client.get("/readyz").json()["storage_left_bytes"]
    acme.send(results(range(9)))
    assert client.get("/readyz").json()["storage_left_bytes"] == before
