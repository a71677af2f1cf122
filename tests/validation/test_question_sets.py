"""Worked examples for each question set but LoCoMo. All of them are made up."""

import copy
import hashlib
import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.questions import lines, scored
from tests.support.runs import ODD_VALUES, found, places, replace_at
from validation.dolphinbench.demo import pack
from validation.questionsets.emobench.formulas import alpha
from validation.registry import BENCHMARKS


def figures(benchmark, questions, result, *keys, **options):
    report = scored(benchmark, questions, result, **options)
    assert report.problems == []
    assert report.summary["metrics"].keys() <= {
        metric.key for metric in BENCHMARKS[benchmark].metrics
    }
    return pytest.approx(
        [report.summary["score"], *(report.summary["metrics"][key] for key in keys)], abs=0.001
    )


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
LONG_LAYOUTS = {
    "A": [
        {**row, "autoeval_label": {"model": "j", "label": LONG_VERDICTS[row["question_id"]]}}
        for row in HYPOTHESES
    ],
    "B": [{"question_id": key, "correct": right} for key, right in LONG_VERDICTS.items()],
    "C": {
        "evaluations": [{"question_id": "a"}]
        + [
            {"question_id": k, "cutoff_results": {"top": {"judgment": "PASS" if v else "FAIL"}}}
            for k, v in LONG_VERDICTS.items()
        ]
    },
    "D": {
        "results": [
            {"query_id": key, "answer": "A guess.", "correct": right}
            for key, right in LONG_VERDICTS.items()
        ]
    },
}


@pytest.mark.parametrize("layout", LONG_LAYOUTS)
def test_longmemeval(layout):
    assert figures("longmemeval", LONG, LONG_LAYOUTS[layout], "task_averaged", "abstention") == [
        50,
        200 / 3,
        0,
    ]


def test_longmemeval_labels_are_joined_to_their_answers_which_alone_are_unjudged():
    files = {
        "hypotheses.jsonl": lines(HYPOTHESES).encode(),
        "judge_labels.jsonl": lines(LONG_LAYOUTS["B"]).encode(),
    }
    assert scored("longmemeval", LONG, pack(files)).outcomes[0].lines[-1].text == "A guess."
    assert found(scored("longmemeval", LONG, lines(HYPOTHESES)).problems) == [
        ("file_unjudged", "result")
    ]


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
    expected = [200 / 3, (200 / 3 + 100 + 0) / 3, 100]
    assert figures("lifebench", LIFE, LIFE_OFFICIAL, "macro", "non_declarative") == expected
    report = scored("lifebench", LIFE, LIFE_OFFICIAL)
    assert found(report.notes) == [("verdict_against_votes", "questions/life_kim_qa2")]
    assert report.conditions == {"judge": ["j"], "votes": ["3"]}


def test_lifebench_from_a_folder_of_people(tmp_path):
    for person in ("kim", "lee"):
        (tmp_path / person / "QA_all").mkdir(parents=True)
        (tmp_path / person / "QA_all/QA.json").write_text(json.dumps(LIFE_QA))
    file = {"runs": {**LIFE_WIRECAT["runs"], "gold-evidence": LIFE_WIRECAT["runs"]["mine"]}}
    mine, gold = (scored("lifebench", tmp_path, file, run=run).summary for run in file["runs"])
    assert (mine["passes"], mine["items"], mine["questions"], mine["ceiling"], gold["ceiling"]) == (
        2,
        3,
        6,
        False,
        True,
    )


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
    assert figures("lifebench", questions, file, "non_declarative", "temporal_update") == [
        50,
        100,
        0,
    ]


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
    scores = [
        scored("wirecat", key, [{"id": "q01", "answer": given}]).summary["score"]
        for given in right + wrong
    ]
    assert scores == [100] * len(right) + [0] * len(wrong)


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
    {"id": f"q0{n}", "answer": given, "citations": cited}
    for n, (given, cited) in enumerate(
        [
            ("the oak", ["doc:1"] * 2),
            ("Oak", ["doc:1", "doc:2"]),
            ("elm", ["doc:1"]),
            ("unknown", []),
        ],
        1,
    )
]


def test_wirecat_cited_stale_and_strict():
    assert figures("wirecat", KEY, PREDICTIONS, "cited", "stale", "correct_strict", "money") == [
        50,
        25,
        25,
        25,
        200 / 3,
    ]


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
    report = scored(
        "wirecat",
        KEY,
        pack(
            {"per-question.json": timed, "predictions.json": PREDICTIONS, "manifest.json": manifest}
        ),
    )
    assert report.conditions == {"harness": ["OpenClaw 2026.1"], "model": ["anthropic/m"]}
    assert (report.summary["total_cost_usd"], report.summary["median_latency_seconds"]) == (2, 1.5)
    assert [note.code for note in report.notes] == ["summary_differs"]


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
    expected = [100 / 3, 400 / 9, 50, 0]
    assert (
        figures("emo-bench", CORPUS, RETRIEVED, "r3_without_chain", "r3_stateful", "r3_chain")
        == expected
    )
    table = "id,answer\n" + "".join(f"T{n},5 1 3\n" for n in (1, 2, 3, 4))
    assert (
        scored("emo-bench", CORPUS, table).summary == scored("emo-bench", CORPUS, RETRIEVED).summary
    )


def test_emo_bench_judged_run():
    # T1 is 7. T2 and its pair are 0.7 * 5 + 0.3 * 10. T4 is half its chain score, 10 * 1/3 * 3/4.
    overall = (7 + 6.5 + 6.5 + 1.25) / 4
    # Relevance is rated 8, 10 and 2, 4: within units the mean squared difference is 4, and over all pairs 160/6.
    expected = [10 * overall, overall, 2.5, 1 - 4 / (160 / 6)]
    assert figures("emo-bench", CORPUS, JUDGED, "judged", "judged_chain", "alpha_rel") == expected
    assert scored("emo-bench", CORPUS, JUDGED).conditions["judges"] == ["j1 + j2 + j3"]


def test_alpha_drops_single_ratings_and_is_unknown_without_variation():
    assert (alpha([[1, 1], [5, 5], [9]]), alpha([[3, 3], [3, 3]])) == (1, None)


SEEKERS = [
    {
        "id": "s1",
        "questions": [
            {
                "id": "g1",
                "questions": [
                    {
                        "idx": n,
                        "capability": name,
                        "question": "Why?",
                        "answer": "Her job, her move",
                    }
                    for n, name in enumerate(
                        ("Temporal Reasoning", "Temporal Reasoning", "abstention")
                    )
                ],
            }
        ],
    }
]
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
    assert figures("es-memeval", SEEKERS, result, "judge_score", "tr", "abs", "f1_tr") == [
        50,
        1,
        75,
        0,
        50,
    ]
    assert [note.code for note in scored("es-memeval", SEEKERS, result).notes] == ["f1_recorded"]


def test_es_memeval_recomputes_f1_from_text_and_sets_failed_judgments_apart():
    table = "id,answer,verdict\ns1::g1::0,Her new job,2\ns1::g1::1,No idea,1\ns1::g1::2,Hm,\n"
    assert figures("es-memeval", SEEKERS, table, "f1") == [75, 100 * (4 / 7) / 2]
    assert scored("es-memeval", SEEKERS, table).conditions == {"failed_judgments": ["left out"]}


EXAMPLES = [("longmemeval", LONG, file) for file in LONG_LAYOUTS.values()]
EXAMPLES += [
    ("lifebench", LIFE, LIFE_OFFICIAL),
    ("lifebench", LIFE, LIFE_WIRECAT),
    ("wirecat", KEY, PREDICTIONS),
]
EXAMPLES += [
    ("emo-bench", CORPUS, RETRIEVED),
    ("emo-bench", CORPUS, JUDGED),
    ("es-memeval", SEEKERS, SCORER),
]


@settings(max_examples=400)
@given(st.sampled_from(EXAMPLES), st.randoms(use_true_random=False))
def test_any_wrong_value_gives_a_report(example, rng):
    benchmark, questions, file = copy.deepcopy(example)
    replace_at(file, rng.choice(places(file)[1:]), rng.choice(ODD_VALUES))
    assert json.dumps(
        asdict(scored(benchmark, questions, file)), ensure_ascii=False, allow_nan=False
    ).encode()
