"""These tests cover the site's figures on what a run used."""

import pytest

from tests.support.recall import install_recall, results, send


@pytest.fixture(autouse=True)
def recall(db, tmp_path):
    install_recall(tmp_path)


def with_usage(voice, tokens):
    header, *lines = results(voice=voice).decode().splitlines()
    rows = [f"{line},250,{tokens},0.01" for line in lines]
    return "\n".join([f"{header},took_ms,context_tokens,cost_usd", *rows]).encode()


def board_rows(client, **query):
    [cohort] = client.get("/api/v1/benchmarks/recall/results", query).json()["cohorts"]
    return cohort["rows"]


def test_api_takes_a_map_of_usage_and_the_result_shows_it(client):
    send(with_usage("It", 1200), fields={"map": {"latency": "took_ms", "cost": "none"}})
    [row] = board_rows(client)
    assert row["median_latency_seconds"] == 0.25
    assert row["median_input_tokens"] == 1200
    assert row["cost_usd"] is None
    page = client.get(f"/results/{row['id']}/").content.decode()
    assert "as recorded by the submitter in <code>context_tokens</code>" in page
    assert "Median answer length" in page


def test_board_has_a_column_for_tokens_only_where_a_run_records_them(client):
    send(results(voice="Plain"), memory="Plain")
    assert b"Input tokens" not in client.get("/benchmarks/recall/").content
    send(with_usage("Long", 9000), memory="Long")
    send(with_usage("Short", 300), memory="Short")
    assert b"Input tokens" in client.get("/benchmarks/recall/").content
    by_tokens = board_rows(client, sort="input_tokens")
    assert [row["memory"] for row in by_tokens] == ["Short", "Long", "Plain"]
