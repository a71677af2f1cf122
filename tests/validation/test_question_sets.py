"""Worked examples for each question set but LoCoMo. All of them are made up."""

import copy
import hashlib
import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.questions import compiled, lines, scored, validated
from tests.support.runs import ODD_VALUES, found, places, replace_at
from validation.dolphinbench.demo import pack
from validation.questionsets.emobench.formulas import alpha
from validation.questionsets.index import index_entry
from validation.registry import BENCHMARKS, QUESTION_SETS


def assert_figures(report, benchmark, **expected):
    """The run is accepted, has only declared metrics, and has this score and these metrics."""
    assert report.problems == []
    declared = {metric.key for metric in BENCHMARKS[benchmark].metrics}
    assert report.summary["metrics"].keys() <= declared
    figures = {"score": report.summary["score"], **report.summary["metrics"]}
    for key, value in expected.items():
        assert figures[key] == pytest.approx(value, abs=0.001), key


LONG_VERDICTS = {"a": True, "b": False, "c_abs": False, "d": True}
LONG = [
    {
        "question_id": key,
        "question_type": "knowledge-update" if key == "d" else "multi-session",
        "question": "?",
        "answer": 1,
    }
    for key in LONG_VERDICTS
]
HYPOTHESES = [{"question_id": key, "hypothesis": "A guess."} for key in LONG_VERDICTS]


def mem0_row(key):
    judgment = "PASS" if LONG_VERDICTS[key] else "FAIL"
    return {"question_id": key, "cutoff_results": {"top": {"judgment": judgment}}}


LONG_LAYOUTS = {
    "official": [
        {**row, "autoeval_label": {"model": "j", "label": LONG_VERDICTS[row["question_id"]]}}
        for row in HYPOTHESES
    ],
    "split labels": [
        {"question_id": key, "correct": right} for key, right in LONG_VERDICTS.items()
    ],
    "mem0": {"evaluations": [{"question_id": "a"}, *map(mem0_row, LONG_VERDICTS)]},
    "amb": {
        "results": [
            {"query_id": key, "answer": "A guess.", "correct": right}
            for key, right in LONG_VERDICTS.items()
        ]
    },
}


@pytest.mark.parametrize("layout", LONG_LAYOUTS)
def test_longmemeval(layout):
    report = scored("longmemeval", LONG, LONG_LAYOUTS[layout])
    assert_figures(report, "longmemeval", score=50, task_averaged=200 / 3, abstention=0)


def test_longmemeval_labels_are_joined_to_their_answers():
    files = {
        "hypotheses.jsonl": lines(HYPOTHESES).encode(),
        "judge_labels.jsonl": lines(LONG_LAYOUTS["split labels"]).encode(),
    }
    assert scored("longmemeval", LONG, pack(files)).outcomes[0].lines[-1].text == "A guess."


def test_longmemeval_answers_alone_are_unjudged():
    report = scored("longmemeval", LONG, lines(HYPOTHESES))
    assert found(report.problems) == [("file_unjudged", "result")]


NUMERIC = [{**LONG[0], "question_id": key} for key in ("726462e0", "01493427", "7401057b")]


@pytest.mark.parametrize("first", ["726462", "7.26E+05", "7,26E+05"])
def test_longmemeval_ids_survive_a_spreadsheet(first):
    report = scored("longmemeval", NUMERIC, f"id;verdict\n{first};1\n1493427;0\n7401057b;1\n")
    assert [outcome.score for outcome in report.outcomes] == [1, 0, 1]


def test_longmemeval_number_that_two_ids_fit_is_unknown():
    questions = [*NUMERIC, {**LONG[0], "question_id": "00726462"}]
    report = scored("longmemeval", questions, "id,verdict\n726462,1\n7401057b,1\n")
    assert found(report.problems) == [("question_unknown", "questions/726462")]


def test_longmemeval_file_that_names_the_oracle_data_is_a_ceiling():
    file = {"dataset": "data/longmemeval_oracle.json", "rows": LONG_LAYOUTS["official"]}
    report = scored("longmemeval", LONG, file)
    assert report.conditions["variant"] == ["oracle"]
    assert report.summary["ceiling"] is True


def test_longmemeval_file_called_oracle_asks_for_its_variant():
    index = compiled("longmemeval", LONG)
    report = validated("longmemeval", index, LONG_LAYOUTS["official"], "my_oracle.json")
    assert [note.code for note in report.notes] == ["oracle_mentioned"]
    assert report.summary["ceiling"] is False


def test_files_of_one_layout_that_cover_different_questions_are_one_run():
    files = {f"{key}.json": {"evaluations": [mem0_row(key)]} for key in LONG_VERDICTS}
    assert_figures(scored("longmemeval", LONG, pack(files)), "longmemeval", score=50)


LIFE_TYPES = [
    ["Single_hop"],
    ["Single_hop", "Pattern_recognition(Non-declarative)"],
    ["Single_hop", "Causal"],
]
LIFE_QA = [{"question": "?", "answer": "Gym", "question_type": types} for types in LIFE_TYPES]
LIFE = [
    {
        "sample_id": "kim",
        "qa": [{**entry, "question_id": f"life_kim_qa{n}"} for n, entry in enumerate(LIFE_QA)],
    }
]
VOTES = [
    {"correct": 2, "wrong": 1},
    {"correct": 3, "wrong": 0},
    {"correct": 1, "wrong": 0, "failed": 2},
]
LIFE_OFFICIAL = {
    "detailed_results": [
        {"question_id": f"life_kim_qa{n}", "is_correct": True, "judge_votes": v}
        for n, v in enumerate(VOTES)
    ],
    "metadata": {"model": "j", "num_runs": 3},
}
LIFE_WIRECAT = {
    "runs": {
        "mine": {"results": [{"id": f"kim-q00{n}", "votes": v} for n, v in enumerate(VOTES, 1)]}
    }
}


def test_lifebench_counts_a_question_in_each_of_its_types_and_recounts_the_votes():
    report = scored("lifebench", LIFE, LIFE_OFFICIAL)
    macro = (200 / 3 + 100 + 0) / 3
    assert_figures(report, "lifebench", score=200 / 3, macro=macro, non_declarative=100)
    assert found(report.notes) == [("verdict_against_votes", "questions/life_kim_qa2")]
    assert report.conditions == {"judge": ["j"], "votes": ["3"]}


def test_lifebench_from_a_folder_of_people(tmp_path):
    write_people(tmp_path, "kim", "lee")
    file = {"runs": {**LIFE_WIRECAT["runs"], "gold-evidence": LIFE_WIRECAT["runs"]["mine"]}}
    mine = scored("lifebench", tmp_path, file, run="mine").summary
    gold = scored("lifebench", tmp_path, file, run="gold-evidence").summary
    assert mine["passes"] == 2
    assert mine["items"] == 3
    assert mine["questions"] == 6
    assert mine["ceiling"] is False
    assert gold["ceiling"] is True


def write_people(folder, *people):
    for person in people:
        (folder / person / "QA_all").mkdir(parents=True)
        (folder / person / "QA_all/QA.json").write_text(json.dumps(LIFE_QA))
    return folder


def test_lifebench_report_of_a_system_called_oracle_is_no_ceiling(tmp_path):
    rows = [{"id": f"kim-q00{n}", "correct": True, "votes": v} for n, v in enumerate(VOTES, 1)]
    file = {"runs": {"oracle-23ai": {"accuracy": {"All": [3, 3]}, "per_question": rows}}}
    summary = scored("lifebench", write_people(tmp_path, "kim"), file).summary
    assert summary["passes"] == 2
    assert summary["ceiling"] is False


def test_lifebench_names_wirecats_two_people_as_their_published_rows_do(tmp_path):
    people = ("fenghaoran", "maxiulan")
    release = write_people(tmp_path, "kim", *people)
    rows = [{"id": f"{name}-q00{n}", "verdict": 1} for name in people for n in (1, 2, 3)]
    whole = scored("lifebench", release, rows).conditions
    assert whole["questions"] == ["6 of 9 questions (two people)"]
    assert "(set " in scored("lifebench", release, rows[1:]).conditions["questions"][0]


def test_lifebench_version_1_goes_by_the_types_codes():
    questions = [
        {
            "sample_id": "金",
            "qa": [{"question": "?", "answer": "B", "category": code} for code in "23"],
        }
    ]
    file = {
        "results": [
            {"query_id": f"金_q{n}", "correct": not n, "meta": {"category": "swapped"}}
            for n in (0, 1)
        ]
    }
    report = scored("lifebench", questions, file)
    assert_figures(report, "lifebench", score=50, non_declarative=100, temporal_update=0)


@pytest.mark.parametrize(
    ("form", "gold", "right", "wrong"),
    [
        (
            "amount",
            "EUR 16,000",
            ["16000.00 dollars", "€16 000", "about 16k"],
            ["16", "16.000", "16 kites", "unknown"],
        ),
        (
            "datetime",
            "2026-10-20 09:30",
            ["On 2026-10-20 at 9:30", "2026-10-20T09:30:00Z"],
            ["2026-10-20", "2026-10-20 19:30"],
        ),
        ("date", "2026-10-20", ["2026-10-20, not 2026-10-21"], ["20 October 2026"]),
        ("weekday", "Tuesday", ["Friday or tuesday"], ["Monday or Tuesday"]),
        ("count", "3", ["Three people", "3"], ["someone and 13"]),
        (
            None,
            "The Harbour Room",
            ["  harbour   ROOM", "a Harbour Room"],
            ["Harbour Room, I think"],
        ),
    ],
)
def test_wirecat_forms(form, gold, right, wrong):
    key = [{"id": "q01", "answers": [gold], "required_citations": [], "form": form}]

    def score_of(given):
        return scored("wirecat", key, [{"id": "q01", "answer": given}]).summary["score"]

    for answer in right:
        assert score_of(answer) == 100, answer
    for answer in wrong:
        assert score_of(answer) == 0, answer


KEY = [
    {
        "question_id": f"q0{n}",
        "answers": ["The Oak"],
        "sources": ["doc:1"],
        "stale_answers": ["Elm"],
        "family": family,
    }
    for n, family in enumerate(("money", "money", "money", "calendar"), 1)
]
PREDICTIONS = [
    {"id": "q01", "answer": "the oak", "citations": ["doc:1", "doc:1"]},
    {"id": "q02", "answer": "Oak", "citations": ["doc:1", "doc:2"]},
    {"id": "q03", "answer": "elm", "citations": ["doc:1"]},
    {"id": "q04", "answer": "unknown", "citations": []},
]


def test_wirecat_cited_stale_and_strict():
    report = scored("wirecat", KEY, PREDICTIONS)
    assert_figures(
        report, "wirecat", score=50, cited=25, stale=25, correct_strict=25, money=200 / 3
    )


def test_wirecat_shows_a_right_answer_whose_citations_are_missed():
    cited, missed, *_ = scored("wirecat", KEY, PREDICTIONS).outcomes
    assert cited.failure == ""
    assert missed.score == 1
    assert missed.failure == "Right, but not cited"


def test_wirecat_reads_the_agent_model_and_cost_beside_the_predictions():
    manifest = {
        "corpus_sha256": "",
        "agent": "OpenClaw 2026.1 (abc)",
        "model": "anthropic/m",
        "scores": {"correct": 4},
    }
    timed = [
        {**row, "seconds": n, "list_price_usd_estimate": 0.5} for n, row in enumerate(PREDICTIONS)
    ]
    files = {"per-question.json": timed, "predictions.json": PREDICTIONS, "manifest.json": manifest}
    report = scored("wirecat", KEY, pack(files))
    assert report.conditions == {"harness": ["OpenClaw 2026.1"], "model": ["anthropic/m"]}
    assert report.summary["total_cost_usd"] == 2
    assert report.summary["median_latency_seconds"] == 1.5
    assert [note.code for note in report.notes] == ["summary_differs"]


TWO_SOURCES = [{**KEY[0], "answers": ["Oak"], "sources": ["doc:1", "msg:a/b%40c"]}]


@pytest.mark.parametrize("column", ["citations", "Sources", "Records used"])
@pytest.mark.parametrize("cell", ["{} {}", "{}, {}", "{};{}", "['{}', '{}']", '[""{}"",""{}""]'])
def test_wirecat_citations_as_people_write_them(column, cell):
    table = f'id,answer,{column}\nq01,Oak,"{cell.format("doc:1", "msg:a/b%40c")}"\n'
    assert_figures(scored("wirecat", TWO_SOURCES, table), "wirecat", cited=100)


def test_wirecat_counts_each_passes_own_citations():
    table = "id,answer,citations,pass\nq01,Oak,doc:1 msg:a/b%40c,1\nq01,Oak,doc:1,2\n"
    assert_figures(scored("wirecat", TWO_SOURCES, table), "wirecat", cited=50)


def test_wirecat_without_citations_has_no_cited():
    assert "cited" not in scored("wirecat", TWO_SOURCES, "id,answer\nq01,Oak\n").summary["metrics"]


def test_wirecat_fields_may_be_mapped():
    rows = [{"n": "q01", "out": {"text": "Oak"}}]
    fields = {"id": "n", "answer": "out.text"}
    report = validated("wirecat", compiled("wirecat", TWO_SOURCES), rows, fields=fields)
    assert report.summary["score"] == 100


def test_wirecat_run_never_takes_another_folders_manifest_or_timings():
    files = {
        "hermes/manifest.json": {"corpus_sha256": "", "agent": "Hermes"},
        "hermes/per-query.json": [{"id": "q01", "seconds": 3}],
        "hermes/predictions.json": PREDICTIONS,
        "openclaw/manifest.json": {"corpus_sha256": "", "agent": "OpenClaw"},
        "openclaw/predictions.json": PREDICTIONS,
    }
    report = scored("wirecat", KEY, pack(files), run="openclaw/predictions.json")
    assert report.conditions == {"harness": ["OpenClaw"]}
    assert "median_latency_seconds" not in report.summary


def test_wirecat_manifest_of_another_corpus_is_not_all_records():
    key = [{**KEY[0], "form": "amount"}]
    manifest = {"corpus_sha256": "ab" * 32, "dataset": {"fixture_version": 2, "records": 10_000}}
    report = scored("wirecat", key, pack({"p.json": PREDICTIONS[:1], "manifest.json": manifest}))
    assert report.conditions["records"] == ["version 2 (corpus abababab), 10,000"]


CORPUS = {
    "tests": [
        {"id": "T1", "test_type": "core", "user_query": "?", "ideal_top_3_event_ids": [2, 5, 9]},
        {
            "id": "T2",
            "test_type": "stateful",
            "user_query": "?",
            "ideal_top_3_event_ids": [1, 5],
            "pair_id": "p",
        },
        {
            "id": "T3",
            "test_type": "stateful",
            "user_query": "?",
            "ideal_top_3_event_ids": [4],
            "pair_id": "p",
        },
        {"id": "T4", "category": "chain", "user_query": "?", "ideal_chain": [1, 3, 5, 7]},
    ]
}
RETRIEVED = {
    "per_test": [
        {"test_id": f"T{n}", "my_sys_top_5": [5, 1, 3, 9, 4], "recall_at_3": 1}
        for n in (1, 2, 3, 4)
    ]
}


def ratings(rel, **more):
    return {
        "my_sys_rel": rel,
        "my_sys_spec": 6,
        "my_sys_act": 6,
        **{f"my_sys_{axis}": value for axis, value in more.items()},
    }


JUDGED = {
    "tests": [
        {"test_id": key, "retrievals": {"my_sys": [5, 1, 3]}, "verdicts": verdicts}
        for key, verdicts in {
            "T1": {
                "j1": ratings(8),
                "j2": ratings(10),
                "j3": {"error": "timeout", "my_sys_rel": 0},
            },
            "T2": {"j1": ratings(2, stateful=10), "j2": ratings(4, stateful=10)},
            "T3": {},
            "T4": {},
        }.items()
    ]
}


def test_emo_bench_recall_with_and_without_the_chain_tests():
    report = scored("emo-bench", CORPUS, RETRIEVED)
    assert_figures(
        report, "emo-bench", score=100 / 3, r3_without_chain=400 / 9, r3_stateful=50, r3_chain=0
    )


def test_emo_bench_table_scores_as_a_retrieval_run():
    table = "id,answer\n" + "".join(f"T{n},5 1 3\n" for n in (1, 2, 3, 4))
    expected = scored("emo-bench", CORPUS, RETRIEVED).summary
    assert scored("emo-bench", CORPUS, table).summary == expected


def test_emo_bench_judged_run():
    # T1 is 7. T2 and its pair are 0.7 * 5 + 0.3 * 10. T4 is half its chain score, 10 * 1/3 * 3/4.
    overall = (7 + 6.5 + 6.5 + 1.25) / 4
    # Relevance is rated 8, 10 and 2, 4. Within units the mean squared difference is 4, and over all
    # pairs it is 160/6.
    agreement = 1 - 4 / (160 / 6)
    report = scored("emo-bench", CORPUS, JUDGED)
    assert_figures(
        report,
        "emo-bench",
        score=10 * overall,
        judged=overall,
        judged_chain=2.5,
        alpha_rel=agreement,
    )
    assert report.conditions["judges"] == ["j1 + j2 + j3"]


def test_alpha_drops_single_ratings():
    assert alpha([[1, 1], [5, 5], [9]]) == 1


def test_alpha_is_unknown_without_variation():
    assert alpha([[3, 3], [3, 3]]) is None


SEEKER_QUESTIONS = [
    {"idx": n, "capability": name, "question": "Why?", "answer": "Her job, her move"}
    for n, name in enumerate(("Temporal Reasoning", "Temporal Reasoning", "abstention"))
]
SEEKERS = [{"id": "s1", "questions": [{"id": "g1", "questions": SEEKER_QUESTIONS}]}]
UID = hashlib.md5(b"Why?").hexdigest()[:6]
SCORER = [
    {"question_uid": f"s1::g1::{n}::{UID}", "llm_judge": grade, "f1": 0.5}
    for n, grade in enumerate((2, 1, 0))
]
OFFICIAL_CSV = "time,seeker,group,question,f1,llm_as_a_judge\n" + "".join(
    f"t,s1,g1,{n},0.5,{2 - n}\n" for n in range(3)
)


@pytest.mark.parametrize("result", [lines(SCORER), OFFICIAL_CSV])
def test_es_memeval(result):
    report = scored("es-memeval", SEEKERS, result)
    assert_figures(report, "es-memeval", score=50, judge_score=1, tr=75, abs=0, f1_tr=50)
    assert [note.code for note in report.notes] == ["f1_recorded"]


def test_es_memeval_recomputes_f1_from_text_and_sets_failed_judgments_apart():
    table = "id,answer,verdict\ns1::g1::0,Her new job,2\ns1::g1::1,No idea,1\ns1::g1::2,Hm,\n"
    report = scored("es-memeval", SEEKERS, table)
    assert_figures(report, "es-memeval", score=75, f1=100 * (4 / 7) / 2)
    assert report.conditions["failed_judgments"] == ["left out"]


def test_es_memeval_subset_is_that_of_the_judged_questions():
    failed = scored("es-memeval", SEEKERS, "id,verdict\ns1::g1::0,2\ns1::g1::1,\ns1::g1::2,\n")
    absent = scored("es-memeval", SEEKERS, "id,verdict\ns1::g1::0,2\n")
    assert failed.conditions["questions"] == absent.conditions["questions"]
    assert failed.conditions["questions"][0].startswith("1 of 3 questions")


@pytest.mark.parametrize("benchmark", QUESTION_SETS, ids=lambda benchmark: benchmark.key)
def test_plain_sample_is_read_on_a_release_that_has_its_ids(benchmark):
    own = {
        "held_out": False,
        "types": ["causal"],
        "capability": "ie",
        "ideal": ["1"],
        "family": "money",
        "form": "",
        **{key: [] for key in ("accepted", "strict", "stale", "sources")},
    }
    ids = [line.partition(",")[0] for line in benchmark.plain_sample.splitlines()[1:]]
    questions = {key: index_entry("?", ["x"], "core", **own) for key in ids}
    index = {"questions": questions, "aliases": {}, "unscored": []}
    assert validated(benchmark.key, index, benchmark.plain_sample).summary["items"] == 3


EXAMPLES = [
    *(("longmemeval", LONG, file) for file in LONG_LAYOUTS.values()),
    ("lifebench", LIFE, LIFE_OFFICIAL),
    ("lifebench", LIFE, LIFE_WIRECAT),
    ("wirecat", KEY, PREDICTIONS),
    ("emo-bench", CORPUS, RETRIEVED),
    ("emo-bench", CORPUS, JUDGED),
    ("es-memeval", SEEKERS, SCORER),
]


@settings(max_examples=400)
@given(st.sampled_from(EXAMPLES), st.randoms(use_true_random=False))
def test_any_wrong_value_gives_a_report(example, rng):
    benchmark, questions, file = copy.deepcopy(example)
    replace_at(file, rng.choice(places(file)[1:]), rng.choice(ODD_VALUES))
    report = scored(benchmark, questions, file)
    assert json.dumps(asdict(report), ensure_ascii=False, allow_nan=False).encode()
