"""A result's pages, comparing, and text that must stay text."""

import csv
import io
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from leaderboard.runs.comparison import compare
from tests.support.portal import act, board, publish, submit
from tests.support.runs import archive

HOSTILE = "<script>alert(1)</script>\"'}"


def test_paired_comparison_counts_the_tests_that_only_one_passed(release, client):
    strong = submit(memory="Strong").result
    weak = submit(archive((5, 5, 5), seed=2), memory="Weak").result
    comparison = compare(weak, strong)
    assert (
        comparison.sentence == "Strong scores 55.0 points above Weak, and that is more than noise."
    )
    gains = {
        group: len(split.only_second) - len(split.only_first)
        for group, split in comparison.splits.items()
    }
    assert gains == {"morgan": 12, "alex": 10, "riley": 11}
    assert "Exact McNemar" in client.get("/compare/", {"r": [weak.pk, strong.pk]}).text


def test_small_gap_to_a_published_figure_is_unpaired_and_within_noise(release, client):
    [official] = publish(release, {"memory": "Mem0", "passes": 46})
    page = client.get("/compare/", {"a": submit().result.pk, "b": official.pk}).text
    assert "unpaired" in page
    assert "within noise" in page


def test_comparison_across_cohorts_names_what_differs_and_no_winner(release):
    ours, theirs = publish(
        release, {"memory": "A", "passes": 58}, {"memory": "B", "passes": 9, "effort": "low"}
    )
    comparison = compare(ours, theirs)
    assert comparison.differing == [("Reasoning effort", "high", "low")]
    assert "different experiments" in comparison.sentence
    assert "above" not in comparison.sentence


def test_evidence_is_public_only_while_its_author_says_so(release, client):
    receipt = submit()
    page = receipt.result.get_absolute_url()
    paths = [f"{page}items/morgan/001", f"{page}archive"]
    assert client.get(page).text.count('class="cell passed" title') == 48
    assert [client.get(path).status_code for path in paths] == [404, 404]
    assert "The body names Tuesday." in client.get(f"{receipt.path}items/morgan/001").text
    client.post(receipt.path, {"action": "share"})
    assert "memboard check FILE" in client.get(page).text
    assert "bicycle1@example.com" in client.get(paths[0]).text
    assert client.get(paths[1], follow=True).getvalue() == receipt.data
    client.post(receipt.path, {"action": "unshare"})
    assert [client.get(path).status_code for path in paths] == [404, 404]


def test_a_receipt_links_runs_and_a_name_does_not(release, client):
    first = submit(archive((10, 10, 10)))
    second = submit(archive((19, 19, 19)), replaces=f"https://example.com{first.path}")
    third = submit()
    namesake = submit(archive((1, 1, 1)))
    client.post(
        third.path,
        {"action": "correct", "memory": "Recall", "harness": "hermes", "replaces": second.path},
    )
    [cohort] = client.get("/api/v1/benchmarks/dolphinbench/results").json()["cohorts"]
    rows = cohort["rows"]
    assert [(row["id"], row["earlier_runs"]) for row in rows] == [
        (third.result.pk, 2),
        (namesake.result.pk, 0),
    ]
    assert first.result.pk in client.get(third.result.get_absolute_url()).text
    assert "Another run has replaced this one" in client.get(second.result.get_absolute_url()).text
    third.call("delete")
    assert second.result.is_ranked


def test_maintainer_lets_a_validated_run_replace_its_reported_row(release, maintainer):
    run = submit().result
    [reported] = publish(release, {"memory": "Recall 1.0", "passes": 48, "trust": "reported"})
    act(maintainer, "link", run.pk, reported.pk, model="leaderboard/result")
    assert list(board().values()) == [[("Recall", 1)]]
    act(maintainer, "unlink", reported.pk, model="leaderboard/result")
    assert set(*board().values()) == {("Recall", 1), ("Recall 1.0", None)}


class Scripts(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.inline = 0
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        if tag == "script" and "src" not in dict(attributes):
            self.inline += 1


@pytest.mark.parametrize("harness", ["hermes", HOSTILE])
def test_markup_in_names_stays_text(release, client, maintainer, harness):
    words = dict.fromkeys(("memory", "run_name", "method", "harness_version"), HOSTILE)
    receipt = submit(archive(seed=1, model=HOSTILE), harness=harness, **words)
    other = submit(archive(seed=2, model=HOSTILE), harness=harness, **words)
    key = receipt.result.pk
    pages = [
        "/",
        "/benchmarks/dolphinbench/",
        "/benchmarks/dolphinbench/by-memory/",
        f"/results/{key}/",
        receipt.path,
        f"/compare/?a={key}&b={other.result.pk}",
        f"/memory/{receipt.result.scored_run.memory_key}/",
        f"/benchmarks/dolphinbench/?q={HOSTILE}&sort={HOSTILE}",
        f"/admin/submissions/submission/{receipt.id}/change/",
    ]
    for path in pages:
        page = maintainer.get(path)
        assert page.status_code == 200, path
        assert Scripts(page.text).inline == 0, path
    badge = ElementTree.fromstring(client.get(f"/results/{key}/badge.svg").content)
    assert HOSTILE in badge.findtext("{*}title")
    assert receipt.result.cohort.label in badge.findtext("{*}title")
    entry = ElementTree.fromstring(client.get("/feed.atom").content).find("{*}entry")
    assert HOSTILE in entry.findtext("{*}title")
    assert Scripts(entry.findtext("{*}summary")).inline == 0


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)"])
def test_formula_in_a_name_stays_text_in_csv(release, client, name):
    publish(
        release,
        {"memory": name, "passes": 30, "harness": name, "source": name, "run_name": f"a;{name}"},
    )
    text = client.get("/api/v1/benchmarks/dolphinbench/results.csv").text
    [row] = csv.DictReader(io.StringIO(text))
    assert row["memory"] == f"'{name}"
    assert row["score"] == "50.0"
    assert row["rank"] == ""
    assert row["cost_usd"] == ""
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in row.values())
    assert f'"a;{name}"' in text


@pytest.mark.parametrize(
    "path", ["/results/%00/", "/memory/%00/", "/compare/?a=%00", "/api/v1/results/%00", "/nothing"]
)
def test_odd_addresses_are_plain_404s(release, client, path):
    assert client.get(path).status_code == 404
