"""Question pages, the table of outcomes, known errors, and what stays private."""

import csv
import io
import json

import pytest
from django.core.management import call_command

from leaderboard.models import Disclosure, Release
from leaderboard.releases.equivalence import declare_equivalent
from leaderboard.releases.installing import disclose, install
from tests.support.portal import act, board
from tests.support.recall import gold, install_recall, results, send, write_recall
from validation.benchmark import ReleaseError
from validation.declared import read_declaration

INDEX = "/benchmarks/recall/questions/"
OUTCOMES = "/api/v1/benchmarks/recall/outcomes.csv"


@pytest.fixture
def runs(recall, client):
    """Both solve 0 to 29, only the first 30 to 39, and nobody the rest."""
    strong = send(results(range(40), voice="Strong"), memory="Strong")
    weak = send(results(range(30), voice="Weak"), memory="Weak")
    client.post(strong.path, {"action": "share"})
    return strong, weak


def listed(client, **query):
    return [question.key for question, _ in client.get(INDEX, query).context["lines"]]


def table(response):
    return list(csv.reader(io.StringIO(response.getvalue().decode())))


def test_the_index_finds_what_nobody_solves_and_what_separates_the_leaders(runs, client):
    send(results(range(0), credited=range(60)), memory="Forged")
    assert listed(client, difficulty="unsolved") == [f"q{n}" for n in range(40, 60)]
    assert listed(client, difficulty="split", group="ODD") == [f"q{n}" for n in range(31, 40, 2)]
    assert listed(client, sort="difficulty")[19:21] == ["q59", "q30"]
    assert listed(client, sort="-difficulty")[0] == "q0"
    assert listed(client, sort="split")[0] == "q30"
    assert listed(client, q="BOX 57") == ["q57"]
    assert listed(client, q=gold(3)) == ["q3"]
    assert listed(client, page=2) == [f"q{n}" for n in range(50, 60)]
    assert listed(client, difficulty="nonsense", group="\0") == []


def test_a_question_shows_who_solved_it_and_only_shared_answers(runs, client):
    page = client.get(f"{INDEX}q35").text
    assert "What is kept in box 35?" in page
    assert "1 of 2 got it right" in page
    assert f"Strong says it is {gold(35)}" in page
    assert "Weak says" not in page
    runs[0].call("delete")
    assert "Strong" not in client.get(f"{INDEX}q35").text
    assert client.get(f"{INDEX}q60").status_code == 404


@pytest.mark.parametrize("disclosure", [Disclosure.QUESTIONS, Disclosure.NOTHING])
def test_private_gold_is_on_no_page_and_cannot_be_searched_for(recall, runs, client, disclosure):
    disclose(recall, disclosure)
    strong, weak = runs
    public = strong.result.get_absolute_url()
    for path in (INDEX, f"{INDEX}q35", f"{weak.path}items/q35"):
        page = client.get(path).text
        assert gold(35) not in page
        assert ("box 35" in page) == (disclosure == Disclosure.QUESTIONS)
    assert listed(client, q=gold(35)) == []
    assert client.get(f"{public}items/q35").status_code == 404
    assert client.get(f"{public}archive").status_code == 404
    assert client.post(weak.path, {"action": "share"}).status_code == 400


def test_a_release_installed_earlier_is_private_until_a_maintainer_says(recall, runs, maintainer):
    Release.objects.update(disclosure=Disclosure.UNSAID)
    assert "box 35" not in maintainer.get(f"{INDEX}q35").text
    assert gold(35) not in maintainer.get(f"{INDEX}q35").text
    assert gold(35) in maintainer.get(f"{runs[1].path}items/q35").text
    act(maintainer, "disclose", recall.pk, model="leaderboard/release", disclosure="all")
    assert "box 35" in maintainer.get(f"{INDEX}q35").text


def test_outcomes_have_a_line_for_each_question_and_a_column_for_each_result(runs, client):
    subset = send(results(range(1), size=2), memory="Subset")
    response = client.get(OUTCOMES)
    lines = table(response)
    assert lines[0] == ["id", *(receipt.result.pk for receipt in (*runs, subset))]
    assert len(lines) == 61
    assert lines[2] == ["q1", "1", "1", "0"]
    assert lines[36] == ["q35", "1", "0", ""]
    assert table(client.get(OUTCOMES, {"memory": "weak"}))[36] == ["q35", "0"]
    cached = {"If-None-Match": response["ETag"]}
    assert client.get(OUTCOMES, headers=cached).status_code == 304
    subset.call("delete")
    assert client.get(OUTCOMES, headers=cached).status_code == 200


def test_partial_credit_counts_by_its_share(db, tmp_path, client):
    install_recall(tmp_path, scoring="token f1")
    send(results(range(1), columns=("answer",)))
    assert table(client.get(OUTCOMES))[1] == ["q0", "0.2857"]
    assert listed(client, difficulty="medium") == ["q0"]


def test_an_equivalent_release_in_another_order_lines_up_by_id(recall, tmp_path, client):
    path = write_recall(tmp_path / "turned")
    header, *lines = (path.parent / "questions.csv").read_text().splitlines()
    (path.parent / "questions.csv").write_text("\n".join([header, *reversed(lines)]))
    declare_equivalent([recall, install(*read_declaration(path), "turned")])
    send(results(range(2)), release="turned")
    assert listed(client, difficulty="solved") == ["q0", "q1"]
    assert "1 of 1 got it right" in client.get(f"{INDEX}q1").text


def install_errors(tmp_path, text, *options):
    (tmp_path / "errors.txt").write_text(text)
    call_command("release", "errors", "recall", "v1", str(tmp_path / "errors.txt"), *options)


@pytest.fixture
def quick_commands(monkeypatch):
    monkeypatch.setattr("memboard.management.commands.release.prepare_database", lambda: None)


def test_known_errors_give_a_second_score_and_change_no_rank(
    runs, tmp_path, client, quick_commands
):
    before = board("recall")
    lines = [f"q{n};It has two answers." for n in range(30, 50)]
    install_errors(tmp_path, "\n".join(["Audit", "ID;Finding", *lines]), "--source", "An audit")
    later = send(results(range(20), voice="Later"), memory="Later")
    assert [run.result.score_without_errors for run in (*runs, later)] == [75, 75, 50]
    assert later.result.items_without_errors == 40
    later.call("delete")
    assert board("recall") == before
    assert "Without errors" in client.get("/benchmarks/recall/").text
    page = client.get(f"{INDEX}q30").text
    assert "It has two answers." in page
    assert "Source: An audit" in page
    assert len(listed(client, errors="yes")) == 20
    install_errors(tmp_path, "[]")
    assert runs[0].result.score_without_errors is None


def test_a_wrong_citation_leaves_the_gold_right(runs, tmp_path, client, quick_commands):
    audit = [
        {"question_id": "q0", "error_type": "WRONG_CITATION", "reasoning": "Another turn."},
        {"question_id": "q59", "error_type": "HALLUCINATION", "reasoning": "Never said."},
    ]
    install_errors(tmp_path, json.dumps(audit), "--source", "An audit")
    assert runs[0].result.score_without_errors == pytest.approx(100 * 40 / 59)
    assert "questions/?errors=gold&amp;" in client.get("/benchmarks/recall/").text
    assert listed(client, errors="gold") == ["q59"]
    assert listed(client, errors="yes") == ["q0", "q59"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,finding,source\nq1,x,s\nq99,x,s", "no question"),
        ("id,finding,source\nq1,x,s\nq1,y,s", "listed twice"),
        ("id,finding\nq1,x", "Line 2 has no source"),
        ("id,remark\nq1,x", "columns id and finding"),
        ("[{", "errors.txt"),
    ],
)
def test_a_faulty_list_installs_nothing(recall, tmp_path, quick_commands, text, said):
    with pytest.raises(ReleaseError, match=said):
        install_errors(tmp_path, text)
    assert not recall.questions.exclude(known_error=None).exists()


def test_a_cohorts_table_keeps_its_caveats_and_users_text_as_text(recall, client):
    cohort = send(memory=r"A|B_\input{x} <b>").result.cohort_id
    send(results(range(0), credited=range(60)), memory="Forged")
    latex = client.get(f"/benchmarks/recall/cohorts/{cohort}.tex").text
    markdown = client.get(f"/benchmarks/recall/cohorts/{cohort}.md").text
    assert r"A\textbar{}B\_\textbackslash{}input" in latex.replace(r"\allowbreak{}", "")
    assert r"| 1 | `A\|B_\input{x} <b>` | 66.7 |" in markdown
    assert "validated, provisional" in markdown
    assert r"Forged\textsuperscript{b}" in latex
    assert r"\textsuperscript{b}Suspect, no rank" in latex
    assert "Suspect, no rank for `Forged`" in markdown
    assert client.get("/benchmarks/recall/cohorts/0123.md").status_code == 404


def test_memory_systems_are_listed_with_their_rank_in_each_cohort(runs, client):
    send(results(range(10), voice="Other"), memory="weak", model="reader-2")
    lines = client.get("/memory/").context["lines"]
    ranks = {name: [row.rank for row in cells[-1]] for _, name, cells in lines}
    assert ranks == {"Strong": [1], "Weak": [2, 1]}
