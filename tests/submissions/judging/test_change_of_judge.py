"""There is one current judge, and every page, export and receipt agrees on which it is."""

import io
import json

import pytest

from leaderboard.models import Judge
from submissions.judging.queueing import rejudge
from submissions.judging.registration import register_judges
from submissions.judging.worker import work_off_judgings
from tests.support import portal
from tests.support.judge import holds_the_gold
from tests.support.recall import results, send
from tests.support.runs import archive
from validation.benchmark import Job
from validation.dolphinbench import DOLPHINBENCH

pytestmark = pytest.mark.usefixtures("recall")
BOARD = "/benchmarks/recall/"
ROWS = "/api/v1/benchmarks/recall/results"
ANSWERS_ALONE = results(range(45), voice="Alone", columns=("answer",))


@pytest.fixture
def use(stand_in, settings):
    """Judge A is fair. Judge B accepts every answer, so each of its scores is 100."""

    def change_to(name, judges_all=True):
        stand_in.reply = holds_the_gold if name == "A" else lambda call: True
        stand_in.use(settings, model=f"judge-{name}")
        if judges_all:
            rejudge()
            work_off_judgings()
        return Judge.objects.get(benchmark="recall", is_current=True)

    return change_to


def rows(client, **query):
    return [row for cohort in client.get(ROWS, query).json()["cohorts"] for row in cohort["rows"]]


def scores(client, **query):
    return [row["score"] for row in rows(client, **query)]


def shown(client, address=BOARD):
    sections = client.get(address).context["board"].sections
    return [row.result.score for section in sections for row in section.rows]


def test_each_view_has_one_judges_results(use, client):
    send(results(range(30)))
    first = use("A")
    second = use("B")
    assert shown(client) == [100]
    assert scores(client, judge="site") == [100]
    assert scores(client, judge=first.pk) == [50]
    use("A", judges_all=False)
    assert shown(client) == [50]
    assert scores(client, judge="site") == [50]
    assert f'href="?judge={second.pk}"' in client.get(BOARD).text
    retired = client.get(BOARD, {"judge": second.pk}).text
    assert "retired judge</a>.</strong>" in retired
    assert "has marked every answer here" not in retired
    assert f"results.csv?judge={second.pk}" in retired
    views = client.get(ROWS).json()["judges"]
    assert [view["filter"] for view in views] == ["site", "submitted", second.pk]


def test_receipts_show_the_current_judges_score_after_changing_back(use, client):
    use("A")
    with_verdicts = send(results(range(30)))
    alone = send(ANSWERS_ALONE, memory="Alone")
    use("B")
    copy = send(ANSWERS_ALONE + b"\n", memory="Copy")
    use("A")
    use("B", judges_all=False)
    assert alone.status()["summary"]["score"] == 100
    use("A", judges_all=False)
    assert client.get(with_verdicts.path).context["row"].counterpart.score == 50
    assert alone.status()["summary"]["score"] == 75
    assert copy.status()["result_id"] == alone.result.pk
    assert "retired" not in client.get(alone.path).text


def test_receipt_says_so_while_only_a_retired_judge_has_scored_the_run(use, client):
    use("A")
    with_verdicts = send(results(range(30)))
    alone = send(ANSWERS_ALONE, memory="Alone")
    work_off_judgings()
    use("B", judges_all=False)
    assert client.get(with_verdicts.path).context["row"].counterpart is None
    assert "a judge that the site no longer uses" in alone.status()["message"]
    assert "retired site judge" in client.get(alone.path).text


def test_listings_leave_out_a_retired_judges_result(use, client, recall):
    receipt = send(results(range(30)))
    current = use("A")
    retired = use("B")
    use("A", judges_all=False)
    for address in (
        "/",
        "/feed.atom",
        "/memory/",
        BOARD,
        f"{BOARD}?judge=submitted",
        f"{BOARD}by-memory/",
        f"{BOARD}questions/q1",
        f"{ROWS}?judge=site",
        f"{ROWS}.csv?judge=site",
        "/api/v1/benchmarks/recall/outcomes.csv?judge=site",
    ):
        page = client.get(address).getvalue().decode()
        assert receipt.run.result_on(recall, current.pk).pk in page, address
        assert receipt.run.result_on(recall, retired.pk).pk not in page, address


def test_retired_result_is_marked_wherever_it_appears(use, client):
    receipt = send(results(range(30)))
    retired = use("A")
    use("B")
    result = receipt.run.result_on(receipt.run.release, retired.pk)
    page = result.get_absolute_url()
    for address in (
        page,
        f"{page}badge.svg",
        f"/api/v1/results/{result.pk}",
        f"{ROWS}.csv?judge={retired.pk}",
        f"/compare/?a={result.pk}&b={receipt.result.pk}",
        "/memory/recall/",
        result.cohort.get_absolute_url(),
        f"{result.cohort.get_absolute_url()}&judge=site",
        f"{BOARD}cohorts/{result.cohort_id}.md",
    ):
        text = client.get(address).text
        assert "retired site judge judge-A" in text, address
        assert "retired judge" in text.lower(), address
    assert "The current judge gives this run" in client.get(page).text


def test_site_that_switches_its_judge_off_keeps_the_last_ones_results(use, client, settings):
    send(results(range(30), credited=range(33)))
    use("A")
    use("B")
    settings.JUDGE = {}
    register_judges()
    [row] = rows(client, judge="site")
    assert row["score"] == 100
    assert "retired" in [caveat["key"] for caveat in row["caveats"]]
    assert shown(client) == [55]


def test_board_counts_the_waiting_runs_and_the_other_view(use, client, recall):
    use("A")
    figure = {"memory": "Published", "harness": "Theirs", "score": 70, "trust": "reported"}
    portal.publish(recall, figure)
    send(memory="Judged")
    work_off_judgings()
    assert "still wait" not in client.get(BOARD).text
    send(results(voice="Later"), memory="Later")
    send(results(columns=("verdict",)), memory="No answers to judge")
    assert "1 run still waits for the site judge" in client.get(BOARD).text
    alone = send(ANSWERS_ALONE, memory="Alone")
    page = client.get(BOARD).text
    assert "2 runs still wait for the site judge" in page
    assert "By the site judge: 1 run<" in page
    assert "As submitted or published: 4 runs<" in page
    use("B", judges_all=False)
    assert client.get(ROWS).json()["waiting_runs"] == 3
    alone.call("delete")
    assert client.get(ROWS).json()["waiting_runs"] == 2


def test_spot_check_is_marked_while_its_judge_is_retired(use, stand_in, client, release, index):
    data = archive()
    cases = DOLPHINBENCH.engine().validate(io.BytesIO(data), Job(index, wants_cases=True)).cases
    recorded = {json.dumps(case.messages): case.recorded for case in cases}
    use("A")
    stand_in.reply = lambda call: json.dumps(
        {"passed": recorded[json.dumps(call.body["messages"])]}
    )
    receipt = portal.submit(data)
    work_off_judgings()
    use("B", judges_all=False)
    assert "A retired judge agreed" in client.get(receipt.path).text
    stand_in.reply = lambda call: json.dumps({"passed": False})
    rejudge()
    work_off_judgings()
    assert receipt.result.is_suspect
    calls = len(stand_in.calls)
    use("A", judges_all=False)
    work_off_judgings()
    assert receipt.result.is_ranked
    assert "The site judge agrees" in client.get(receipt.path).text
    assert len(stand_in.calls) == calls


def test_only_the_current_judge_is_shown_and_a_run_counts_once(judge, settings, client):
    first = send(results(columns=("answer",)), memory="First")
    send(results(voice="Second"), memory="Second")
    work_off_judgings()
    judge.use(settings, model="newer")
    rejudge([first.submission])
    work_off_judgings()
    sections = client.get("/benchmarks/recall/").context["board"].sections
    assert ["newer" in section.cohort.label for section in sections] == [True]
    assert "1 of 1 run<" in client.get(f"{BOARD}questions/q3").text
