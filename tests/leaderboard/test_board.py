"""Cohorts, ranks, filters and order."""

import shutil
from itertools import combinations

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from leaderboard.board import chart_labels
from leaderboard.board.filters import Filters
from leaderboard.board.sections import build_board
from leaderboard.board.selection import Selection
from leaderboard.cohorts.aliases import Names
from leaderboard.imports.shipped import load_reference
from leaderboard.models import Release, Result
from leaderboard.releases.equivalence import declare_equivalent
from leaderboard.releases.installing import install, install_demo
from leaderboard.releases.lookup import make_current
from submissions.uploads.stores import part_store
from tests.support.portal import board, publish, submit
from tests.support.runs import archive
from validation.benchmark import ReleaseError
from validation.dolphinbench import DOLPHINBENCH, demo

REFERENCE = "Hermes with GPT 5.6 Luna, high effort"
PAGE = "/benchmarks/dolphinbench/"


def sections(page=None, **query):
    return build_board(Selection("dolphinbench", Filters(**query)), page).sections


def memories(**query):
    return [row.run.memory for row in sections(**query)[0].rows]


def test_first_start_shows_the_published_rows(db):
    for _ in range(2):
        load_reference(DOLPHINBENCH)
    install_demo(DOLPHINBENCH)
    cohorts = board()
    assert Result.objects.count() == 21
    assert next(iter(cohorts)) == REFERENCE
    assert [row for row in cohorts[REFERENCE] if row[1]] == [
        ("Mem0", 1), ("Hindsight", 2), ("Honcho", 3), ("Built-in", 4), ("Supermemory", 5),
    ]  # fmt: skip
    assert ("Empirical", None) in cohorts[REFERENCE]
    apart = [row.run.memory for row in sections()[-1].rows]
    assert apart == ["past.dev", "Graphon Engine", "AtMem"]


def test_upload_ranks_beside_an_official_row_imported_before_its_release_was_installed(
    db, release_folder
):
    load_reference(DOLPHINBENCH)
    sha256 = DOLPHINBENCH.engine().identify(release_folder)[0]
    published = Release.objects.create(benchmark="dolphinbench", name="published", sha256=sha256)
    publish(published, {"memory": "Mem0", "passes": 50}, {"memory": "Built-in", "passes": 42})
    assert install(DOLPHINBENCH, release_folder, "v1") == published
    part_store().prepare()
    submit(
        archive(model="gpt-5.6-luna", reasoning_effort="high"), memory="Recall", harness="hermes"
    )
    assert board(release="v1") == {REFERENCE: [("Mem0", 1), ("Recall", 2), ("Built-in", 3)]}
    row = sections(release="v1")[0].rows[1]
    assert row.lift == pytest.approx(10)
    assert row.result.is_provisional is True


@pytest.mark.parametrize(
    "typed", ["hermes", "HERMES agent", "Hermes Agent 0.21.0", "hermes-agent v2", "Hermes 935c1e8"]
)
def test_spellings_of_a_known_harness(release, typed):
    assert Names().find("harness", typed).name == "Hermes"


def test_unknown_harness_draws_a_warning(release):
    assert "Did you mean “Hermes”?" in Names().harness_warning("Hermez")
    assert "Did you mean “Hermes”?" in Names().harness_warning("Hermes (patched)")
    assert "Did you mean" not in Names().harness_warning("My runner")


def test_model_and_effort_split_cohorts_but_a_vendor_prefix_does_not(release):
    rows = [
        {"model": "openai/GPT-5.6-Luna"},
        {},
        {"effort": "low"},
        {"model": "gpt-56-luna"},
        {"harness": "Mine"},
    ]
    publish(release, *({"memory": f"m{n}", "passes": 30 + n, **row} for n, row in enumerate(rows)))
    assert sorted(board().values()) == [
        [("m1", 1), ("m0", 2)],
        [("m2", 1)],
        [("m3", 1)],
        [("m4", None)],
    ]


def test_run_that_mixes_models_has_no_rank(release, run):
    run["tests.json"]["tests"][0]["messages"][-1]["settings"] = {
        "model": "bigger",
        "reasoning_effort": "high",
    }
    assert submit(demo.pack(run)).result.cohort.why_apart == "It mixes more than one agent model."
    assert list(board().values()) == [[("Recall", None)]]


def test_ties_share_a_rank_and_ranks_use_exact_scores(release):
    scores = {"a": 70.04, "b": 70.01, "c": 70.01, "d": 20}
    publish(release, *({"memory": name, "score": score} for name, score in scores.items()))
    assert dict(board()[REFERENCE]) == {"a": 1, "b": 2, "c": 2, "d": 4}
    assert [row.rank_range for row in sections()[0].rows] == [(1, 3), (1, 3), (1, 3), (4, 4)]


conditions = st.fixed_dictionaries(
    {
        "harness": st.sampled_from(["Hermes", "Claude Code", "Mine"]),
        "model": st.sampled_from(["gpt-5.6-luna", "other"]),
        "effort": st.sampled_from(["high", ""]),
        "trust": st.sampled_from(["official", "official", "reported"]),
        "passes": st.integers(28, 32),
    }
)
queries = st.fixed_dictionaries(
    {},
    optional={
        "harness": st.just("hermes"),
        "model": st.just("other"),
        "q": st.just("1"),
        "sort": st.just("score"),
    },
)


@settings(max_examples=25)
@given(st.lists(conditions, min_size=6, max_size=20), queries)
def test_no_rank_spans_cohorts_whatever_the_filter(release, rows, query):
    def is_ranked(row):
        return row["trust"] == "official" and row["harness"] != "Mine"

    def cohort(row):
        return row["harness"], row["model"], row["effort"]

    def rank(row):
        if not is_ranked(row):
            return None
        rivals = [other for other in rows if is_ranked(other) and cohort(other) == cohort(row)]
        return 1 + sum(rival["passes"] > row["passes"] for rival in rivals)

    expected = {f"m{n}": rank(row) for n, row in enumerate(rows)}
    with transaction.atomic():
        publish(release, *({"memory": f"m{n}", **row} for n, row in enumerate(rows)))
        on_page = {
            row.run.memory: row.rank for section in sections(**query) for row in section.rows
        }
        in_api = {memory: rank for ranks in board(**query).values() for memory, rank in ranks}
        transaction.set_rollback(True)
    assert on_page.items() <= in_api.items() <= expected.items()
    is_filtered = bool(query.keys() - {"sort"})
    if not is_filtered:
        assert in_api == expected


def test_unknown_values_sort_last_both_ways_and_never_show_as_zero(release, client):
    rows = [{"cost_usd": 5, "alex": 9}, {}, {"cost_usd": 10, "alex": 10}, {"cost_usd": 0}]
    publish(
        release, *({"memory": name, "passes": 50 - n, **rows[n]} for n, name in enumerate("abcd"))
    )
    assert memories(sort="cost") == memories(sort="alex") == list("acbd")
    assert memories(sort="-cost") == memories(sort="-alex") == list("cabd")
    assert memories(sort="nonsense") == list("abcd")
    assert client.get(PAGE).text.count("$0.00") == 1
    assert sections()[0].rows[0].ranking.cost_front == [(5, 100 * 50 / 60)]


def test_runs_apart_are_never_ordered_by_score(release):
    passes = {"c": 2, "b": 1, "a": 3}
    rows = [{"memory": name, "passes": passes[name], "harness": f"Own {name}"} for name in passes]
    publish(release, *rows)
    assert memories(sort="-score") == memories(sort="score") == list("abc")


def test_filters(release):
    publish(
        release,
        {"memory": "Mem 0", "passes": 9},
        {"memory": "Zep", "passes": 8, "trust": "reported"},
    )
    assert memories(memory="mem0") == ["Mem 0"]
    assert memories(trust="official") == ["Mem 0"]
    assert memories(confirmed="yes") == ["Mem 0"]
    assert memories(q="ZE luna") == ["Zep"]
    assert memories(confirmed="no") == ["Zep"]
    assert sections(model="minimax-m3") == []
    assert sections(q="%") == []


@pytest.mark.parametrize("route", ["results", "results.csv"])
def test_api_names_the_choices_for_a_mistyped_filter(release, client, route):
    def ask(**query):
        return client.get(f"/api/v1/benchmarks/dolphinbench/{route}", query)

    assert ask(trust="Official", confirmed=" YES").status_code == 200
    assert ask(trust="").status_code == 200
    assert ask(trust="oficial").status_code == 400
    assert ask(confirmed="maybe").status_code == 400
    assert "official" in ask(trust="oficial").json()["detail"]


def test_paging_shows_each_row_once(release, client):
    publish(release, *({"memory": f"m{n}", "passes": n % 60} for n in range(70)))
    [section] = sections()
    assert len(section.rows) == 20
    assert section.total == 70
    pages = [sections(page, cohort=section.key)[0] for page in ("1", "2")]
    assert len({row.result.pk for page in pages for row in page.rows}) == 70
    seen = []
    url = "/api/v1/benchmarks/dolphinbench/results?per_page=30"
    while url:
        answer = client.get(url).json()
        seen += [row["id"] for row in answer["cohorts"][0]["rows"]]
        url = answer["next"]
    assert len(seen) == len(set(seen)) == 70


@pytest.mark.parametrize(
    "path",
    [PAGE, f"{PAGE}by-memory/", "/api/v1/benchmarks/dolphinbench/results", "/", "/feed.atom"],
)
def test_queries_do_not_grow_with_rows(release, client, path):
    counts = []
    for size, models in ((3, 1), (60, 3)):
        rows = [
            {"memory": f"m{n}", "passes": n, "model": f"model{n % models}"} for n in range(size)
        ]
        publish(release, *rows, {"memory": "own", "passes": 1, "harness": "Mine"})
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_cached_page_takes_one_query_and_changes_at_once(
    release, client, django_assert_num_queries
):
    etag = client.get(PAGE).headers["ETag"]
    with django_assert_num_queries(1):
        assert client.get(PAGE, headers={"If-None-Match": etag}).status_code == 304
    receipt = submit()
    assert "Recall" in client.get(PAGE, headers={"If-None-Match": etag}).text
    receipt.call("delete")
    assert "Recall" not in client.get(PAGE).text


def test_equivalent_releases_rank_together_until_set_apart(release):
    published = Release.objects.get(benchmark="dolphinbench", sha256__startswith="40107f29")
    submit()
    declare_equivalent([release, published])
    assert {("Recall", 1), ("Mem0", 2)} <= set(board(release="40107f29")[REFERENCE])
    declare_equivalent([Release.objects.get(pk=release.pk)])
    assert board() == {REFERENCE: [("Recall", 1)]}


def test_synthetic_release_is_never_current_or_equivalent_to_a_real_one(db):
    install_demo(DOLPHINBENCH)
    synthetic = Release.objects.get()
    load_reference(DOLPHINBENCH)
    assert not synthetic.is_current
    with pytest.raises(ReleaseError):
        make_current(synthetic)
    with pytest.raises(ReleaseError):
        declare_equivalent(list(Release.objects.all()))


def test_unknown_release_names_the_known_ones(release, client):
    page = client.get(PAGE, {"release": "v9"})
    assert page.status_code == 404
    assert "Its releases are: v1, 40107f29" in page.text


labels = st.text("Wil語", min_size=1, max_size=10)
labelled_spots = st.tuples(st.integers(40, 380), st.integers(14, 250), labels)


@given(st.lists(labelled_spots, max_size=15))
def test_labels_never_overlap_each_other_or_a_point(spots):
    points = [chart_labels.Point(None, label, x, y) for x, y, label in spots]
    chart_labels.position_labels(points)
    boxes = [point.box for point in points]
    assert all(boxes)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert not any(
        box.left < p.x < box.right and box.top < p.y < box.bottom for box in boxes for p in points
    )


def test_withdrawn_run_does_not_name_its_cohort(release):
    submit(archive(model="g.p.t ~~7~~")).call("delete")
    submit(archive(model="gpt-7"))
    submit(archive(model="gpt-7+"), memory="Plus")
    assert board(model="GPT 7") == {"Hermes with gpt-7, high effort": [("Recall", 1)]}


def test_archive_accepted_on_two_equivalent_releases_keeps_one_row(
    release, release_folder, tmp_path
):
    copy = shutil.copytree(release_folder, tmp_path / "copy")
    with (copy / "manifest.json").open("a") as manifest:
        manifest.write("\n")
    later = install(DOLPHINBENCH, copy, "v2")
    submit()
    submit(fields={"release": "v2"})
    declare_equivalent([release, later])
    assert board() == {REFERENCE: [("Recall", 1)]}


def test_ranks_are_counted_from_the_index_alone(client, db):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL plans by its statistics, and reads so small a table whole.")
    load_reference(DOLPHINBENCH)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(PAGE).status_code == 200
    statements = [query["sql"] for query in queries]
    ranking = [sql for sql in statements if "lowest_cost" in sql or "'builtin'" in sql]
    assert ranking
    for sql in ranking:
        plan = connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()
        assert "COVERING INDEX board" in str(plan)
