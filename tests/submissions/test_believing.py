"""What the screen, a run's content and the site judge do to the board."""

import gzip

import pytest

from leaderboard.models import Result
from submissions.judging.worker import work_off_judgings
from submissions.validation_worker import work_off_queue
from tests.support.judge import StandIn
from tests.support.portal import act, board, publish, submit
from tests.support.recall import gold, install_recall, results, send
from tests.support.runs import archive, with_comment

FORGED = results(range(20), credited=range(60))
ROWS = "/api/v1/benchmarks/recall/results"


@pytest.fixture(autouse=True)
def recall(db, tmp_path):
    return install_recall(tmp_path)


@pytest.fixture
def judge(settings):
    with StandIn() as stand_in:
        stand_in.use(settings)
        yield stand_in


def ranks(**query):
    return [row for rows in board("recall", **query).values() for row in rows]


def queue(maintainer, needs):
    page = maintainer.get("/admin/submissions/submission/", {"needs": needs})
    return [submission.pk for submission in page.context["cl"].result_list]


def test_a_suspect_run_has_no_rank_until_a_maintainer_has_read_its_answers(maintainer, client):
    forged = send(FORGED, memory="Forged")
    send(results(voice="Honest"), memory="Honest")
    assert ranks() == [("Honest", 1), ("Forged", None)]
    assert "Forged" not in client.get("/").text
    assert "Suspect." in client.get(forged.result.get_absolute_url()).text
    assert queue(maintainer, "suspect") == [forged.id]
    page = maintainer.get(f"/admin/submissions/submission/{forged.id}/change/").text
    assert f"<b>Gold:</b> {gold(59)}" in page
    assert "a teapot" in page
    act(maintainer, "clear", forged.id)
    act(maintainer, "rerun", forged.id)
    work_off_queue()
    assert ranks() == [("Forged", 1), ("Honest", 2)]
    assert queue(maintainer, "suspect") == []


def test_verdicts_alone_are_labelled_and_rank_once_accepted(maintainer, client):
    receipt = send(results(columns=("verdict",)))
    assert ranks() == [("Recall", None)]
    assert queue(maintainer, "unscreened") == [receipt.id]
    act(maintainer, "clear", receipt.id)
    assert ranks() == [("Recall", 1)]
    assert "verdicts only" in client.get("/benchmarks/recall/").text


def test_a_result_stored_before_the_screen_keeps_its_rank_until_it_is_re_run(maintainer):
    forged = send(FORGED)
    Result.objects.update(screen="")
    forged.call("patch", body={"description": {"method": "Saved again"}})
    assert ranks() == [("Recall", 1)]
    act(maintainer, "rerun", forged.id)
    work_off_queue()
    assert ranks() == [("Recall", None)]


def test_a_removed_run_stays_removed_however_it_is_packed(maintainer):
    act(maintainer, "remove", send().id)
    header, *lines = results().splitlines()
    again = send(gzip.compress(b"\n".join([header, *reversed(lines)])), memory="Another name")
    assert again.status()["duplicate"]
    assert "A maintainer removed that run" in again.status()["message"]
    assert ranks() == []


def test_a_dolphinbench_run_zipped_again_is_the_same_run(release):
    first = submit()
    again = submit(with_comment(archive(), "again"))
    assert again.status()["result_id"] == first.result.pk


def test_the_same_answers_with_other_verdicts_are_linked_to_the_first(client, maintainer):
    first = send()
    second = send(results(credited=range(41)), memory="Kinder")
    assert "same_answers" in [note["code"] for note in second.status()["notes"]]
    assert "same_answers" not in [note["code"] for note in first.status()["notes"]]
    page = client.get(second.result.get_absolute_url()).text
    assert f'href="{first.result.get_absolute_url()}">an earlier run' in page
    act(maintainer, "remove", first.id)
    assert queue(maintainer, "same_answers") == [second.id]


def test_the_home_page_prefers_rows_that_a_maintainer_vouches_for(release, client):
    publish(release, *({"memory": f"Official {n}", "passes": n} for n in (10, 20)))
    submit(memory="Upstart")
    card = client.get("/").context["cards"][0]
    assert [(row.run.memory, row.rank) for row in card.rows] == [
        ("Official 20", 2),
        ("Official 10", 3),
        ("Upstart", 1),
    ]
    assert "provisional" in card.rows[2].standing.marks


def test_under_the_site_judge_the_submitters_judges_split_no_cohort(judge, client):
    forged = send(FORGED, memory="Forged")
    send(results(range(30), voice="Other"), memory="Other judge", judge="judge-2")
    send(results(range(10), voice="Reader"), memory="Other reader", model="reader-2")
    work_off_judgings()
    assert len(board("recall")) == 3
    assert sorted(board("recall", judge="site").values()) == [
        [("Other judge", 1), ("Forged", 2)],
        [("Other reader", 1)],
    ]
    [row] = client.get(ROWS, {"judge": "site", "memory": "Forged"}).json()["cohorts"][0]["rows"]
    assert row["trust"] == "rejudged"
    assert row["score"] == pytest.approx(100 / 3)
    assert row["submitted_score"] == 100
    assert "suspect as submitted" in [caveat["label"] for caveat in row["caveats"]]
    for path in (forged.result.get_absolute_url(), row["url"], forged.path):
        assert "The two judges disagree on 40" in client.get(path).text


def test_the_board_opens_on_the_site_judge_where_it_has_rows(judge, client):
    receipt = send()

    def is_by_site_judge(address):
        return client.get(address).context["selection"].by_site_judge

    assert not is_by_site_judge("/benchmarks/recall/")
    work_off_judgings()
    assert is_by_site_judge("/benchmarks/recall/")
    assert not is_by_site_judge("/benchmarks/recall/?judge=submitted")
    assert not is_by_site_judge("/benchmarks/recall/?trust=validated")
    for result in receipt.run.all_results:
        assert is_by_site_judge(result.cohort.get_absolute_url()) == bool(result.judge)
    assert "results.csv?judge=site" in client.get("/benchmarks/recall/?sort=").text.replace(
        "sort=&amp;", ""
    )


def test_runs_on_their_own_harnesses_share_one_table_in_the_site_judges_order(judge, client):
    for name, right in (("A", 10), ("B", 50), ("C", 30)):
        send(results(range(right), voice=name), memory=name, harness=f"Own {name}", model="m")
    work_off_judgings()
    [section] = client.get("/benchmarks/recall/").context["board"].sections
    assert [(row.run.memory, row.rank) for row in section.rows] == [(name, None) for name in "BCA"]


def test_answers_alone_wait_for_the_judge_and_then_have_a_row(judge, client, maintainer, settings):
    answers = results(range(45), columns=("answer",))
    receipt = send(answers)
    copy = send(answers + b"\n")
    assert receipt.status()["status"] == "accepted"
    assert receipt.status()["summary"] is None
    assert copy.status()["duplicate"]
    assert client.get(receipt.path).status_code == 200
    work_off_judgings()
    assert receipt.status()["summary"]["score"] == 75
    assert copy.status()["result_id"] == receipt.result.pk
    [row] = client.get(ROWS, {"judge": "site"}).json()["cohorts"][0]["rows"]
    assert row["submitted_score"] is None
    settings.JUDGE = {}
    act(maintainer, "rerun", receipt.id)
    work_off_queue()
    assert ranks(judge="site") == [("Recall", 1)]
    receipt.call("delete")
    assert ranks(judge="site") == []


def test_answers_alone_are_held_where_the_site_reviews_runs(judge, settings, maintainer):
    settings.HOLD_FOR_REVIEW = True
    receipt = send(results(columns=("answer",)))
    work_off_judgings()
    assert judge.calls == []
    act(maintainer, "publish", receipt.id)
    work_off_judgings()
    assert ranks(judge="site") == [("Recall", 1)]


def test_the_form_says_where_answers_go_only_if_there_is_a_judge(client, settings, judge):
    assert "sent to the provider" in client.get("/submit/?benchmark=recall").text
    settings.JUDGE = {}
    assert "sent to the provider" not in client.get("/submit/?benchmark=recall").text
