"""Private runs, corrected releases, reports and the site judge, two at a time."""

import io

import pytest

from accounts.teams import remove_member
from leaderboard.claims import disputes
from leaderboard.models import Dispute, Run
from leaderboard.releases.attaching import PublicFile, attach_file
from leaderboard.releases.equivalence import declare_equivalent
from leaderboard.releases.installing import disclose
from submissions.actions import by_maintainer
from submissions.editing import Actor
from submissions.judging.queueing import rejudge
from submissions.judging.worker import work_off_judgings
from submissions.models import Mail
from submissions.validation_worker import work_off_queue
from tests.accounts.people import member
from tests.support.judge import StandIn
from tests.support.portal import act, board, publish, submit
from tests.support.recall import PROTOCOL, gold, install_recall, results, send
from tests.support.teams import TeamAtWork
from validation.dolphinbench import demo

MAINTAINER = Actor("maintainer", "A test")
QUESTIONS = "/benchmarks/recall/questions/"
ANSWERS_ALONE = results(columns=("answer",))


@pytest.fixture(autouse=True)
def recall(db, tmp_path):
    return install_recall(tmp_path)


@pytest.fixture
def corrected(tmp_path, recall):
    return install_recall(tmp_path, "v2", size=59)


@pytest.fixture
def acme():
    return TeamAtWork("Acme")


@pytest.fixture
def judge(settings):
    with StandIn() as stand_in:
        stand_in.use(settings)
        yield stand_in


def ranks(**query):
    return [row for rows in board("recall", **query).values() for row in rows]


def rescore(receipt, release):
    by_maintainer.rescore(receipt.submission, MAINTAINER, release)
    work_off_queue()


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


def test_equivalent_releases_link_no_private_run(acme, recall, corrected):
    public = send()
    private = acme.send()
    declare_equivalent([recall, corrected])
    assert public.run.lineage != private.run.lineage


def test_a_removed_member_is_mailed_no_score(acme, settings):
    settings.SENDS_MAIL = True
    member("other", acme.team)
    receipt = acme.send(contact=acme.user.email)
    assert Mail.objects.count() == 1
    remove_member(acme.team, acme.user)
    Run.objects.update(field_map={"verdict": "none"})
    by_maintainer.rerun(receipt.submission, MAINTAINER)
    work_off_queue()
    assert receipt.submission.status == "rejected"
    assert Mail.objects.count() == 1


def test_copied_gold_has_no_rank_under_the_site_judge_until_it_is_read(judge, maintainer):
    rows = [f"q{n},{gold(n) if n else 'a teapot'}" for n in range(60)]
    data = "\n".join(["id,answer", *rows]).encode()
    copy = send(data, fields={"map": {"answer": "answer"}}, memory="Copy")
    assert "verdicts_suspect" in [note["code"] for note in copy.status()["notes"]]
    send(memory="Honest")
    work_off_judgings()
    assert ranks(judge="site") == [("Honest", 1), ("Copy", None)]
    assert copy.id in maintainer.get("/admin/submissions/submission/?needs=suspect").text
    assert gold(1) in maintainer.get(f"/admin/submissions/submission/{copy.id}/change/").text
    act(maintainer, "clear", copy.id)
    rejudge()
    work_off_judgings()
    assert ranks(judge="site") == [("Copy", 1), ("Honest", 2)]


def test_accepting_suspect_verdicts_unmarks_the_site_judges_result(judge, client):
    forged = send(results(range(5), credited=range(60)))
    work_off_judgings()
    assert "suspect as submitted" in client.get("/benchmarks/recall/").text
    by_maintainer.clear(forged.submission, MAINTAINER)
    assert "suspect as submitted" not in client.get("/benchmarks/recall/").text


@pytest.mark.parametrize(
    ("release", "size", "other"), [("v1", 60, "v2"), ("v2", 59, "v1")], ids=("old", "corrected")
)
def test_a_rescored_run_is_replaced_on_one_board_only(corrected, release, size, other):
    old = send(memory="Old")
    rescore(old, corrected)
    send(results(voice="New", size=size), release, memory="New", replaces=f"http://x{old.path}")
    assert ranks(release=release) == [("New", 1)]
    assert ranks(release=other) == [("Old", 1)]


def test_a_run_that_a_re_run_rejects_loses_its_rank_on_every_release(corrected):
    receipt = send()
    rescore(receipt, corrected)
    Run.objects.update(field_map={"verdict": "none"})
    by_maintainer.rerun(receipt.submission, MAINTAINER)
    work_off_queue()
    assert ranks(release="v2") == [("Recall", None)]


def test_answers_alone_are_judged_on_a_corrected_release(judge, corrected):
    receipt = send(ANSWERS_ALONE)
    work_off_judgings()
    rescore(receipt, corrected)
    work_off_judgings()
    assert ranks(release="v2", judge="site") == [("Recall", 1)]
    assert sorted(receipt.run.results.values_list("items", flat=True)) == [59, 60]
    assert len(judge.calls) == 60


def test_repeating_a_job_that_failed_the_gate_fails_it_again(acme):
    acme.send(results(range(50)))
    for _ in range(2):
        assert acme.gate(acme.send(results(range(20))))["worse"]


@pytest.mark.parametrize(("name", "state"), [("Recall", "upheld"), ("Another", "open")])
def test_sending_a_withdrawn_run_again_sheds_no_report(name, state):
    first = send()
    disputes.decide(disputes.report(first.run, member("reader"), "Wrong"), Dispute.State.UPHELD)
    first.call("delete")
    again = send(memory=name)
    assert again.run.disputes.get().state == state
    assert again.run.is_disputed == (state == "upheld")


def test_a_run_that_is_moved_into_a_team_counts_the_tries_before_it(acme):
    for right in (30, 35):
        acme.send(results(range(right)))
    best = send(results(range(45)))
    acme.send(results(range(31)))
    acme.browser.post(best.path, {"action": "move", "team": acme.team.pk})
    assert best.run.earlier_tries == 2


def test_verdicts_that_await_review_make_no_question_easier(client):
    send()
    send(results(range(60), columns=("verdict",)), memory="All true")
    page = client.get(QUESTIONS, {"difficulty": "unsolved"}).context["page"]
    assert page.paginator.count == 20


def test_only_the_current_judge_is_shown_and_a_run_counts_once(judge, settings, client):
    first = send(ANSWERS_ALONE, memory="First")
    send(results(voice="Second"), memory="Second")
    work_off_judgings()
    judge.use(settings, model="newer")
    rejudge([first.submission])
    work_off_judgings()
    sections = client.get("/benchmarks/recall/").context["board"].sections
    assert ["newer" in section.cohort.label for section in sections] == [True]
    assert "1 of 1 run<" in client.get(f"{QUESTIONS}q3").text


def test_an_upload_of_a_published_rows_evidence_adds_no_row(recall):
    row = {"memory": "Paper", "harness": PROTOCOL, "items": 60, "passes": 40, "trust": "reported"}
    [published] = publish(recall, row)
    attach_file(published, PublicFile(io.BytesIO(results()), "run.csv", "Its paper"))
    status = send(memory="Copycat").status()
    assert status["result_id"] == published.pk
    assert "published elsewhere" in status["message"]
    assert [name for name, _ in ranks()] == ["Paper"]


def test_no_judging_is_promised_once_the_judge_is_off(judge, settings):
    receipt = send(ANSWERS_ALONE)
    settings.JUDGE = {}
    assert "this site has no judge" in receipt.status()["message"]
