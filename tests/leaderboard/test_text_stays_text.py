"""Names in Markdown never become links, and any question id gets a link that works."""

import html
import re
from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from leaderboard.releases.installing import install
from memboard.cli.gate import as_markdown
from tests.support.recall import install_recall, results, send, write_recall
from validation.declared import read_declaration

PIECES = ["`", "``", "|", "\\", " ", "\n", "[a](b)", "<b>", "*", "@octocat", "www.example.org"]
IDS = ["../x?y", "..", ".", "a/./b", "/a//b/", "~", "~..", "a#b", "50%2F", "a\\..\\b", "é f"]


def read(markdown):
    """Return the text of the code spans, and all the text outside them."""
    blocks = MarkdownIt("js-default").parse(markdown)
    tokens = [token for block in blocks for token in block.children or []]
    spans = [token.content for token in tokens if token.type == "code_inline"]
    return spans, " ".join(token.content for token in tokens if token.type != "code_inline")


@given(st.lists(st.sampled_from(PIECES), max_size=6), st.lists(st.sampled_from(PIECES), max_size=6))
def test_no_name_breaks_out_of_its_code_span_in_the_gates_markdown(before, after):
    name = "".join([*before, "@octocat", *after])
    gate = {
        "benchmark": "Recall v1",
        "worse": True,
        "sentence": "It scores lower.",
        "name": name,
        "score": 10,
        "baseline": {"id": "abc", "name": name, "score": 50},
        "difference": -40,
        "interval": (-50, -30),
        "p_value": 0.001,
        "differing": [name],
        "regressed": [name, name],
        "improved": [],
    }
    spans, outside = read(as_markdown(gate))
    assert spans == [" ".join(name.split())] * 5
    assert "octocat" not in outside


def test_a_cohorts_markdown_has_every_name_in_a_code_span(db, tmp_path, client):
    install_recall(tmp_path)
    receipt = send(memory="`@octocat | x", run_name="www.example.org", harness="@octocat's rig")
    receipt.call("patch", body={"description": {"memory": "``@octocat"}})
    spans, outside = read(
        client.get(f"/benchmarks/recall/cohorts/{receipt.result.cohort_id}.md").text
    )
    assert any("www.example.org" in span for span in spans)
    assert "octocat" not in outside
    assert "example.org" not in outside


@pytest.fixture
def odd_ids(db, tmp_path):
    """Return a run's receipt, on a release whose first questions have the odd ids."""
    install_recall(tmp_path, "plain")
    declaration = write_recall(tmp_path / "odd")
    questions = declaration.with_name("questions.csv")

    def renamed(text):
        for number, key in enumerate(IDS):
            text = text.replace(f"\nq{number},", f"\n{key},")
        return text

    questions.write_text(renamed(questions.read_text()))
    install(*read_declaration(declaration), "odd")
    return send(renamed(results().decode()).encode(), release="odd")


@pytest.mark.parametrize("page", ["receipt", "questions"])
def test_the_link_to_any_question_id_leads_to_that_question(odd_ids, client, page):
    start = odd_ids.path if page == "receipt" else "/benchmarks/recall/questions/?release=odd"
    links = re.findall(r'href="([^"]*/(?:items|questions)/[^"?][^"]*)"', client.get(start).text)
    reached = set()
    for link in {link for link in links if not re.search(r"/q\d+", link)}:
        context = client.get(urljoin(f"http://testserver{start}", html.unescape(link))).context
        reached.add(context["item"].id if page == "receipt" else context["question"].key)
    assert reached == set(IDS)
