"""Under a private gold, nobody but a maintainer learns how a run did on a single question."""

import re

import pytest
from django.test import Client

from leaderboard.board_lock import changing_board
from leaderboard.models import Outcomes, Result
from leaderboard.releases.installing import disclose
from submissions.judging.worker import work_off_judgings
from tests.support.judge import StandIn
from tests.support.portal import submit
from tests.support.recall import SIZE, gold, install_recall, results, send
from tests.support.teams import TeamAtWork
from validation.dolphinbench import demo

QUESTIONS = "/benchmarks/recall/questions/"
OUTCOMES = "/api/v1/benchmarks/recall/outcomes.csv"
CSRF_TOKEN = re.compile(r'(csrfmiddlewaretoken" value|data-csrf)="\w+"')


def answers(right, size=SIZE):
    lines = [f"q{n},{gold(n) if n in right else 'a teapot'}" for n in range(size)]
    return "\n".join(["id,answer", *lines]).encode()


@pytest.fixture
def matched(db, tmp_path):
    """The gold becomes private after the runs were scored, so that stored reports are whole."""
    release = install_recall(tmp_path, scoring="exact match")
    team = TeamAtWork("Acme")
    runs = [team.send(answers(range(count)), private=False) for count in (40, 10)]
    disclose(release, "questions")
    return team, runs


@pytest.fixture
def judged(db, tmp_path, settings):
    release = install_recall(tmp_path)
    team = TeamAtWork("Acme")
    with StandIn() as judge:
        judge.use(settings)
        runs = [
            team.send(results(range(count), credited=range(count + 4)), private=False)
            for count in (40, 10)
        ]
        work_off_judgings()
        disclose(release, "questions")
        yield team, runs


def everything_shown(team, runs, scored):
    first, second = (result.pk for result in scored)
    addresses = [
        f"{QUESTIONS}?sort=difficulty",
        f"{QUESTIONS}?difficulty=unsolved",
        f"{QUESTIONS}q10",
        f"{OUTCOMES}?judge={'site' if scored[0].judge else ''}",
        f"/compare/?a={first}&b={second}",
        f"/api/v1/results/{first}",
        *(result.get_absolute_url() for result in Result.objects.filter(scored_run=runs[0].run)),
        runs[0].path,
        runs[0].page,
        f"{runs[0].path}items/q10",
    ]
    with changing_board():
        pass
    shown = {
        each: CSRF_TOKEN.sub("", team.browser.get(each).getvalue().decode()) for each in addresses
    }
    return shown | {"gate": team.gate(runs[1], first), "status": runs[0].status()}


def move_outcomes(scored):
    """Give each question the outcomes of another in its group, which keeps every total."""
    for outcomes in Outcomes.objects.filter(result__in=scored):
        outcomes.marks = outcomes.marks[-20:] + outcomes.marks[:-20]
        outcomes.save()


def test_nothing_shown_depends_on_which_answers_matched_the_gold(matched):
    team, runs = matched
    scored = [run.result for run in runs]
    before = everything_shown(team, runs, scored)
    move_outcomes(scored)
    assert everything_shown(team, runs, scored) == before


def test_nothing_shown_depends_on_which_answers_the_site_judge_credited(judged):
    team, runs = judged
    scored = [run.run.results.exclude(judge="").get() for run in runs]
    before = everything_shown(team, runs, scored)
    move_outcomes(Result.objects.all())
    after = everything_shown(team, runs, scored)
    # These pages show the verdicts that the run recorded itself, and those have moved too.
    own = [
        runs[0].result.get_absolute_url(),
        runs[0].path,
        runs[0].page,
        f"{runs[0].path}items/q10",
    ]
    assert [address for address in before if before[address] != after[address]] == own
    for address in own[:3]:
        disagreements = after[address].partition('id="disagreements"')[2].partition("</section>")[0]
        assert "credits 4." in disagreements
        assert not re.search(r"q\d", disagreements)


def test_submitter_gets_the_total_the_groups_and_the_gates_verdict(matched, client):
    team, runs = matched
    page = client.get(runs[0].path).text
    assert "<dt>Even ones</dt><dd>20 of 30</dd>" in page
    assert "only maintainers see them" in page
    assert "Sample row" not in page
    verdict = team.gate(runs[1])
    assert verdict["worse"]
    assert verdict["outcomes_hidden"]
    assert verdict["regressed"] == []


def test_only_a_maintainer_gets_the_table_and_no_cache_keeps_it(matched, maintainer):
    response = maintainer.get(OUTCOMES)
    assert b'"q39",1,0' in response.getvalue()
    assert "no-store" in response["Cache-Control"]
    assert "ETag" not in response
    assert Client().get(OUTCOMES).status_code == 404


def test_run_of_a_few_questions_is_not_paired_with_a_full_one(matched, client):
    team, runs = matched
    few = team.send(answers([1], size=2), private=False)
    page = client.get("/compare/", {"a": few.result.pk, "b": runs[0].result.pk})
    assert page.context["comparison"].splits == {}
    assert "a closer test could give away the private gold" in page.text
    assert "the very same questions" in team.gate(few, runs[0].result.pk)["detail"]


def test_hidden_outcomes_are_not_paired_with_another_runs_public_verdicts(judged, client):
    team, runs = judged
    hidden = runs[0].run.results.exclude(judge="").get()
    query = {"a": hidden.pk, "b": runs[1].result.pk}
    before = client.get("/compare/", query).text
    with changing_board():
        move_outcomes([hidden])
    assert client.get("/compare/", query).text == before
    assert "by the same judge" in team.gate(runs[1], hidden.pk)["detail"]


def test_a_runs_own_verdicts_stay_public(judged, client):
    _, runs = judged
    assert len(client.get(f"/api/v1/results/{runs[0].result.pk}").json()["outcomes"]) == SIZE
    assert client.get(OUTCOMES).status_code == 200


def test_screen_names_no_question_whose_answer_is_unlike_the_gold(db, tmp_path, client):
    release = install_recall(tmp_path)
    forged = send(results(range(0), credited=range(SIZE)))
    assert forged.status()["summary"]["screen"]["doubtful"]
    disclose(release, "questions")
    for body in (forged.status(), client.get(f"/api/v1/results/{forged.result.pk}").json()):
        assert body["summary"]["screen"] == {"status": "suspect"}
        assert not re.search(r"q\d", str(body["notes"]))
    for address in (forged.path, forged.result.get_absolute_url()):
        assert "Only maintainers see which questions" in client.get(address).text


def test_scores_of_single_passes_and_a_spot_checks_questions_are_left_out(matched, client):
    result = matched[1][0].result
    Result.objects.update(
        summary=result.summary | {"pass_scores": [0, 1.7]},
        spot_check={"judge": "a", "doubtful": ["q1"]},
    )
    body = client.get(f"/api/v1/results/{result.pk}").json()
    assert body["summary"]["pass_scores"] == []
    assert body["spot_check"]["doubtful"] == []


def test_whatever_shows_a_gold_answer_asks_not_to_be_indexed(db, tmp_path, client):
    install_recall(tmp_path)
    run = send()
    client.post(run.path, {"action": "share"})
    public = run.result.get_absolute_url()
    for address in (QUESTIONS, f"{QUESTIONS}q3", f"{public}items/q3", f"{public}archive"):
        response = client.get(address)
        assert gold(3).encode() in response.getvalue()
        assert response["X-Robots-Tag"] == "noindex"
    assert "X-Robots-Tag" not in client.get(public)


@pytest.mark.parametrize(("disclosure", "is_quoted"), [("all", True), ("nothing", False)])
def test_a_rejection_quotes_the_release_only_if_that_is_public(release, run, disclosure, is_quoted):
    disclose(release, disclosure)
    tests = run["tests.json"]["tests"]
    grades = (grade for test in tests for grade in test["grading"])
    asked = next(grade["messages"][1] for grade in grades if grade.get("messages"))
    request = next(message for message in tests[-1]["messages"] if message["role"] == "user")
    openings = [asked["content"][:10], request["content"].partition("] ")[2][:10]]
    asked["content"] = request["content"] = "?"
    problems = submit(demo.pack(run)).status()["problems"]
    assert {problem["code"] for problem in problems} == {"judge_prompt_differs", "request_changed"}
    said = " ".join(problem["message"] for problem in problems).replace("\\", "")
    assert [opening.split("\n")[0] in said for opening in openings] == [is_quoted, is_quoted]


def test_the_correction_of_a_private_release_is_private(recall, tmp_path, client):
    disclose(recall, "questions")
    install_recall(tmp_path, "v2", size=59)
    page = client.get(f"{QUESTIONS}q3?release=v2").text
    assert "box 3" in page
    assert gold(3) not in page
