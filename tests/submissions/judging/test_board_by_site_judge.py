"""The board's view by the site judge: its cohorts, its order, and when the board opens on it."""

import pytest

from submissions.judging.worker import work_off_judgings
from tests.support.portal import board
from tests.support.recall import results, send

pytestmark = pytest.mark.usefixtures("recall")
FORGED = results(range(20), credited=range(60))
ROWS = "/api/v1/benchmarks/recall/results"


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


def test_the_form_says_where_answers_go_only_if_there_is_a_judge(client, settings, judge):
    assert "sent to the model provider" in client.get("/submit/?benchmark=recall").text
    settings.JUDGE = {}
    assert "sent to the model provider" not in client.get("/submit/?benchmark=recall").text
