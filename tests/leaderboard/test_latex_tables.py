"""Every exported table compiles with pdflatex, and fits an article's page."""

import json
import random
from dataclasses import replace
from datetime import date

import pytest

from leaderboard.imports.shipped import load_reference
from leaderboard.models import Release
from leaderboard.releases.installing import install
from leaderboard.tables.content import BoardTable, Column, Edition, Note, TableRow
from leaderboard.tables.freezing import freeze
from leaderboard.tables.latex_table import as_latex
from leaderboard.tables.latex_text import tex_of
from submissions.judging.worker import work_off_judgings
from submissions.uploads.stores import part_store
from tests.support import retrieval
from tests.support.exports import downloads
from tests.support.latex import faults_of
from tests.support.portal import publish, submit
from tests.support.recall import results, send
from tests.support.services import program
from validation.registry import BENCHMARKS

LAYOUTS = ("onecolumn", "twocolumn", "12pt")
NAMES = [
    "α",
    "记忆",
    "记忆系统" * 30,
    "W" * 120,
    "A memory system with a long name " * 3,
    r"\input{x} & 50% of $#_^~ }{ <a|b>",
    "[1] *-- \"!`?` '' ^^5c",
    "Łódź Ångström Việt ðþą Память 🧠 Ａ™ e\u0301\u200b",
]
URL = "https://board.example.org/benchmarks/recall/?release=v1&cohort=0123456789abcdef&q=%CE%B1"
EDITION = Edition("A site", "Made up", "Accuracy", "", "v1", "ab" * 32, True, date(2026, 1, 2))


@pytest.fixture
def assert_fit(tmp_path):
    pdflatex = program("pdflatex")

    def check(tables):
        for layout in LAYOUTS:
            assert faults_of(pdflatex, tables, layout, tmp_path) == [], layout

    return check


def made_up(names, headings=("Score",), figure="100.0", marks=lambda number: []):
    columns = [Column(str(at), heading) for at, heading in enumerate(headings)]
    figures = {column.key: figure for column in columns}
    rows = [
        TableRow(str(at), "", name, at + 1, figures, marks(at)) for at, name in enumerate(names)
    ]
    return BoardTable(EDITION, "key", "A harness", True, "", columns, rows, [])


def test_the_check_notices_a_table_that_is_too_wide_too_tall_or_broken(tmp_path):
    for body in (r"\rule{500pt}{1pt}", r"\rule{1pt}{600pt}", "α"):
        table = rf"\begin{{table*}}{body}\end{{table*}}"
        assert faults_of(program("pdflatex"), [table], "twocolumn", tmp_path)


def test_every_table_of_every_shipped_board_fits_one_page(db, assert_fit):
    for benchmark in BENCHMARKS.values():
        load_reference(benchmark)
    releases = Release.objects.exclude(results=None)
    tables = [text for each in releases for text in downloads(each.get_absolute_url(), "LaTeX")]
    assert len(tables) >= len(releases) >= 7
    assert [text.count(r"\begin{table*}") for text in tables] == [1] * len(tables)
    assert_fit(tables)


def test_uploads_a_study_the_site_judges_view_and_a_snapshot_fit(recall, judge, acme, assert_fit):
    for number, name in enumerate(NAMES):
        send(results(range(30 + number), voice=f"Voice {number}"), memory=name, run_name=name)
    for number, name in enumerate(NAMES[:2]):
        acme.send(results(voice=f"Ours {number}"), False, memory=name, harness=NAMES[2])
    send(results(voice="Alone"), memory=NAMES[1], harness=NAMES[5])
    work_off_judgings()
    judged = downloads("/benchmarks/recall/", "LaTeX")
    submitted = downloads("/benchmarks/recall/?judge=submitted&q=记忆&sort=memory", "LaTeX")
    frozen = downloads(freeze(recall, f"1 {NAMES[5]}").get_absolute_url(), "LaTeX")
    assert (len(judged), len(submitted), len(frozen)) == (3, 3, 6)
    assert "ejudged" in judged[0]
    assert "in a study by" in judged[1]
    assert_fit(judged + submitted + frozen)


def test_a_retrieval_board_fits(db, tmp_path, assert_fit):
    questions = tmp_path / "locomo.json"
    questions.write_text(json.dumps(retrieval.LOCOMO))
    part_store().prepare()
    install(BENCHMARKS["locomo-retrieval"], questions, "v1")
    run = json.dumps(retrieval.rows(retrieved_ids=retrieval.FOUND)).encode()
    submit(run, {"benchmark": "locomo-retrieval"}, memory=NAMES[0])
    tables = downloads("/benchmarks/locomo-retrieval/?release=v1", "LaTeX")
    assert len(tables) == 1
    assert_fit(tables)


def test_a_full_page_of_the_board_with_costs_is_one_float(release, assert_fit):
    usage = {"cost_usd": 1234.5, "median_latency_seconds": 0.25, "p95_latency_seconds": 100}
    publish(release, *({"memory": f"System {n}", "passes": n, **usage} for n in range(50)))
    [table] = downloads(release.get_absolute_url(), "LaTeX")
    assert table.count(r"\begin{table*}") == 1
    assert_fit([table])


def test_extreme_tables_go_on_in_further_floats_and_lose_no_row(assert_fit):
    many_rows = as_latex(made_up([f"System{number}x" for number in range(1000)]), URL)
    groups = [f"Group{number}x of questions" for number in range(60)]
    many_groups = as_latex(made_up(NAMES, groups), URL)
    odd_headings = made_up(NAMES * 5, NAMES, "$999,999,999,999,999.00")
    long_notes = made_up(NAMES * 8, marks=lambda at: [Note("note", f"{at} {NAMES[at % 8] * 50}")])
    others = [replace(odd_headings, label=" ".join(NAMES)), long_notes]
    assert all(f"System{number}x" in many_rows for number in range(1000))
    assert all(f"Group{number}x" in many_groups for number in range(60))
    assert_fit([many_rows, many_groups, *(as_latex(table, URL) for table in others)])


def test_tables_that_just_fill_a_page_fit(assert_fit):
    def marks(number):
        return [Note("note", f"It is of kind {number % 3}.")]

    tables = [made_up(["Ångström"] * size, marks=marks) for size in range(38, 62, 2)]
    assert_fit([as_latex(table, URL) for table in tables])


def test_tables_of_random_characters_fit(assert_fit):
    chance = random.Random(1)
    alphabet = [chr(number) for number in (*range(1, 0x250), *range(0x370, 0x3D0))]
    alphabet += [*map(chr, range(0x2000, 0x2200)), *" " * 100]

    def words(most):
        return "".join(chance.choices(alphabet, k=chance.randint(1, most)))

    tables = []
    for _ in range(12):
        names = [words(40) for _ in range(chance.randint(1, 40))]
        headings = [words(12) for _ in range(chance.randint(1, 12))]
        table = made_up(names, headings, marks=lambda at: [Note("note", words(60))])
        tables.append(as_latex(replace(table, label=words(200)), URL))
    assert_fit(tables)


@pytest.mark.parametrize(
    ("name", "tex"),
    [
        ("α-Mem", r"\ensuremath{\alpha}-Mem"),
        ("记", "{[}U+8BB0{]}"),
        ("Cafe\u0301", r"Caf{\'{e}}"),
        ("a--b", "a-{}-b"),
        (r"\input{x}", r"\textbackslash{}input\textbraceleft{}x\textbraceright{}"),
    ],
)
def test_a_name_keeps_its_characters_or_shows_their_numbers(name, tex):
    assert tex_of(name) == tex


def test_a_name_that_pdflatex_cannot_set_is_explained_and_kept_in_a_comment():
    table = as_latex(made_up(["记忆"]), URL)
    assert "Unicode numbers: 记忆\n" in table
    assert "stands for a character" in table
    assert "stands for a character" not in as_latex(made_up(["α"]), URL)
